"""Small grey pictures of single ends, to compare one with another."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import rescale

_MAX_REMAPPED_ROWS = 30_000  # OpenCV takes no more


def patches_at(photo: Color, xy: Array, steps: Array, side: int) -> Array:
    """A row of grey levels for each place. `steps` are 2x2, from a patch's pixels to the photo's."""
    zoom = min(1.0, 1 / float(np.median(np.sqrt(np.abs(np.linalg.det(steps))))))
    small = rescale(photo, zoom)
    grid = np.indices((side, side))[::-1].reshape(2, -1) - (side - 1) / 2
    to_small = np.array(small.shape[1::-1]) / photo.shape[1::-1]
    x, y = ((xy[:, :, None] + steps @ grid) * to_small[:, None] - 0.5).transpose(1, 0, 2)
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)
    places = np.dstack([x, y]).astype(np.float32)
    batches = np.split(places, range(_MAX_REMAPPED_ROWS, len(places), _MAX_REMAPPED_ROWS))
    return np.vstack([_sampled(grey, batch) for batch in batches])


def _sampled(grey: Array, places: Array) -> Array:
    return cv2.remap(grey, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def normalised(patches: Array) -> Array:
    """So that the product of two rows is their correlation."""
    centred = patches - patches.mean(axis=1, keepdims=True)
    unit: Array = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-3)
    return unit
