"""Labelled photos as another site might have taken them."""

from collections.abc import Callable

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import rescale, resize
from steel_inventory.learning.synthetic.clutter import draw_clutter


def behind_black(color: Color, bars: Array, background: Callable[[], Color]) -> Color:
    """Labellers paint unlabelled bundles black. Real backgrounds are not, so put clutter there."""
    black = cv2.inRange(color, np.zeros(3), np.full(3, 4.0))
    black = cv2.dilate(cv2.erode(black, np.ones((7, 7), np.uint8)), np.ones((9, 9), np.uint8))
    if not black.any():
        return color
    for x, y, size in bars[:, :3]:
        cv2.circle(black, (int(x), int(y)), int(size * 0.55), (0,), -1)
    return cv2.copyTo(background(), black, color)


def varied(name: str, rng: np.random.Generator, color: Color, bars: Array) -> tuple[Color, Array]:
    bars = bars.copy()
    if name == "grey":
        color = cv2.cvtColor(cv2.cvtColor(color, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    elif name == "recoloured":
        hsv = cv2.cvtColor(color, cv2.COLOR_BGR2HSV_FULL)
        hsv[..., 0] += np.uint8(rng.integers(40, 216))
        color = cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR_FULL)
    elif name == "rotated":
        height, width = color.shape[:2]
        turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(20, 340), 1)
        corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ turn[:, :2].T
        turn[:, 2] = -corners.min(axis=0)
        color = cv2.warpAffine(color, turn, np.ptp(corners, axis=0).astype(int).tolist())
        bars[:, :2] = bars[:, :2] @ turn[:, :2].T + turn[:, 2]
    elif name == "half_size":
        color = rescale(color, 0.5)
        bars[:, [0, 1, 2, 4]] /= 2
    elif name == "cluttered":
        clutter = draw_clutter(rng, 800, 600, pieces=int(rng.integers(15, 70)))
        color = behind_black(color, bars, lambda: resize(clutter, *color.shape[1::-1]))
    return color, bars
