"""What passed the gateways and has no location yet."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select

from steel_inventory.domain.classification import BARS
from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, DOUBTS, Entry

_TELLS_WHAT_PASSED = (
    "status",
    "direction",
    "is_load",
    "item",
    "code",
    "quantity",
    "shape",
    "size_mm",
    "size_uncertainty_mm",
)


@dataclass(frozen=True)
class Passed:
    code: str | None
    quantity: int | None
    question: str = ""  # with one, the passage changes nothing until a person answers it


def what_passed(passage: Entry, catalogue: Catalogue) -> Passed:
    naming, quantity = catalogue.name(passage), passage.quantity
    article = catalogue.articles.get(naming.code or "")
    if quantity is None and not passage.is_load and passage.item not in (None, BARS, "empty"):
        quantity = article.pieces_per_passage if article and article.pieces_per_passage else 1
    question = naming.question
    if quantity is None:
        question = question or "identified, but not counted"
    if passage.direction not in ("in", "out"):
        question = question or "its direction is not known"
    return Passed(naming.code, quantity, question)


def unplaced(since_ns: int, until_ns: int) -> list[ColumnElement[bool]]:
    return [
        COLUMNS.status.in_(("counted", "identified", "confirmed")),
        COLUMNS.kind == "passage",
        COLUMNS.at_ns > since_ns,
        COLUMNS.at_ns <= until_ns,
        COLUMNS.location == "",
    ]


def net_change(connection: Connection, catalogue: Catalogue, since_ns: int, until_ns: int) -> dict[str, int]:
    change: Counter[str] = Counter()
    for passage, times in _alike(connection, since_ns, until_ns):
        passed = what_passed(passage, catalogue)
        if passed.code and passed.quantity and not passed.question:
            change[passed.code] += times * passed.quantity * (1 if passage.direction == "in" else -1)
    return {code: quantity for code, quantity in change.items() if quantity}


def waiting(connection: Connection, catalogue: Catalogue, since_ns: int, until_ns: int) -> list[Entry]:
    """Doubtful passages of any age, and those since `since_ns` that lack a code or a quantity."""
    doubts = entries.find(
        connection, COLUMNS.status.in_(DOUBTS), COLUMNS.kind == "passage", COLUMNS.at_ns <= until_ns
    )
    return doubts + _in_question(connection, catalogue, since_ns, until_ns)


def _in_question(connection: Connection, catalogue: Catalogue, since_ns: int, until_ns: int) -> list[Entry]:
    kinds = [
        each for each, _ in _alike(connection, since_ns, until_ns) if what_passed(each, catalogue).question
    ]
    if not kinds:
        return []
    items = COLUMNS.item.in_({kind.item for kind in kinds})
    loads = COLUMNS.is_load.in_({kind.is_load for kind in kinds})
    candidates = entries.find(connection, *unplaced(since_ns, until_ns), items, loads)
    return [passage for passage in candidates if what_passed(passage, catalogue).question]


def _alike(connection: Connection, since_ns: int, until_ns: int) -> list[tuple[Entry, int]]:
    """A busy gateway's passages are nearly all repeats, so the database counts them."""
    columns = [COLUMNS[name] for name in _TELLS_WHAT_PASSED]
    query = select(*columns, func.count()).where(*unplaced(since_ns, until_ns)).group_by(*columns)
    return [
        (Entry("passage", "", at_ns=0, id="", **dict(zip(_TELLS_WHAT_PASSED, values, strict=True))), times)
        for *values, times in connection.execute(query)
    ]
