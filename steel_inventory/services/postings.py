"""What a signed stock-take gives back: postings for the ERP, and a report for the auditor."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.imaging.resizing import rescale
from steel_inventory.ledger.books import Book
from steel_inventory.ledger.reconciliation import posting_files, stock_takes
from steel_inventory.ledger.reconciliation.decisions import Decision, decisions_of, pictured_looks
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Coverage, Line
from steel_inventory.ledger.reconciliation.postings import Postings, postings_of
from steel_inventory.ledger.reconciliation.results import lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.time_zone import site_clock
from steel_inventory.services import evidence
from steel_inventory.services.upkeep import is_for_practice

FILE_WRITERS = {"csv": posting_files.as_csv, "xlsx": posting_files.as_xlsx}
_PICTURES, _PICTURE_SIDE = 8, 900


@dataclass(frozen=True)
class Pictured:
    line: Line
    look: Entry  # the line's own record or, if a person counted without a photo, the last look there
    jpeg: bytes


@dataclass(frozen=True)
class Audit:
    postings: Postings
    lines: Sequence[Line]
    books: Sequence[Book]
    decisions: Sequence[Decision]
    pictured: Sequence[Pictured]
    clock: SiteClock
    is_for_practice: bool

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(self.lines)


def postings(ledger: Ledger, name: str | None) -> Postings:
    """By default, of the stock-take that was signed last."""
    with ledger.reading() as connection:
        return postings_of(connection, _find(connection, name))


def audit(ledger: Ledger, name: str | None) -> Audit:
    with ledger.reading() as connection:
        stock_take = _find(connection, name)
        found, lines = postings_of(connection, stock_take), lines_of(connection, stock_take)
        expected = Expected(connection, stock_take.signed_ns)
        used = {expected.book_for(line.location, line.counted_ns or stock_take.starts_ns) for line in lines}
        differences = [each.line for each in found.postings]
        looks = pictured_looks(connection, stock_take, {line.location for line in differences})
        decisions, clock = decisions_of(connection, stock_take), site_clock(connection)
    pictured = _pictured(ledger, differences, looks)
    books = [book for book in expected.books if book in used]
    return Audit(found, lines, books, decisions, pictured, clock, is_for_practice(ledger))


def _find(connection: Connection, name: str | None) -> StockTake:
    if name:
        return stock_takes.find(connection, name)
    signed = [each for each in stock_takes.every_stock_take(connection) if each.signed_ns]
    if not signed:
        raise InputError("no stock-take has been signed")
    return max(signed, key=lambda each: each.signed_ns or 0)


def _pictured(ledger: Ledger, differences: Sequence[Line], looks: Sequence[Entry]) -> list[Pictured]:
    by_id, last_at = {look.id: look for look in looks}, {look.location: look for look in looks}
    pictured: list[Pictured] = []
    for line in sorted(differences, key=lambda line: -abs(line.difference or 0)):
        look = by_id.get(line.record) or last_at.get(line.location)
        if look and (content := evidence.picture(ledger, look.id, evidence.MOST_TELLING)):
            whole = from_jpeg(content)
            pictured.append(
                Pictured(line, look, jpeg(rescale(whole, min(1.0, _PICTURE_SIDE / max(whole.shape)))))
            )
        if len(pictured) == _PICTURES:
            break
    return pictured
