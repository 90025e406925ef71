"""Small grey pictures of single ends, to compare one with another."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import rescale


def patches_at(photo: Color, xy: Array, steps: Array, side: int) -> Array:
    """A row of grey levels for each place. `steps` are 2x2, from a patch's pixels to the photo's."""
    zoom = min(1.0, 1 / float(np.median(np.sqrt(np.abs(np.linalg.det(steps))))))
    small = rescale(photo, zoom)
    grid = np.indices((side, side))[::-1].reshape(2, -1) - (side - 1) / 2
    to_small = np.array(small.shape[1::-1]) / photo.shape[1::-1]
    x, y = ((xy[:, :, None] + steps @ grid) * to_small[:, None] - 0.5).transpose(1, 0, 2)
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    patches: Array = map_coordinates(grey, [y, x], np.float32, order=1, mode="nearest")
    return patches


def normalised(patches: Array) -> Array:
    """So that the product of two rows is their correlation."""
    centred = patches - patches.mean(axis=1, keepdims=True)
    unit: Array = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-3)
    return unit
