"""What passed the gateways and has no location yet."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select

from steel_inventory.domain.classification import BARS, EMPTY
from steel_inventory.domain.inspection import Direction, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.naming import name
from steel_inventory.ledger.reconciliation.repeated_passages import repeated_loads
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

_SURE = (Status.COUNTED, Status.ESTIMATED, Status.IDENTIFIED, Status.CONFIRMED)


@dataclass(frozen=True)
class Passed:
    code: str | None
    pieces: int | None
    question: Reason | None = None  # with one, the passage changes nothing until a person answers it


def what_passed(passage: Entry, catalogue: Catalogue) -> list[Passed]:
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
    found = entries.find(connection, *doubtful)
    for what, example, _ in _alike(connection, since_ns, until_ns):
        if _has_a_question(what_passed(example, catalogue)):
            found += entries.find(connection, *_unplaced(since_ns, until_ns), COLUMNS.what_passed == what)
    return found


def _passed(passage: Entry, seen: Observation, catalogue: Catalogue) -> Passed:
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


def _has_a_question(loads: list[Passed]) -> bool:
    return any(load.question for load in loads)


def _pieces_passed(
    connection: Connection, catalogue: Catalogue, since_ns: int, until_ns: int
) -> tuple[Counter[str], Counter[str]]:
    """What came in, and what went out."""
    came, went = Counter[str](), Counter[str]()
    for _, example, times in _alike(connection, since_ns, until_ns):
        loads = what_passed(example, catalogue)
        for load in () if _has_a_question(loads) else loads:
            (came if example.direction is Direction.IN else went)[load.code or ""] += times * (
                load.pieces or 0
            )
    for passage, number in repeated_loads(connection, since_ns, until_ns):
        if not _has_a_question(loads := what_passed(passage, catalogue)):
            repeat = loads[number]
            (came if passage.direction is Direction.IN else went)[repeat.code or ""] -= repeat.pieces or 0
    return came, went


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


def _alike(connection: Connection, since_ns: int, until_ns: int) -> list[tuple[str, Entry, int]]:
    """A busy gateway's passages are nearly all repeats, so the database counts them and gives one of each."""
    query = select(func.min(COLUMNS.id), COLUMNS.what_passed, func.count())
    query = query.where(*_unplaced(since_ns, until_ns)).group_by(COLUMNS.what_passed)
    groups = {example_id: (what, times) for example_id, what, times in connection.execute(query)}
    examples = entries.with_ids(connection, groups)
    return [(groups[example.id][0], example, groups[example.id][1]) for example in examples]
