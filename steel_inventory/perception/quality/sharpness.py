"""How much detail a frame holds, measured so that sensor noise does not pass for detail."""

from bisect import bisect_left

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.resizing import rescale

_LONG_SIDE = 960
_REACH = 8
_MIN_SHARE_OF_STRONGEST = 0.4  # fainter edges may be soft shadows
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def contrast(grey: Array) -> float:
    """The standard deviation of grey levels once noise is averaged out."""
    return float(rescale(grey, min(1 / 6, 320 / max(grey.shape))).std())


def edge_width(grey: Array) -> float:
    """Steps that the strongest edges take to rise, in the most blurred direction: 1 to 8.

    It is measured at half size (at most 960 px). A sharp edge rises as much in one step as in eight.
    """
    factor = min(0.5, max(_LONG_SIDE / max(grey.shape), 2 * _REACH / min(grey.shape)))
    small = cv2.GaussianBlur(rescale(grey, factor), (3, 3), 0.6)
    near, far = ([_rise(small, *direction, steps) for direction in _DIRECTIONS] for steps in (1, _REACH))
    rises = []
    for own, across in ((0, 1), (1, 0), (2, 3), (3, 2)):
        # Only edges that face the direction count: along a pallet's boards, any edge looks wide.
        facing = cv2.compare(far[own] // 2, far[across], cv2.CMP_GT)
        rises.append((_strongest(near[own]), _strongest(far[own] & facing)))
    strongest = max(far for _, far in rises)
    return max(far / max(near, 1) for near, far in rises if far >= _MIN_SHARE_OF_STRONGEST * strongest)


def _rise(grey: Array, down: int, right: int, steps: int) -> Array:
    """The difference over `steps`, centred on each pixel."""
    height, width = grey.shape
    margin = _REACH // 2

    def shifted(by: int) -> Array:
        top, left = margin + by * down, margin + by * right
        return grey[top : top + height - 2 * margin, left : left + width - 2 * margin]

    return cv2.absdiff(shifted(-(steps // 2)), shifted(steps - steps // 2))


def _strongest(rises: Array) -> int:
    """The rise that 0.2 % of all pixels reach. Bisection is quicker here than a histogram."""
    enough = 0.002 * rises.size
    return bisect_left(range(255), True, key=lambda rise: int(np.count_nonzero(rises > rise)) < enough)
