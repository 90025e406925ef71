"""From centres to a count, with every reason for a person to look."""

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES, Bar, BarCount, Bundle, Region, Suspect
from steel_inventory.domain.counting_area import MIN_BAR_PX, CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Status
from steel_inventory.perception.bars import bundles, layout
from steel_inventory.perception.bars.card import CounterCard, Thresholds
from steel_inventory.perception.bars.clustering import Centres

_FEW_BARS = 5
_STRAY_BELOW = 3  # bars in a group that lies apart from a bundle
_EDGE_WITHIN = 0.45  # in bar sizes, from the centre
_OVERLAP_WITHIN = 0.8  # in narrow sides, between centres
_ODD_SIZE_RATIO = 1.7
_TWO_BUNDLES_FROM, _TWO_SIZES_FROM = (
    1.15,
    1.35,
)  # between bundles, and within one, where perspective adds to it
_MIN_SHAPE_SHARE, _FIRM_SHAPE = 0.8, 0.9


def without_bars(card: CounterCard, reason: Reason) -> BarCount:
    return BarCount(Status.NO_BARS, (reason,), None, (), (), card.model_hash)


def assess(
    centres: Centres, frame: Frame, card: CounterCard, area: CountingArea, reasons: list[Reason]
) -> BarCount:
    limits = card.thresholds
    is_counted = _worth_counting(centres, limits)
    counted = centres.where(is_counted)
    if not len(counted):
        return without_bars(card, BarReason.NO_BAR_ENDS())
    counted = counted.where(np.lexsort(counted.xy.T))
    if (gauge_px := float(np.median(counted.gauges))) < MIN_BAR_PX:
        return without_bars(card, BarReason.BARS_TOO_SMALL(width_px=round(gauge_px, 1)))

    numbers = bundles.group(counted)
    members = [counted.where(numbers == number) for number in range(numbers.max() + 1)]
    found = [_bundle(bars, frame, area) for bars in members]
    odd_size = np.zeros(len(counted), bool)
    for number, ends in enumerate(members):
        ratios = ends.gauges / bundles.local_median(ends, ends.gauges)
        odd_size[numbers == number] = np.abs(np.log(ratios)) > np.log(_ODD_SIZE_RATIO)
    doubtful = (counted.scores < limits.sure) | odd_size | _strays(numbers)
    suspects = centres.where((centres.scores >= limits.suspect) & ~is_counted)
    # A hidden bar lies by its bundle. Faint marks on shafts and racks would only bury those that matter.
    suspects = suspects.where(
        suspects.beside(counted) | (suspects.scores >= limits.counted) | _faint_bundle(suspects, limits)
    )

    reasons = list(reasons)
    if doubtful.any():
        reasons.append(BarReason.DOUBTFUL_BARS(bars=int(doubtful.sum())))
    shape = area.shape or found[0].shape
    reasons += _about_the_view(counted, members, Region.around(frame.color))
    reasons += _about_the_shape(counted, shape, card, given=area.shape is not None)
    if not reasons and not (suspects.scores >= limits.alarm).any():
        suspects = Centres.none()
    if len(suspects):
        reasons.append(BarReason.MAY_BE_HIDING(places=len(suspects)))

    bars = tuple(
        Bar(
            **_place(counted, i),
            score=round(float(counted.scores[i]), 3),
            doubtful=bool(doubt),
            bundle=int(number),
        )
        for i, (doubt, number) in enumerate(zip(doubtful, numbers, strict=True))
    )
    rings = tuple(Suspect(**_place(suspects, index)) for index in range(len(suspects)))
    status = Status.REVIEW if reasons else Status.COUNTED
    return BarCount(status, tuple(reasons), shape, bars, rings, card.model_hash, tuple(found))


def _worth_counting(centres: Centres, limits: Thresholds) -> Array:
    """A group needs a sure bar, and a bar or two on their own must all be sure."""
    chosen: Array = centres.scores >= limits.counted
    if chosen.any():
        numbers = bundles.group(centres.where(chosen))
        bars, sure = np.bincount(numbers), np.bincount(numbers, centres.scores[chosen] >= limits.sure)
        chosen[chosen] = np.where(bars < _STRAY_BELOW, sure == bars, sure >= np.ceil(bars / 4))[numbers]
    return chosen


def _strays(numbers: Array) -> Array:
    bars = np.bincount(numbers)
    strays: Array = (bars[numbers] < _STRAY_BELOW) & (bars[0] >= _FEW_BARS)
    return strays


def _bundle(bars: Centres, frame: Frame, area: CountingArea) -> Bundle:
    bundle = bundles.describe(bars, area.shape, frame)
    return bundles.weighed(bundle, bars, area.length_m, area.size_mm) if area.length_m else bundle


def _faint_bundle(suspects: Centres, limits: Thresholds) -> Array:
    """Several likely places together may be another bundle, in shadow or out of focus."""
    likely: Array = suspects.scores >= limits.alarm
    if likely.any():
        numbers = bundles.group(suspects.where(likely))
        likely[likely] = np.bincount(numbers)[numbers] >= _FEW_BARS
    return likely


def _about_the_view(counted: Centres, members: list[Centres], picture: Region) -> list[Reason]:
    reasons = []
    to_edge = np.minimum(counted.xy, [picture.width, picture.height] - counted.xy).min(axis=1)
    if (to_edge < _EDGE_WITHIN * counted.sizes).any():
        reasons.append(BarReason.CUT_BY_EDGE())
    # Of real photos with overlapping ends and no other doubt, four in ten are off by a bar that hardly shows.
    if (
        np.ravel(counted.tree.query(counted.xy, k=[2])[0])
        < _OVERLAP_WITHIN * bundles.local_median(counted, counted.narrows)
    ).any():
        reasons.append(BarReason.ENDS_OVERLAP())
    if len(members[0]) < _FEW_BARS:
        reasons.append(BarReason.FEW_ENDS(limit=_FEW_BARS))
    gauges = [float(np.median(bars.gauges)) for bars in members if len(bars) >= _STRAY_BELOW]
    small, large = np.quantile(bundles.local_median(members[0], members[0].gauges), [0.1, 0.9])
    if (gauges and max(gauges) > _TWO_BUNDLES_FROM * min(gauges)) or large > _TWO_SIZES_FROM * small:
        reasons.append(BarReason.SIZES_DIFFER())
    if gauges and min(gauges) < max(MIN_BAR_PX, layout.smallest_gauge_px(picture.width * picture.height)):
        reasons.append(BarReason.SOME_BARS_TOO_SMALL())
    return reasons


def _about_the_shape(counted: Centres, shape: str, card: CounterCard, given: bool) -> list[Reason]:
    reasons, shares = [], counted.shapes.mean(axis=0)
    firmly = np.bincount(counted.shapes.argmax(axis=1), counted.shapes.max(axis=1) >= _FIRM_SHAPE)
    if (firmly >= _STRAY_BELOW).sum() > 1 or (not given and shares.max() < _MIN_SHAPE_SHARE):
        reasons.append(BarReason.SHAPE_UNCLEAR())
    if shape not in card.photographed_shapes:
        reasons.append(BarReason.SHAPE_ONLY_DRAWN(shape=shape))
    elif given and shape != (seen := SHAPES[int(shares.argmax())]):
        reasons.append(BarReason.OTHER_SHAPE(seen=seen, given=shape))
    return reasons


def _place(centres: Centres, index: int) -> dict[str, float]:
    values = (*centres.xy[index], centres.sizes[index], centres.narrows[index])
    return {
        name: round(float(value), 1) for name, value in zip(("x", "y", "size", "narrow"), values, strict=True)
    }
