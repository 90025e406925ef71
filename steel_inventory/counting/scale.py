"""Finding how large the bars are, without being told."""

from typing import NamedTuple

import numpy as np

from steel_inventory.arrays import Color
from steel_inventory.counting import layout
from steel_inventory.counting.detector import Detector

# Between them these long sides bring any bar from 1/180 of the photo to most of it into the network's range.
_LONG_SIDES = (480, 160, 64, 1400)
_BELIEVED_SCORE = 0.5
_ENOUGH_BARS = 8.0
_MIN_TRUSTED_BAR_PX = 13.0


class _Estimate(NamedTuple):
    evidence: float
    bar_px: float


def find_bar_size(detector: Detector, photo: Color) -> float | None:
    """The typical bar size in the photo's pixels, or None if no zoom shows a bar."""
    estimates = []
    for long_side in _LONG_SIDES:
        zoom = min(long_side / max(photo.shape[:2]), 2.0)
        centres = detector.detect(photo, zoom)
        believed = centres.where(centres.scores > _BELIEVED_SCORE)
        if not len(believed):
            continue
        bar_px = float(np.median(believed.sizes))
        if (
            believed.scores.sum() >= _ENOUGH_BARS
            and _MIN_TRUSTED_BAR_PX <= bar_px * zoom <= layout.BAR_PX * 2
        ):
            return bar_px
        # Faint specks at a fine zoom must not outvote a few clear bars at a coarse one.
        estimates.append(_Estimate(float(((2 * believed.scores - 1) ** 2).sum()), bar_px))
    return max(estimates).bar_px if estimates else None
