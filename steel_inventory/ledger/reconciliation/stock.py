"""The stock that should be there: the book, with every movement since."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection

from steel_inventory.domain.inspection import LOOKS
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.books import Book
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.passages import unplaced_change
from steel_inventory.ledger.storage import entries, memory
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.memory import Only
from steel_inventory.ledger.time_zone import site_clock


@dataclass(frozen=True)
class Holding:
    location: str | None  # None for what passed a gateway and was given no location
    item: str | None
    quantity: int
    book: int

    @property
    def is_a_fault_of_the_book(self) -> bool:
        return self.book < 0


def holdings(connection: Connection, at_ns: int) -> list[Holding]:
    expected = Expected(connection)

    def holdings_at(only: Only) -> dict[str, list[Holding]]:
        places = sorted(expected.locations(at_ns, only))
        expected.prepare((place, at_ns) for place in places)
        return {place: _holdings_at(place, expected, at_ns) for place in places}

    by_location = memory.per_location(
        connection, "holdings", holdings_at, given=expected.basis(at_ns), moments_ns=[at_ns]
    )
    rows = [row for place in sorted(by_location) for row in by_location[place]]
    unplaced = unplaced_change(connection, expected, Catalogue.of(connection), at_ns)
    return rows + [Holding(None, code, pieces, 0) for code, pieces in unplaced.items()]


def _holdings_at(location: str, expected: Expected, at_ns: int) -> list[Holding]:
    stock = expected.at(location, at_ns)
    booked = {line.code: line.quantity for line in expected.lines(location, at_ns)}
    codes = sorted({*stock, *booked} - {""}) or [""]
    return [Holding(location, code or None, stock.get(code, 0), booked.get(code, 0)) for code in codes]


def site_totals(rows: list[Holding]) -> list[Holding]:
    quantities: Counter[str] = Counter()
    booked: Counter[str] = Counter()
    for row in (row for row in rows if row.item):
        quantities[row.item or ""] += row.quantity
        booked[row.item or ""] += row.book
    return [Holding(None, code, quantities[code], booked[code]) for code in sorted(quantities)]


def cautions(connection: Connection, as_of_ns: int, replaced: Book | None = None) -> list[str]:
    """What a person who imports a book as of this moment may not expect."""
    expected, notes = Expected(connection), []
    whole = [book for book in expected.books if not book.is_partial and book != replaced]
    if later := [book for book in whole if book.as_of_ns > as_of_ns]:
        since = site_clock(connection).shown(later[0].as_of_ns)
        notes.append(f"{later[0].file} takes over from {since}; withdraw it if it was wrong")
    if earlier := [book for book in whole if book.as_of_ns < as_of_ns]:
        book = earlier[-1]
        between = COLUMNS.stamp_ns.between(max(book.as_of_ns, as_of_ns - 7 * DAY_NS), as_of_ns)
        if entries.newest(connection, between, COLUMNS.kind.in_(LOOKS), limit=1):
            notes.append(f"earlier counts stay compared with {book.file}; withdraw it if it was wrong")
    return notes
