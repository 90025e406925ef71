"""A grey wall behind grey steel hides its outline in colour, but not in depth."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.frames import Frame

_CLEARLY_BEHIND_M = 0.3  # what is nearer may be an end that was pushed back, and must still be found
_DIMMED_TO = 0.3
_LARGEST_HOLE = 0.002  # of the picture; a larger one may be a bundle that gives no depth


def with_backdrop_dimmed(frame: Frame, depth_window_m: tuple[float, float] | None) -> Color:
    """The frame's colour, darker where it is well beyond the window. A hole goes with what is around it."""
    if frame.depth is None or depth_window_m is None:
        return frame.color
    is_far, is_measured = frame.depth > 1000 * (depth_window_m[1] + _CLEARLY_BEHIND_M), frame.depth > 0
    far, near = (
        cv2.boxFilter(each.view(np.uint8), -1, (5, 5), normalize=False)
        for each in (is_far, is_measured & ~is_far)
    )
    is_backdrop = is_far | (~is_measured & (far > 2 * near))
    is_backdrop |= _holes_within(is_backdrop, is_measured)
    gains = cv2.GaussianBlur(255 - is_backdrop * np.uint8(255 - int(255 * _DIMMED_TO)), (5, 5), 0.8)
    return cv2.multiply(frame.color, cv2.merge([gains] * 3), scale=1 / 255)


def _holes_within(is_backdrop: Array, is_measured: Array) -> Array:
    """Small ones with only backdrop around them. Left bright, they would look like ends."""
    count, numbers = cv2.connectedComponents((~is_backdrop).view(np.uint8), connectivity=4)
    patches = np.asarray(numbers, np.int32)
    is_hole = np.bincount(patches[~is_measured], minlength=count) < _LARGEST_HOLE * patches.size
    is_hole[patches[is_measured & ~is_backdrop]] = False
    return is_hole.take(patches)
