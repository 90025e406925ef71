"""From likely ends to bundles and bars, each with its doubt."""

from dataclasses import replace

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import Bar, BarCount, Bundle, Region, Suspect
from steel_inventory.domain.counting_area import MIN_BAR_PX, CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Status
from steel_inventory.perception.bars import bundles, doubts
from steel_inventory.perception.bars.card import CounterCard, Thresholds
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.exactness import Tally, chances_of_being_real, overlapping
from steel_inventory.perception.bars.looks import Sighting
from steel_inventory.perception.bars.reflections import floor_line
from steel_inventory.perception.bars.selection import select
from steel_inventory.perception.bars.stacks import STRAY_BELOW, Choice, choose_front

_ODD_SIZE_RATIO, _ODD_END_NEEDS = 1.7, 0.8
_LONE_END_FROM = 1 / 25  # of the long side: a smaller end or two are a bolt, or a lamp
_LONE_END_UP_TO = 2 / 3  # and a larger one is the picture itself
_SMALLER_BELOW, _SMALLER_ENDS_NEED = 0.7, 0.78  # of the main bundle's bar width, and a mean score
_SPECK_BELOW = 0.2  # of one end of the main bundle, by area
_DOUBT_OF_AN_ODD_END = 0.25
_FAINT_BUNDLE_FROM = 1.3  # the sum of its scores
_CUT_END_FROM = 0.15  # a score
_AS_NEAR_FROM = 0.6  # of the counted bars' width: smaller ends belong to a stack behind
_A_WHOLE_BUNDLE_FROM = 3.0  # of that width: what looks like one large end from afar
_COVER_WITHIN = 3.0  # in bar sizes, from a counted end


def tally(sighting: Sighting, frame: Frame, card: CounterCard, area: CountingArea) -> Tally:
    centres, reasons = select(area, sighting.centres, frame, card.thresholds.counted)
    is_end = _worth_counting(centres, card.thresholds)
    ends = centres.where(is_end)
    shares = ends.widths / max(frame.size)
    if len(ends) < STRAY_BELOW and not ((shares >= _LONE_END_FROM) & (shares <= _LONE_END_UP_TO)).any():
        return _without_bars(card, BarReason.NO_BAR_ENDS())
    ends = ends.where(np.lexsort(ends.xy.T))

    floor_row = floor_line(frame.color, ends) or np.inf
    numbers, choice = _bundles_in_front(ends, floor_row, frame, area)
    members = [ends.where(numbers == number) for number in range(len(choice.in_count))]
    counted = ends.where(choice.in_count[numbers])
    if (width_px := float(np.median(counted.widths))) < MIN_BAR_PX:
        return _without_bars(card, BarReason.BARS_TOO_SMALL(width_px=round(width_px, 1)))

    def of_this_count(places: Centres) -> Centres:
        places = places.where((places.xy[:, 1] < floor_row) & (places.widths > _AS_NEAR_FROM * width_px))
        return select(area, places, frame, counted_from=np.inf)[0]

    faint = of_this_count(centres.where(~is_end))
    left_out = ends.where(~choice.in_count[numbers])
    unclear = of_this_count(sighting.unclear).joined(_faint_bundles(faint, ends, card.thresholds))
    unclear = unclear.where(~unclear.beside(left_out) & (unclear.widths < _A_WHOLE_BUNDLE_FROM * width_px))
    covered = of_this_count(sighting.covered.where(sighting.covered.within(counted, _COVER_WITHIN)))
    # A hidden bar lies by its bundle. Faint marks on shafts and racks would only bury those that matter.
    may_be_a_stray = (faint.scores >= card.thresholds.alarm) & (faint.widths < _ODD_SIZE_RATIO * width_px)
    faint = faint.where((faint.beside(counted) | may_be_a_stray) & (faint.scores >= card.thresholds.suspect))

    found = [
        replace(_bundle(bars, frame, area), in_count=bool(in_count))
        for bars, in_count in zip(members, choice.in_count, strict=True)
    ]
    # An end that the edge cuts in half may be too faint to count.
    if bundles.cut_by_edge(
        counted.joined(faint.where(faint.scores >= _CUT_END_FROM)), Region.around(frame.color)
    ):
        reasons.append(BarReason.CUT_BY_EDGE())
    if np.isfinite(floor_row):
        reasons.append(BarReason.REFLECTION())
    if choice.unclear.any():
        reasons.append(BarReason.STACKS_UNCLEAR())
    if len(unclear):
        reasons.append(BarReason.BUNDLE_UNCLEAR())
    if len(covered):
        reasons.append(BarReason.ENDS_COVERED())
    reasons += doubts.about(members, found, card, area.shape)

    bar_doubts = np.maximum(1 - chances_of_being_real(ends.scores, card), _oddness(members, numbers))
    described = _places(ends), ends.scores.round(3).tolist(), numbers.tolist(), bar_doubts.round(4).tolist()
    bars = [
        Bar(x, y, size, score, False, number, narrow, doubt)
        for (x, y, size, narrow), score, number, doubt in zip(*described, strict=True)
    ]
    suspects = _suspects(faint, chances_of_being_real(faint.scores, card).clip(max=0.5))
    suspects += _suspects(unclear, unclear.scores) + _suspects(covered, covered.scores, covered=True)
    result = BarCount(
        Status.REVIEW,
        tuple(reasons),
        found[0].shape,
        tuple(bars),
        tuple(suspects),
        card.model_hash,
        tuple(found),
    )
    return Tally(result, overlapping(counted))


def _without_bars(card: CounterCard, reason: Reason) -> Tally:
    return Tally(BarCount(Status.NO_BARS, (reason,), None, (), (), card.model_hash), 0)


def _worth_counting(centres: Centres, limits: Thresholds) -> Array:
    """A group needs some sure ends. One or two on their own must be sure, and so must one of an odd size."""
    chosen: Array = centres.scores >= limits.counted
    if chosen.any():
        ends = centres.where(chosen)
        chosen[chosen] = ~_are_odd(ends) | (ends.scores >= _ODD_END_NEEDS)
    if chosen.any():
        numbers = bundles.group(centres.where(chosen))
        bars, sure = np.bincount(numbers), np.bincount(numbers, centres.scores[chosen] >= limits.sure)
        is_believed = np.where(bars < STRAY_BELOW, sure == bars, sure >= np.ceil(bars / 4))
        faces = np.bincount(numbers, centres.widths[chosen] ** 2)
        main_end = (faces / bars)[faces.argmax()]
        is_a_speck = faces < _SPECK_BELOW * main_end
        is_weak = np.bincount(numbers, centres.scores[chosen]) < _SMALLER_ENDS_NEED * bars
        is_gravel = is_weak & (faces / bars < _SMALLER_BELOW**2 * main_end)
        chosen[chosen] = (is_believed & ~is_a_speck & ~is_gravel)[numbers]
    return chosen


def _bundles_in_front(
    ends: Centres, floor_row: float, frame: Frame, area: CountingArea
) -> tuple[Array, Choice]:
    """Each end's bundle. Those in the count come first, and among them the one with most bars."""
    is_real = ends.xy[:, 1] < floor_row
    numbers = np.zeros(len(ends), int)
    numbers[is_real] = bundles.group(ends.where(is_real))
    real = int(numbers.max()) + 1
    numbers[~is_real] = real
    if area.depth_window_m is None:
        choice = choose_front([ends.where(numbers == number) for number in range(real)], frame)
    else:
        choice = Choice(np.ones(real, bool), np.zeros(real, bool))
    reflections = int(numbers.max()) + 1 - real
    in_count, unclear = (np.pad(flags, (0, reflections)) for flags in (choice.in_count, choice.unclear))
    order = np.argsort(~in_count, kind="stable")
    return np.argsort(order)[numbers], Choice(in_count[order], unclear[order])


def _faint_bundles(faint: Centres, ends: Centres, limits: Thresholds) -> Centres:
    """Several likely places together, apart from any bundle, may be another. One place stands for each."""
    likely = faint.where((faint.scores >= limits.alarm) & ~faint.beside(ends))
    if not len(likely):
        return likely
    numbers = bundles.group(likely)
    _, first = np.unique(numbers, return_index=True)
    return likely.where(first[np.bincount(numbers, likely.scores) >= _FAINT_BUNDLE_FROM])


def _are_odd(ends: Centres) -> Array:
    odd: Array = np.abs(np.log(ends.widths / bundles.local_median(ends, ends.widths))) > np.log(
        _ODD_SIZE_RATIO
    )
    return odd


def _oddness(members: list[Centres], numbers: Array) -> Array:
    """The doubt of an end that is unlike its neighbours, or lies apart from the bundle."""
    odd = np.zeros(len(numbers), bool)
    for number, ends in enumerate(members):
        is_stray = len(ends) < STRAY_BELOW and len(members[0]) >= doubts.FEW_BARS
        odd[numbers == number] = _are_odd(ends) | is_stray
    return odd * _DOUBT_OF_AN_ODD_END


def _bundle(bars: Centres, frame: Frame, area: CountingArea) -> Bundle:
    bundle = bundles.describe(bars, area.shape, frame)
    return bundles.weighed(bundle, bars, area.length_m, area.size_mm) if area.length_m else bundle


def _suspects(places: Centres, chances: Array, covered: bool = False) -> list[Suspect]:
    return [
        Suspect(x, y, size, narrow, round(chance, 4), covered)
        for (x, y, size, narrow), chance in zip(_places(places), chances.tolist(), strict=True)
    ]


def _places(centres: Centres) -> list[list[float]]:
    table = np.column_stack([centres.xy, centres.sizes, centres.narrows]).astype(float)
    places: list[list[float]] = table.round(1).tolist()
    return places
