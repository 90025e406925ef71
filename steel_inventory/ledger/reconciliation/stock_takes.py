"""Stock-takes: a period and its locations. Starting, changing and cancelling one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.domain.values import DAY_NS, name_of, tidy
from steel_inventory.ledger.reconciliation.concurrent_edits import AlreadySettled
from steel_inventory.ledger.reconciliation.places import as_known_locations
from steel_inventory.ledger.storage.schema import stock_take_tables as tables
from steel_inventory.ledger.time_zone import site_clock

DEFAULT_DAYS = 7
ABANDONED_AFTER_NS = 60 * DAY_NS  # from its end, after which nobody is taken to be working on it


@dataclass(frozen=True)
class Change:
    """The period and the scope as one change left them."""

    made_ns: int
    author: str
    starts_ns: int
    ends_ns: int
    locations: Sequence[str]
    is_cancelled: bool


@dataclass(frozen=True)
class StockTake:
    name: str  # empty for the last 24 hours, which stand in where no stock-take is running
    starts_ns: int
    ends_ns: int
    author: str = ""
    locations: Sequence[str] = ()  # none for the whole site
    signed_ns: int | None = None
    signed_by: str | None = None
    cancelled_by: str | None = None
    changes: tuple[Change, ...] = ()
    earliest_start_ns: int | None = None  # that it has ever had

    @property
    def revision(self) -> int:
        return len(self.changes)

    @property
    def is_open(self) -> bool:
        return bool(self.name) and not (self.signed_ns or self.cancelled_by)

    def awaits_signing(self, now_ns: int) -> bool:
        return self.is_open and self.ends_ns > now_ns - ABANDONED_AFTER_NS

    def title(self, clock: SiteClock) -> str:
        period = f"{clock.shown(self.starts_ns)} to {clock.shown(self.ends_ns)}"
        return f"{self.name or 'The last 24 hours'}: {period}"

    def spans(self, at_ns: int) -> bool:
        return self.starts_ns <= at_ns < self.ends_ns

    def covers(self, location: str) -> bool:
        return not self.locations or location in self._scope

    @cached_property
    def _scope(self) -> frozenset[str]:
        return frozenset(self.locations)


def start(
    connection: Connection,
    name: str,
    author: str,
    starts_ns: int,
    ends_ns: int | None,
    locations: Sequence[str],
) -> StockTake:
    """A cancelled stock-take's name is free again."""
    name, author = name_of("name", name), name_of("author", author)
    ends_ns = ends_ns or max(starts_ns, time.time_ns()) + DEFAULT_DAYS * DAY_NS
    plan = {
        "starts_ns": starts_ns,
        "ends_ns": ends_ns,
        "locations": as_known_locations(connection, locations),
    }
    _check_period(starts_ns, ends_ns)
    namesake = next((each for each in every_stock_take(connection) if each.name == name), None)
    if namesake is None:
        connection.execute(tables.stock_takes.insert().values(name=name, author=author, **plan))
        return find(connection, name)
    if not namesake.cancelled_by:
        raise InputError(f"there is already a stock-take named {name}")
    return _store_change(connection, replace(namesake, **plan), author)  # type: ignore[arg-type]


def change(
    connection: Connection,
    stock_take: StockTake,
    author: str,
    starts_ns: int | None,
    ends_ns: int | None,
    locations: Sequence[str] | None,
) -> StockTake:
    """What is None stays as it is. No locations at all is the whole site."""
    changed = replace(
        stock_take,
        starts_ns=starts_ns or stock_take.starts_ns,
        ends_ns=ends_ns or stock_take.ends_ns,
        locations=stock_take.locations if locations is None else as_known_locations(connection, locations),
    )
    _check_period(changed.starts_ns, changed.ends_ns)
    if changed == stock_take:
        raise InputError(f"that changes nothing about {stock_take.name}")
    return _store_change(connection, changed, author)


def cancel(connection: Connection, stock_take: StockTake, author: str) -> StockTake:
    return _store_change(connection, stock_take, author, is_cancelled=True)


def every_stock_take(connection: Connection) -> list[StockTake]:
    """Newest first, with those that were cancelled."""
    signed = tables.sign_offs.c
    query = select(tables.stock_takes, signed.signed_ns, signed.author.label("signed_by"))
    rows = connection.execute(query.outerjoin(tables.sign_offs))
    by_name = {row.name: StockTake(**row._asdict(), earliest_start_ns=row.starts_ns) for row in rows}
    for row in connection.execute(select(tables.changes).order_by(tables.changes.c.revision)):
        made = Change(**{name: getattr(row, name) for name in Change.__dataclass_fields__})
        by_name[row.take] = _after(by_name[row.take], made)
    return sorted(by_name.values(), key=lambda each: (each.starts_ns, each.name), reverse=True)


def not_cancelled(connection: Connection) -> list[StockTake]:
    return [each for each in every_stock_take(connection) if not each.cancelled_by]


def find(connection: Connection, name: str | None) -> StockTake:
    """By default, the newest that is running."""
    now, every = time.time_ns(), every_stock_take(connection)
    if not name:
        running = (each for each in every if each.spans(now) and each.is_open)
        return next(running, StockTake("", now - DAY_NS, now + 1))
    for each in every:
        if each.name == tidy(name):
            return each
    raise NotFound(f"there is no stock-take named {name}")


def find_open(connection: Connection, name: str, revision: int | None = None) -> StockTake:
    """`revision` is the one that the person was looking at."""
    found, clock = find(connection, name_of("stock-take's name", name)), site_clock(connection)
    if found.signed_ns:
        raise InputError(f"{found.signed_by} signed {found.name} on {clock.shown(found.signed_ns)}")
    if found.cancelled_by:
        raise InputError(f"{found.cancelled_by} has cancelled {found.name}")
    if revision not in (None, found.revision):
        scope = f"{len(found.locations)} locations" if found.locations else "the whole site"
        period = f"{clock.briefly(found.starts_ns)} to {clock.briefly(found.ends_ns)}"
        author = found.changes[-1].author if found.changes else "someone"
        message = f"{author} has changed {found.name} meanwhile, to {scope} from {period}"
        raise AlreadySettled(message, revision=found.revision)
    return found


def _check_period(starts_ns: int, ends_ns: int) -> None:
    if ends_ns <= starts_ns:
        raise InputError("a stock-take must end after it starts")


def _store_change(
    connection: Connection, changed: StockTake, author: str, is_cancelled: bool = False
) -> StockTake:
    row = {name: getattr(changed, name) for name in ("starts_ns", "ends_ns", "locations")}
    row |= {"take": changed.name, "revision": changed.revision + 1, "is_cancelled": is_cancelled}
    row |= {"made_ns": time.time_ns(), "author": name_of("author", author)}
    connection.execute(tables.changes.insert().values(row))
    return find(connection, changed.name)


def _after(before: StockTake, made: Change) -> StockTake:
    is_started_anew = before.cancelled_by is not None
    earlier_start_ns = None if is_started_anew else before.earliest_start_ns
    return replace(
        before,
        starts_ns=made.starts_ns,
        ends_ns=made.ends_ns,
        locations=made.locations,
        author=made.author if is_started_anew else before.author,
        cancelled_by=made.author if made.is_cancelled else None,
        changes=(*before.changes, made),
        earliest_start_ns=min(made.starts_ns, earlier_start_ns or made.starts_ns),
    )
