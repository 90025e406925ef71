"""The shape and size of a load's pieces, read from its surface however they lie: apart, stacked or heaped."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color

WINDOW_PX, WINDOW_CELL_M = 96, 0.004
FORM_FEATURES = 48  # the network gives these, and then the logarithms of a piece's measures


def relief_of(heights_m: Array, color: Color) -> Array:
    """Two channels: the heights, and the fine shading that shows the seams between cartons."""
    mask = (heights_m > 0).astype(np.float32)
    brightness = np.log(cv2.cvtColor(color, cv2.COLOR_BGR2GRAY) + np.float32(8)) * mask
    around = cv2.blur(brightness, (7, 7)) / cv2.blur(mask, (7, 7)).clip(1e-3)
    return np.dstack([heights_m, (brightness - around) * mask]).astype(np.float32)


def window(relief: Array, centre: tuple[float, float], degrees: float, zoom: float) -> Array:
    """The square around a column and row, turned and enlarged."""
    warp: Array = cv2.getRotationMatrix2D(centre, degrees, zoom)
    warp[:, 2] += (WINDOW_PX - 1) / 2 - np.array(centre)
    return cv2.warpAffine(relief, warp, (WINDOW_PX, WINDOW_PX))


def form_input(square: Array) -> Array:
    """Three planes: where the load is, its height in metres, and its shading."""
    return np.stack([np.minimum(square[..., 0] / 0.005, 1), square[..., 0], square[..., 1]])
