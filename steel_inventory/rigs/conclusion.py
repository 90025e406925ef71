"""What the views of one place add up to. Counts of overlapping views are never summed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import BARS, EMPTY, UNKNOWN, Classification, is_mixed
from steel_inventory.rigs.view import Finding

_MIN_VOTE = 0.6
_FIRM = 0.9
_MIN_UNKNOWN_SHARE = 0.25  # of the views that show something; fewer are slivers at a picture's edge

Status = Literal[
    "counted",  # bars, and nobody needs to check the number
    "identified",  # an item, but no number
    "empty",  # the only status whose count is zero
    "unknown",  # something outside the catalogue
    "review",  # in doubt: item and count are only a suggestion
    "manual_check",  # not seen
    "error",  # a file or message that could not be read
]


@dataclass(frozen=True)
class Conclusion:
    status: Status
    item: str | None = None
    count: int | None = None
    reasons: tuple[str, ...] = ()


def conclude(findings: Sequence[Finding], failures: Sequence[str] = ()) -> Conclusion:
    """`failures` name the planned views that are missing: with any, the place counts as not seen."""
    if failures:
        return Conclusion("manual_check", reasons=tuple(dict.fromkeys(failures)))
    item = _vote([finding.classification for finding in findings if finding.classification])
    bars = next((finding.bars for finding in findings if finding.bars), None)
    return _with_bars(item, bars) if bars else item


def _vote(views: Sequence[Classification]) -> Conclusion:
    if not views:
        return Conclusion("manual_check", reasons=("no view was taken",))
    showing = [view for view in views if view.item != EMPTY]
    if not showing:
        doubts = _reasons([view for view in views if view.status != "identified"])
        return Conclusion("review", EMPTY, None, doubts) if doubts else Conclusion("empty", EMPTY, 0)

    sure = sorted({view.item for view in showing if view.status == "identified" and view.item})
    named = [view for view in showing if view.item]
    # A view may be firm and still in review, as when its item is not yet approved.
    firm = {view.item for view in named if view.item and view.probabilities[view.item] >= _FIRM}
    if len(items := sorted({*sure, *firm})) > 1:
        return Conclusion("review", reasons=(f"mixed: {' and '.join(items)}",))
    unknown = len(showing) - len(named)
    if not named or (not sure and unknown > len(named)):
        return Conclusion("unknown", reasons=_reasons([view for view in showing if not view.item]))

    votes: dict[str, float] = defaultdict(float)
    for view in named:
        for name, probability in view.probabilities.items():
            votes[name] += probability / len(named)
    item = max((name for name in votes if name not in (EMPTY, UNKNOWN)), key=votes.__getitem__)
    if sure != [item]:
        return Conclusion("review", item, None, _reasons(named) or ("the views disagree",))
    if unknown >= _MIN_UNKNOWN_SHARE * len(showing):
        return Conclusion("review", item, None, (f"mixed: {item}, and something unknown in {unknown} views",))
    if votes[item] < _MIN_VOTE:
        return Conclusion("review", item, None, (f"the views give {item} only {votes[item]:.2f}",))
    return Conclusion("identified", item)


def _with_bars(item: Conclusion, bars: BarCount) -> Conclusion:
    """A rig has one counting view. Its count stands on the counter's own status."""
    if bars.count is None:
        return replace(item, reasons=(*item.reasons, *bars.reasons)) if item.item == BARS else item
    doubts = list(bars.reasons)
    if item.item not in (None, BARS, EMPTY):
        # Insulators seen from above are round too: a doubtful count does not overrule the classifier.
        if bars.status != "counted":
            return item
        doubts.append(f"mixed: bars were counted, but the classifier sees {item.item}")
    elif item.status == "empty":
        doubts.append("the classifier sees an empty place")
    elif any(map(is_mixed, item.reasons)):
        doubts += item.reasons
    return Conclusion("review" if doubts else "counted", BARS, bars.count, tuple(dict.fromkeys(doubts)))


def _reasons(views: Sequence[Classification]) -> tuple[str, ...]:
    """The first view's reasons stand for the rest, which mostly repeat them."""
    return views[0].reasons if views else ()
