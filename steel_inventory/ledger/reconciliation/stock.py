"""The stock that should be there: the book, with every movement since."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection

from steel_inventory.domain.values import DAY_NS, shown
from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.passages import net_change
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, LOOKS


@dataclass(frozen=True)
class Holding:
    location: str | None  # None for what passed a gateway and was given no location
    item: str | None
    quantity: int
    book: int


def holdings(connection: Connection, at_ns: int) -> list[Holding]:
    expected, rows = Expected(connection), []
    for location in sorted(expected.locations(at_ns)):
        stock = expected.at(location, at_ns)
        booked = {line.code: line.quantity for line in expected.lines(location, at_ns)}
        codes = sorted({*stock, *booked} - {""}) or [""]
        rows += [Holding(location, code or None, stock.get(code, 0), booked.get(code, 0)) for code in codes]
    book, catalogue = expected.whole_book(at_ns), Catalogue.of(connection)
    as_of_ns = book.as_of_ns if book else 0
    change = net_change(connection, catalogue, *sorted((as_of_ns, at_ns)))
    sign = 1 if as_of_ns <= at_ns else -1
    return rows + [Holding(None, code, sign * quantity, 0) for code, quantity in sorted(change.items())]


def site_totals(rows: list[Holding]) -> list[Holding]:
    quantities: Counter[str] = Counter()
    booked: Counter[str] = Counter()
    for row in (row for row in rows if row.item):
        quantities[row.item or ""] += row.quantity
        booked[row.item or ""] += row.book
    return [Holding(None, code, quantities[code], booked[code]) for code in sorted(quantities)]


def cautions(connection: Connection, as_of_ns: int, is_partial: bool) -> list[str]:
    """What a person who has just imported a book may not expect."""
    expected, notes = Expected(connection), []
    whole = [book for book in expected.books if not book.is_partial]
    if later := [book for book in whole if book.as_of_ns > as_of_ns]:
        notes.append(
            f"{later[0].file} takes over from {shown(later[0].as_of_ns)}; withdraw it if it was wrong"
        )
    if earlier := [book for book in whole if book.as_of_ns < as_of_ns]:
        book = earlier[-1]
        between = COLUMNS.at_ns.between(max(book.as_of_ns, as_of_ns - 7 * DAY_NS), as_of_ns)
        if entries.newest(connection, between, COLUMNS.kind.in_(LOOKS), limit=1):
            notes.append(f"earlier counts stay compared with {book.file}; withdraw it if it was wrong")
        if is_partial and net_change(connection, Catalogue.of(connection), book.as_of_ns, as_of_ns):
            notes.append(
                "passages without a location still add to the site totals; place those that it includes"
            )
    return notes
