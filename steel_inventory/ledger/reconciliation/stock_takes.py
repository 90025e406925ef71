"""Stock-takes: a period, its locations, and the lines that follow from them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.record_json import from_json
from steel_inventory.domain.values import DAY_NS, name_of, shown
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.comparison import compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.looks import looks_within
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.storage.schema import stock_take_tables as tables

DEFAULT_DAYS = 7


@dataclass(frozen=True)
class StockTake:
    name: str  # empty for the last 24 hours, which stand in where no stock-take is running
    starts_ns: int
    ends_ns: int
    author: str = ""
    locations: Sequence[str] = ()  # none for the whole site
    signed_ns: int | None = None
    signed_by: str | None = None

    @property
    def title(self) -> str:
        return f"{self.name or 'The last 24 hours'}: {shown(self.starts_ns)} to {shown(self.ends_ns)}"


def start(
    connection: Connection,
    name: str,
    author: str,
    starts_ns: int,
    ends_ns: int | None,
    locations: Sequence[str],
) -> StockTake:
    places = sorted({name_of("location", location) for location in locations})
    ends_ns = ends_ns or max(starts_ns, time.time_ns()) + DEFAULT_DAYS * DAY_NS
    new = StockTake(name_of("name", name), starts_ns, ends_ns, name_of("author", author), places)
    if new.ends_ns <= new.starts_ns:
        raise InputError("a stock-take must end after it starts")
    if any(other.name == new.name for other in every_stock_take(connection)):
        raise InputError(f"there is already a stock-take named {new.name}")
    row = {column.name: getattr(new, column.name) for column in tables.stock_takes.c}
    connection.execute(tables.stock_takes.insert().values(row))
    return new


def every_stock_take(connection: Connection) -> list[StockTake]:
    """Newest first."""
    signed = tables.sign_offs.c
    query = select(tables.stock_takes, signed.signed_ns, signed.author.label("signed_by"))
    query = query.outerjoin(tables.sign_offs).order_by(tables.stock_takes.c.starts_ns.desc())
    return [StockTake(**row._asdict()) for row in connection.execute(query)]


def find(connection: Connection, name: str | None) -> StockTake:
    """By default, the newest that is running."""
    now, every = time.time_ns(), every_stock_take(connection)
    if not name:
        running = (each for each in every if each.starts_ns <= now < each.ends_ns and not each.signed_ns)
        return next(running, StockTake("", now - DAY_NS, now + 1))
    for each in every:
        if each.name == name:
            return each
    raise InputError(f"there is no stock-take named {name}")


def looks_of(connection: Connection, stock_take: StockTake) -> dict[str, list[Entry]]:
    return looks_within(connection, stock_take.starts_ns, stock_take.ends_ns, stock_take.locations)


def lines_of(connection: Connection, stock_take: StockTake) -> list[Line]:
    if stock_take.signed_ns:
        frozen = select(tables.sign_offs.c.lines).where(tables.sign_offs.c.take == stock_take.name)
        return [from_json(Line, line) for line in connection.scalars(frozen).one()]
    expected, catalogue = Expected(connection), Catalogue.of(connection)
    until_ns, looks = min(time.time_ns(), stock_take.ends_ns), looks_of(connection, stock_take)
    locations = stock_take.locations or sorted({*expected.locations(until_ns), *looks})
    expected.prepare((look.location, look.stamp_ns) for each in looks.values() for look in each)
    expected.prepare((location, until_ns) for location in locations)

    unplaced = passages.unplaced_change(connection, expected, catalogue, until_ns)
    lines = [
        _with_unplaced(line, unplaced.get(line.item or "", 0))
        for place in locations
        for line in compare(place, looks.get(place, ()), expected, catalogue, until_ns).lines
    ]
    if stock_take.locations:
        return lines
    book = expected.whole_book(until_ns)
    since_ns = book.as_of_ns if book else 0
    waiting = passages.waiting(connection, catalogue, since_ns, until_ns)
    earliest_ns = min(since_ns, stock_take.starts_ns)
    return lines + [_waiting_line(passage) for passage in waiting if passage.stamp_ns >= earliest_ns]


def _with_unplaced(line: Line, change: int) -> Line:
    """What went through a gateway came from some location, or went to one, and may explain a difference."""
    if (line.difference or 0) * change <= 0:
        return line
    return line.noting(
        LineReason.UNPLACED_PASSAGES(pieces=abs(change), direction="in" if change > 0 else "out")
    )


def _waiting_line(passage: Entry) -> Line:
    return Line(
        location="",
        item=passage.item,
        expected=0,
        quantity=None,
        finding=Finding.NOT_COUNTED,
        reasons=(LineReason.PASSAGE_WAITS(rig=passage.rig),),
        counted_ns=passage.stamp_ns,
        record=passage.id,
    )
