"""What passed the gateways and has no location yet."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, func, select

from steel_inventory.domain.classification import BARS, EMPTY
from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.naming import name
from steel_inventory.ledger.reconciliation.repeated_passages import repeated_loads
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.passage_kinds import KINDS_KEPT, example_of

_SURE = (Status.COUNTED, Status.ESTIMATED, Status.IDENTIFIED, Status.CONFIRMED)


@dataclass(frozen=True)
class Passed:
    code: str | None
    pieces: int | None
    question: Reason | None = None  # with one, the passage changes nothing until a person answers it


def what_passed(passage: Inspection, catalogue: Catalogue) -> list[Passed]:
    """One for each of its observations."""
    return [_passed(passage, seen, catalogue) for seen in passage.observations]


def unplaced_change(
    connection: Connection, expected: Expected, catalogue: Catalogue, at_ns: int
) -> dict[str, int]:
    """By code, what has come or gone since the whole book, and is at no location of the expected stock.

    A partial book that shows more of an item than was expected at its locations includes that much of what
    had come in by then. One that shows less includes what had gone out.
    """
    book = expected.whole_book(at_ns)
    since_ns = book.as_of_ns if book else 0
    if at_ns < since_ns:  # the first book is younger, so what passed meanwhile is taken back
        came, went = _pieces_passed(connection, catalogue, at_ns, since_ns)
        return _net(went, came)
    came, went = Counter[str](), Counter[str]()
    for partial in expected.partial_books(since_ns, at_ns):
        came_meanwhile, went_meanwhile = _pieces_passed(connection, catalogue, since_ns, partial.as_of_ns)
        came, went, since_ns = came + came_meanwhile, went + went_meanwhile, partial.as_of_ns
        if came or went:
            change = expected.changed_by(partial)
            came, went = came - +change, went - -change
    came_since, went_since = _pieces_passed(connection, catalogue, since_ns, at_ns)
    return _net(came + came_since, went + went_since)


def waiting(connection: Connection, catalogue: Catalogue, since_ns: int, until_ns: int) -> list[Entry]:
    """Doubtful passages of any age, and those since `since_ns` that lack a code or a quantity."""
    doubtful = COLUMNS.status.in_(DOUBTS), COLUMNS.kind == Kind.PASSAGE, COLUMNS.stamp_ns <= until_ns
    in_question = [
        kind
        for kind in _times_by_kind(connection, since_ns, until_ns)
        if _sure_loads(kind, catalogue) is None
    ]
    lacking = *_unplaced(since_ns, until_ns), among(COLUMNS.what_passed, in_question)
    return entries.find(connection, *doubtful) + (entries.find(connection, *lacking) if in_question else [])


def _passed(passage: Inspection, seen: Observation, catalogue: Catalogue) -> Passed:
    naming, pieces = name(seen, catalogue), seen.count
    article = catalogue.articles.get(naming.code or "")
    if pieces is None and not passage.is_load and seen.item not in (None, BARS, EMPTY):
        pieces = (article.pieces_per_passage if article else None) or 1
    question = naming.question
    if pieces is None:
        question = question or LineReason.NOT_COUNTED()
    elif seen.quantity and passage.status is Status.ESTIMATED:
        question = question or LineReason.ESTIMATE_DIFFERS(low=seen.quantity.low, high=seen.quantity.high)
    others = [other for other in passage.observations if not other.is_like(seen)]
    if naming.code and any(name(other, catalogue).code == naming.code for other in others):
        question = question or LineReason.TWO_KINDS_ONE_CODE(code=naming.code)
    if passage.direction is Direction.NONE:
        question = question or LineReason.DIRECTION_UNKNOWN()
    return Passed(naming.code, pieces, question)


@lru_cache(maxsize=KINDS_KEPT)
def _sure_loads(kind: str, catalogue: Catalogue) -> tuple[tuple[Direction, str, int], ...] | None:
    """Each load's direction, code and pieces; or None if such a passage waits for a person."""
    loads = what_passed(passage := example_of(kind), catalogue)
    if any(load.question for load in loads):
        return None
    return tuple((passage.direction, load.code or "", load.pieces or 0) for load in loads)


def _pieces_passed(
    connection: Connection, catalogue: Catalogue, since_ns: int, until_ns: int
) -> tuple[Counter[str], Counter[str]]:
    """What came in, and what went out."""
    passed = {Direction.IN: Counter[str](), Direction.OUT: Counter[str]()}
    for kind, times in _times_by_kind(connection, since_ns, until_ns).items():
        for direction, code, pieces in _sure_loads(kind, catalogue) or ():
            passed[direction][code] += times * pieces
    for kind, number in repeated_loads(connection, since_ns, until_ns):
        if loads := _sure_loads(kind, catalogue):
            direction, code, pieces = loads[number]
            passed[direction][code] -= pieces
    return passed[Direction.IN], passed[Direction.OUT]


def _net(more: Counter[str], less: Counter[str]) -> dict[str, int]:
    return {code: more[code] - less[code] for code in sorted({*more, *less}) if more[code] != less[code]}


def _unplaced(since_ns: int, until_ns: int) -> list[ColumnElement[bool]]:
    return [
        COLUMNS.status.in_(_SURE),
        COLUMNS.kind == Kind.PASSAGE,
        COLUMNS.stamp_ns > since_ns,
        COLUMNS.stamp_ns <= until_ns,
        COLUMNS.location == "",
    ]


def _times_by_kind(connection: Connection, since_ns: int, until_ns: int) -> dict[str, int]:
    """A busy gateway's passages are nearly all alike, so the database counts them."""
    query = select(COLUMNS.what_passed, func.count()).where(*_unplaced(since_ns, until_ns))
    return dict(connection.execute(query.group_by(COLUMNS.what_passed)).all())
