"""Making aligned depth follow the colour lens's distortion, where the SDK does not."""

import platform
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Depth
from steel_inventory.domain.lens import Intrinsics


def aligner_ignores(sdk: Any, distortion_model: Any) -> bool:
    """On x86 the SDK aligns with SSE code that takes these lenses for pinholes. On Arm it does not."""
    ignored = (sdk.distortion.brown_conrady, sdk.distortion.inverse_brown_conrady)
    return platform.machine() == "x86_64" and distortion_model in ignored


def distorted(depth: Depth, lens: Intrinsics) -> Depth:
    """From a pinhole's picture to the lens's own. Readings are moved, never blended across an edge."""
    if not any(lens.distortion):
        return depth
    no_fractions = np.empty(0, np.uint16)
    return cv2.remap(depth, _pinhole_pixels(lens, *depth.shape), no_fractions, cv2.INTER_NEAREST)


@lru_cache(maxsize=8)
def _pinhole_pixels(lens: Intrinsics, height: int, width: int) -> Array:
    """For each pixel of the lens's picture, the column and row where a pinhole shows the same ray."""
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    distortion, columns = np.array(lens.distortion), np.arange(width, dtype=np.float32)
    pixels = np.empty((height, width, 2), np.int16)
    for row in range(height):
        points = np.dstack([columns, np.full_like(columns, row)])
        pixels[row] = cv2.undistortPoints(points, matrix, distortion, P=matrix).reshape(width, 2).round()
    return pixels
