"""What the views of one place add up to. Counts of overlapping views are never summed."""

from collections.abc import Sequence
from dataclasses import replace

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import BARS, EMPTY
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.reasons.base import Reason, distinct
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.perception.bars.observations import bundles_observed
from steel_inventory.perception.pieces.observations import pieces_observed
from steel_inventory.rigs.item_vote import Contents, vote


def concluded(
    inspection: Inspection, failures: Sequence[Reason] = (), doubts: Sequence[Reason] = ()
) -> Inspection:
    """The inspection with the status, observations and reasons that follow from its views.

    `failures` say which planned views are missing. `doubts` are reasons for review that no picture shows.
    """
    answers = [view.classification for view in inspection.every_view if view.classification]
    if failures or not answers:
        return inspection.not_seen(*(failures or [RigReason.NO_VIEWS()]), *doubts)
    contents = vote(answers)
    if inspection.top_view is not None:
        contents = _with_pieces(contents, inspection.top_view, len(inspection.views))
    looks = [(view.bars, number) for number, view in enumerate(inspection.views) if view.bars is not None]
    if looks:
        with_a_count = (look for look in looks if look[0].count is not None)
        contents = _with_bars(contents, *next(with_a_count, looks[0]))
    if contents.status is Status.EMPTY:
        contents = _if_surely_empty(contents, inspection)
    status = Status.REVIEW if doubts else contents.status
    observations = contents.observations
    return replace(
        inspection,
        status=status,
        observations=tuple(map(_as_suggestion, observations)) if status is Status.REVIEW else observations,
        reasons=distinct([*contents.reasons, *doubts]),
        circumstances=distinct(doubts),
    )


def _with_pieces(seen: Contents, top: View, view: int) -> Contents:
    """A count stands only if its item is sure. An empty place must also measure as empty."""
    assert top.pieces is not None and top.grid is not None
    pieces, item = top.pieces, top.classification.item if top.classification else None
    if seen.status is Status.EMPTY and pieces.status is not Status.EMPTY:
        return Contents(Status.REVIEW, (Observation(EMPTY),), (RigReason.NOT_SURELY_EMPTY(),))
    in_top_view = tuple(replace(each, view=view) for each in seen.observations)
    if item is None or item in (BARS, EMPTY) or item not in seen.items or pieces.status is Status.EMPTY:
        return replace(seen, observations=in_top_view)
    if pieces.count is None:  # nobody has taught how this item is counted
        return Contents(seen.status, in_top_view, (*seen.reasons, *pieces.reasons))

    its_own, *foreign = pieces_observed(item, pieces, top.grid, view)
    others = [each for each in in_top_view if each.item != item and (each.item or not foreign)]
    is_sure = seen.status is Status.IDENTIFIED and not foreign
    status = pieces.status if is_sure else Status.REVIEW
    return Contents(status, (its_own, *others, *foreign), (*seen.reasons, *pieces.reasons))


def _with_bars(seen: Contents, bars: BarCount, view: int) -> Contents:
    """A count stands only if the counter is sure of the number, and the classifier that these are bars."""
    if bars.count is None:
        return replace(seen, reasons=(*seen.reasons, *bars.reasons)) if seen.items == [BARS] else seen
    others = tuple(each for each in seen.observations if each.item not in (BARS, EMPTY, None))
    if others and BARS not in seen.items and bars.status is not Status.COUNTED:
        return seen  # insulators are round too, so a doubtful count does not overrule the classifier

    doubts = list(bars.reasons)
    if others:
        doubts.append(RigReason.MIXED(items=sorted({BARS, *filter(None, seen.items)})))
    elif seen.status is Status.EMPTY or seen.items == [EMPTY]:
        doubts.append(RigReason.BARS_IN_EMPTY_PLACE())
    elif seen.status is Status.UNKNOWN:
        doubts += [RigReason.BARS_NOT_RECOGNISED(), *seen.reasons]
    elif seen.status is not Status.IDENTIFIED:
        doubts += seen.reasons
    unknown = tuple(each for each in seen.observations if each.item is None and BARS in seen.items)
    is_sure = bars.status is Status.COUNTED and not doubts
    observations = (*bundles_observed(bars, view), *others, *unknown)
    return Contents(Status.COUNTED if is_sure else Status.REVIEW, observations, tuple(doubts))


def _if_surely_empty(empty: Contents, inspection: Inspection) -> Contents:
    if inspection.kind is Kind.PASSAGE:
        return Contents(Status.REVIEW, (), (RigReason.PASSED_BUT_EMPTY(),))
    if not all(view.is_accepted for view in inspection.views):
        return Contents(Status.REVIEW, (Observation(EMPTY),), (RigReason.EMPTY_IN_POOR_PICTURE(),))
    return empty


def _as_suggestion(observation: Observation) -> Observation:
    quantity: Quantity | None = observation.quantity
    return replace(observation, quantity=quantity and replace(quantity, basis=Basis.SUGGESTED))
