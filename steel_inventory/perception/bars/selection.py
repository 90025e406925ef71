"""Which of the bars in a picture belong to the count."""

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.perception.bars.bundles import ranges_of
from steel_inventory.perception.bars.clustering import Centres

_TOUCHING_WITHIN = 1.4  # in bar sizes
_AMONG = 3  # bars that it touches
_BESIDE_WITHIN = 2.2
_WINDOW_MARGIN_M = 0.05


def select(
    area: CountingArea, centres: Centres, frame: Frame, counted_from: float
) -> tuple[Centres, list[Reason]]:
    """The centres in the region and the depth window, and reasons to doubt that choice."""
    reasons: list[Reason] = []
    if area.depth_window_m is not None and len(centres):
        in_window, reasons = _in_window(centres, frame, area.depth_window_m, counted_from)
        counted = centres.scores >= counted_from
        kept, left_out = centres.where(counted & in_window), centres.where(counted & ~in_window)
        around = kept.neighbours.count_within(left_out.xy, _TOUCHING_WITHIN * left_out.sizes)
        if (around >= _AMONG).any():
            reasons.append(BarReason.END_OUTSIDE_WINDOW())
        centres = centres.where(in_window)
    if area.region is None:
        return centres, reasons
    inside = centres.inside(area.region)
    counted = centres.scores >= counted_from
    kept, left_out = centres.where(counted & inside), centres.where(counted & ~inside)
    if (left_out.nearest_to(kept.xy)[0] < _TOUCHING_WITHIN * kept.sizes).any():
        reasons.append(BarReason.CUT_BY_REGION())
    return centres.where(inside), reasons


def _in_window(
    centres: Centres, frame: Frame, window: tuple[float, float], counted_from: float
) -> tuple[Array, list[Reason]]:
    ranges = ranges_of(centres, frame)
    measured = ~np.isnan(ranges)
    if measured.mean() < 0.5:
        return np.ones(len(centres), bool), [BarReason.TOO_LITTLE_DEPTH()]
    # Shiny ends often return no depth. They lie where a bar beside them does.
    distances, nearest = centres.where(measured).nearest_to(centres.xy)
    ranges, counted = ranges[measured][nearest], centres.scores >= counted_from
    reasons = []
    if (counted & (distances > _BESIDE_WITHIN * centres.sizes)).any():
        reasons.append(BarReason.TOO_LITTLE_DEPTH())
    if (counted & (np.abs(ranges[:, None] - window).min(axis=1) < _WINDOW_MARGIN_M)).any():
        reasons.append(BarReason.AT_WINDOW_LIMIT())
    return (ranges >= window[0]) & (ranges <= window[1]), reasons
