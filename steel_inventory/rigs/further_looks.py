"""Counting bars from more than one look. A bar that one stop hides, the next may show."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import Region
from steel_inventory.domain.counting_area import MIN_BAR_PX, CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.perception.bars.together import MAX_PHOTOS, DifferentBundlesError, count_together

_NEAREST_M = 0.05


def area_after_moving(area: CountingArea, first: Frame, moved_m: Array) -> CountingArea:
    """The same part of the world, for a camera that has moved by this much in its own optical frame."""
    changes: dict[str, Any] = {}
    if area.depth_window_m:
        near, far = (max(0.0, limit - float(moved_m[2])) for limit in area.depth_window_m)
        changes["depth_window_m"] = near, max(far, near + _NEAREST_M)
    if first.intrinsics and (range_m := _range_of_the_ends(area, first)):
        lens, nearer_m = first.intrinsics, max(range_m - float(moved_m[2]), _NEAREST_M)
        if area.bar_size_px:
            changes["bar_size_px"] = max(area.bar_size_px * range_m / nearer_m, MIN_BAR_PX)
        if (region := area.region) is not None:
            focal, centre = np.array([lens.fx, lens.fy]), np.array([lens.cx, lens.cy])
            corners = np.array([region[:2], (region.x + region.width, region.y + region.height)])
            corners_m = (corners - centre) / focal * range_m - moved_m[:2]
            moved = (corners_m / nearer_m * focal + centre).round().clip(0, first.size).astype(int)
            start, sides = np.minimum(moved[0], np.array(first.size) - 1), np.maximum(moved[1] - moved[0], 1)
            changes["region"] = Region(*start.tolist(), *sides.tolist())
    return replace(area, **changes)


def with_looks_fused(views: Sequence[View]) -> tuple[View, ...]:
    """The first view with bars takes the count of all of them together, in its own pixels."""
    looks = [view for view in views if view.bars is not None][:MAX_PHOTOS]
    counts = [view.bars for view in looks if view.bars is not None]
    with_bars = [(view, count) for view, count in zip(looks, counts, strict=True) if count.count is not None]
    if len(looks) < 2 or not with_bars:
        return tuple(views)
    first, its_count = with_bars[0]
    differ = RigReason.LOOKS_DIFFER(counts=[each.count or 0 for each in counts])
    fused = replace(its_count, status=Status.REVIEW, reasons=(*its_count.reasons, differ))
    if first is looks[0]:
        with suppress(DifferentBundlesError):
            fused = count_together([view.pixels for view in looks], counts, are_new_exposures=True)
    return tuple(replace(view, bars=fused) if view is first else view for view in views)


def _range_of_the_ends(area: CountingArea, frame: Frame) -> float | None:
    """The ends are the nearest large thing in the region."""
    if frame.depth is None:
        return None
    # A region that does not fit the picture is for the counter to refuse, which ends in a record.
    ranges_m = frame.depth[(area.region or Region.around(frame.depth)).slices][::4, ::4] / 1000
    near, far = area.depth_window_m or (0, np.inf)
    ranges_m = ranges_m[(ranges_m > near) & (ranges_m < far)]
    return float(np.percentile(ranges_m, 30)) if ranges_m.size else None
