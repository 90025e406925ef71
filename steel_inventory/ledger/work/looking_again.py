"""Whether another look could close a location's open lines, and how it should differ from the last."""

from collections.abc import Sequence

from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason, has
from steel_inventory.domain.reasons.gate import GateReason
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.reasons.pieces import PieceReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.reasons.visits import VisitReason
from steel_inventory.domain.status import Status
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.work.leases import Lease

# They say nothing about the location, so they use up none of its looks.
_RIGS_OWN_TROUBLE = (
    RigReason.CAMERA_FAULT,
    RigReason.DEVICE_FAULT,
    RigReason.NO_VIEWS,
    RigReason.INTERRUPTED,
    RigReason.PROGRAM_FAILED,
    RigReason.CLIENT_GONE,
    RigReason.NOT_STORED,
)
_CALLED_OFF = (RigReason.CANCELLED, RigReason.RIG_STOPPED)
_ELSEWHERE = (LabelReason.WRONG_PLACE, LabelReason.LABEL_TO_ONE_SIDE)
_AGV_MOVED = (RigReason.NOT_PARKED, RigReason.ARM_LEFT_STOP)

# What is missing is a person's teaching, approval or catalogue entry, and no picture can stand in for it.
_NEEDS_TEACHING = (
    PieceReason.NO_PIECE_REFERENCE,
    PieceReason.REFERENCES_IN_DOUBT,
    ItemReason.NOT_APPROVED,
    ItemReason.EMPTY_NOT_CONFIRMED,
    ItemReason.TAUGHT_WITH_BACKGROUND,
    BarReason.SHAPE_ONLY_DRAWN,
)
_NEEDS_A_PERSON = (
    LineReason.NO_CODE,
    LineReason.BOOKED_CODE_UNKNOWN,
    LineReason.FOUND_INSTEAD,
    LineReason.TWO_KINDS_ONE_CODE,
)
# From any side, these stay estimates. Looking until one happens to hold the book would hide a difference.
_HIDDEN_FROM_ALL_SIDES = (
    PieceReason.HIDDEN_IN_HEAP,
    PieceReason.HIDDEN_IN_STACK,
    PieceReason.BY_VOLUME_ALONE,
    PieceReason.PIECES_TOO_SMALL,
)
_HIDDEN_FROM_THESE_STOPS = (
    PieceReason.LOAD_PARTLY_UNSEEN,
    PieceReason.PIECE_MAY_BE_IN_SHADOW,
    PieceReason.PIECES_UNCLEAR,
    PieceReason.IRREGULAR_STACK,
)


def was_called_off(sweep: Entry) -> bool:
    return sweep.status is Status.MANUAL_CHECK and has(sweep.reasons, *_CALLED_OFF)


def is_rigs_own_trouble(sweep: Entry) -> bool:
    return sweep.status is Status.MANUAL_CHECK and has(sweep.reasons, *_RIGS_OWN_TROUBLE)


def why_not_again(open_lines: Sequence[Line], looks: Sequence[Entry]) -> Reason | None:
    """`looks` are the rigs', oldest first, and there is at least one."""
    last = looks[-1]
    if not any(_could_close(line, last) for line in open_lines):
        return VisitReason.LOOK_CANNOT_HELP()
    # A doubt may go with other stops and a label with other parking. A sure look has said what it can.
    is_sure = last.status not in (Status.REVIEW, Status.MANUAL_CHECK)
    is_as_before = len(looks) > 1 and _finding(last) == _finding(looks[-2])
    lacks_a_witness = any(has(line.reasons, LineReason.NEEDS_SECOND_LOOK) for line in open_lines)
    if is_sure and is_as_before and not lacks_a_witness:
        return VisitReason.LOOKS_ALIKE_TWICE()
    return None


def why_again(open_lines: Sequence[Line], last: Entry, stock_moved: bool) -> Reason:
    if has(last.reasons, *_ELSEWHERE):
        return VisitReason.STOOD_ELSEWHERE()
    if stock_moved or has(last.reasons, *_AGV_MOVED):
        return VisitReason.MOVED_DURING_LOOK()
    if last.status is Status.MANUAL_CHECK:
        return VisitReason.LOOK_FAILED()
    if not last.is_in_doubt and any(line.difference for line in open_lines):
        return VisitReason.DIFFERENCE_TO_CONFIRM()
    return VisitReason.DOUBT_TO_SETTLE()


def stops_variant(looks: Sequence[Entry], earlier_visits: Sequence[Lease]) -> int:
    """Two looks from the same stops would share their blind spots, and so their mistakes."""
    may_yet_give_a_look = (each.outcome is None or each.owes_its_record for each in earlier_visits)
    return len(looks) + sum(may_yet_give_a_look)


def light_variant(looks: Sequence[Entry], last_as_recorded: Inspection) -> int:
    """A light that gave a sure look is kept. Each variant starts brighter, which is no cure for glare."""
    verdicts = [view.gate for view in last_as_recorded.views if view.gate]
    if any(has(verdict.reasons, GateReason.TOO_BRIGHT) for verdict in verdicts):
        return 0
    return sum(look.is_in_doubt and not has(look.reasons, *_ELSEWHERE, *_AGV_MOVED) for look in looks)


def _could_close(line: Line, last: Entry) -> bool:
    if last.is_in_doubt:
        return not has(last.reasons, *_NEEDS_TEACHING)
    if has(line.reasons, *_NEEDS_A_PERSON):
        return False
    if has(line.reasons, LineReason.NOT_COUNTED):
        return not has(last.reasons, *_NEEDS_TEACHING)
    if has(line.reasons, LineReason.ESTIMATE_DIFFERS) and not last.location_read:
        return True  # it may have been the neighbour's load
    if has(line.reasons, LineReason.ESTIMATE_DIFFERS):
        return not has(last.reasons, *_HIDDEN_FROM_ALL_SIDES)
    if has(line.reasons, LineReason.ESTIMATE_TOO_WIDE):
        has_tolerance = any(reason.values.get("tolerance") for reason in line.reasons)
        may_get_narrower = has_tolerance and has(last.reasons, *_HIDDEN_FROM_THESE_STOPS)
        return may_get_narrower or not has(last.reasons, *_HIDDEN_FROM_ALL_SIDES)
    return True


def _finding(look: Entry) -> tuple[Status, bool, list[tuple[str, int]]]:
    loads = sorted((seen.item or "", seen.count or 0) for seen in look.observations)
    return look.status, bool(look.location_read), loads
