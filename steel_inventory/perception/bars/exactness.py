"""How likely a count is to be exact, and which of its doubts are worth a mark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import Bar, BarCount, Suspect
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Status
from steel_inventory.perception.bars import bundles
from steel_inventory.perception.bars.card import CounterCard
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.odds import expit, logit

SURE_FROM = 0.9
_OVERLAP_WITHIN = 0.75  # in narrow sides, between centres
_MARKS_PER_BAR, _MARKS_AT_LEAST = 0.075, 3
_MARKED_FROM = 0.004
_ERRORS_PER_FLAW = 0.7  # a flaw in the view leaves about an even chance
# These ask what the bars are, not how many.
_NO_FLAW = (BarReason.SIZES_DIFFER, BarReason.SHAPE_UNCLEAR, BarReason.OTHER_SHAPE)


def chances_of_being_real(scores: Array, card: CounterCard) -> Array:
    log_odds = logit(scores.clip(1e-4, 1 - 1e-4)) - logit(card.thresholds.counted)
    chances: Array = expit(card.calibration.steepness * log_odds)
    return chances


def overlapping(ends: Centres) -> int:
    """Where ends overlap, another may be wholly hidden."""
    return int((bundles.room_around(ends) < _OVERLAP_WITHIN).sum())


@dataclass(frozen=True)
class Tally:
    """A count with every doubt in it, before it is judged."""

    result: BarCount  # its reasons are those that mean review whatever the probability
    overlaps: int

    @property
    def doubts(self) -> list[float]:
        places: list[Bar | Suspect] = [*self.result.counted_bars, *self.result.suspects]
        return [place.doubt for place in places]

    def expected_errors(self, card: CounterCard) -> float:
        """A count is never surer than its worst end."""
        rates, doubts = card.calibration, self.doubts
        unmarked = rates.per_bar * (self.result.count or 0) + rates.per_overlap * self.overlaps
        return max(rates.per_doubt * sum(doubts), *doubts) + unmarked


def errors_for_flaws(reasons: Sequence[Reason]) -> float:
    return _ERRORS_PER_FLAW * sum(reason.cause not in _NO_FLAW for reason in reasons)


def judged(result: BarCount, expected_errors: float, has_overlaps: bool) -> BarCount:
    """With its probability, status and marks. Errors are taken to strike independently."""
    probability = round(float(np.exp(-expected_errors - errors_for_flaws(result.reasons))), 3)
    result = replace(result, exact_probability=probability)
    if probability >= SURE_FROM and not result.reasons:
        return replace(result, status=Status.COUNTED, suspects=())

    result = _marked(result)
    reasons = list(result.reasons)
    if np.exp(-expected_errors) < SURE_FROM:
        reasons.append(BarReason.MAY_NOT_BE_EXACT(percent=int(100 * probability)))
        if doubtful := sum(bar.doubtful for bar in result.bars):
            reasons.append(BarReason.DOUBTFUL_BARS(bars=doubtful))
        if result.suspects:
            reasons.append(BarReason.MAY_BE_HIDING(places=len(result.suspects)))
        if has_overlaps:
            reasons.append(BarReason.ENDS_OVERLAP())
    return replace(result, status=Status.REVIEW, reasons=tuple(reasons))


def _marked(result: BarCount) -> BarCount:
    """A person looks at a few marks and ignores many, so only the most doubtful places get one."""
    covered = [place for place in result.suspects if place.covered]
    counted = result.counted_bars
    places: list[Bar | Suspect] = [*counted, *(p for p in result.suspects if not p.covered)]
    budget = max(_MARKS_AT_LEAST, int(_MARKS_PER_BAR * len(counted)))
    worst = sorted(places, key=lambda place: -place.doubt)[:budget]
    marked = {id(place) for place in worst if place.doubt >= _MARKED_FROM}
    bars = [replace(bar, doubtful=True) if id(bar) in marked else bar for bar in result.bars]
    suspects = [place for place in result.suspects if id(place) in marked] + covered
    return replace(
        result,
        bars=tuple(sorted(bars, key=lambda bar: -bar.doubt * bar.doubtful)),
        suspects=tuple(sorted(suspects, key=lambda place: -place.doubt)),
    )
