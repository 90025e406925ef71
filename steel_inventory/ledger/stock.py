"""The stock that should be there: the book, with every movement since."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection

from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.expected import Expected
from steel_inventory.ledger.passages import net_change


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
