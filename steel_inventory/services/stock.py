"""The stock that should be there, and the history of a place."""

import time
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import select

from steel_inventory.domain.inspection import MOVEMENTS, Kind
from steel_inventory.domain.status import Status
from steel_inventory.ledger.books import Book
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.stock import Holding, holdings, site_totals
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry


@dataclass(frozen=True)
class Stock:
    holdings: list[Holding]
    book: Book | None  # the whole book that is in force
    partial_books: int  # those that are newer than it

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [
            asdict(each) | ({"fault": "negative_book"} if each.is_a_fault_of_the_book else {})
            for each in self.holdings
        ]


def stock_at(ledger: Ledger, at_ns: int, as_totals: bool = False, containing: str = "") -> Stock:
    with ledger.reading() as connection:
        rows, expected = holdings(connection, at_ns), Expected(connection)
    book = expected.whole_book(at_ns)
    rows, wanted = site_totals(rows) if as_totals else rows, containing.strip().casefold()
    rows = [row for row in rows if wanted in f"{row.location or ''} {row.item or ''}".casefold()]
    return Stock(rows, book, len(expected.partial_books(book.as_of_ns if book else 0, at_ns)))


def expected_now(ledger: Ledger, location: str) -> dict[str, int]:
    with ledger.reading() as connection:
        return Expected(connection).at(location, time.time_ns())


def history(ledger: Ledger, place: str, limit: int, skip: int = 0) -> list[Entry]:
    """Newest first: a location's records, a rig's, or without a name the passages that have no location."""
    if place:
        there = (COLUMNS.location == place) | (COLUMNS.rig == place)
        there |= (
            (COLUMNS.status == Status.CONFIRMED)
            & (COLUMNS.kind == Kind.MOVE)
            & (COLUMNS.to_location == place)
        )
    else:
        there = (COLUMNS.location == "") & (COLUMNS.kind == Kind.PASSAGE)
    with ledger.reading() as connection:
        return entries.newest(connection, there, limit=max(0, limit), skip=skip)


def movements(ledger: Ledger, since_ns: int, limit: int, skip: int) -> list[Entry]:
    """In the order of their arrival, so that one which is entered meanwhile shifts no page."""
    wanted = select(COLUMNS.id).where(COLUMNS.kind.in_(MOVEMENTS), COLUMNS.stamp_ns >= since_ns)
    page = wanted.order_by(COLUMNS.received_ns, COLUMNS.id).limit(limit).offset(skip)
    with ledger.reading() as connection:
        found = entries.find(connection, COLUMNS.id.in_(page))
    return sorted(found, key=lambda entry: (entry.received_ns, entry.id))
