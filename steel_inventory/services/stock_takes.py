"""Starting, changing, reading, exporting and signing stock-takes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.reconciliation import count_lists, decisions, signing, stock_takes
from steel_inventory.ledger.reconciliation.left_out import LeftOut, left_out_of
from steel_inventory.ledger.reconciliation.lines import Coverage, Line
from steel_inventory.ledger.reconciliation.places import in_name_order, zone_of
from steel_inventory.ledger.reconciliation.results import lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.time_zone import site_clock


@dataclass(frozen=True)
class Report:
    stock_take: StockTake
    lines: list[Line]
    late: int  # records, of rigs and of people, that came or changed after the signature
    left_out: list[LeftOut]  # what people saved, and the lines do not hold
    struck_out_at: Collection[str] = ()  # locations at which a person voided a rig's look

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(self.lines)

    @property
    def closed_by_rigs(self) -> int:
        """Lines that are final without a person's count, and without a person's striking out a look."""
        return sum(line.is_closed_by_rigs and line.location not in self.struck_out_at for line in self.lines)

    @property
    def by_rigs_percent(self) -> float | None:
        return round(100 * self.closed_by_rigs / len(self.lines), 1) if self.lines else None

    @property
    def fingerprint(self) -> str:
        return signing.fingerprint_of(self.stock_take, self.lines, self.left_out)


def start(
    ledger: Ledger, actor: Actor, name: str, starts: str | None, until: str | None, locations: Sequence[str]
) -> StockTake:
    actor.require(Role.CONTROLLER, "start a stock-take")
    with ledger.entering() as connection:
        starts_ns, ends_ns = _period(clock := site_clock(connection), starts, until)
        starts_ns = starts_ns or clock.past_moment(None)
        return stock_takes.start(connection, name, actor.name, starts_ns, ends_ns, locations)


def change(
    ledger: Ledger,
    actor: Actor,
    name: str,
    starts: str | None = None,
    until: str | None = None,
    locations: Sequence[str] | None = None,
    revision: int | None = None,
) -> StockTake:
    """What is None stays, and no locations at all is the whole site. `revision` is what the person saw."""
    actor.require(Role.CONTROLLER, "change a stock-take")
    with ledger.entering() as connection:
        found = stock_takes.find_open(connection, name, revision)
        starts_ns, ends_ns = _period(site_clock(connection), starts, until)
        return stock_takes.change(connection, found, actor.name, starts_ns, ends_ns, locations)


def cancel(ledger: Ledger, actor: Actor, name: str, revision: int | None = None) -> StockTake:
    actor.require(Role.CONTROLLER, "cancel a stock-take")
    with ledger.entering() as connection:
        found = stock_takes.find_open(connection, name, revision)
        count_lists.close_all(connection, found)
        return stock_takes.cancel(connection, found, actor.name)


def every(ledger: Ledger) -> list[StockTake]:
    with ledger.reading() as connection:
        return stock_takes.every_stock_take(connection)


def find(ledger: Ledger, name: str | None) -> StockTake:
    with ledger.reading() as connection:
        return stock_takes.find(connection, name)


def report(ledger: Ledger, name: str | None) -> Report:
    """By default, of the stock-take that is running, or else of the last 24 hours."""
    with ledger.reading() as connection:
        found = stock_takes.find(connection, name)
        lines, late = lines_of(connection, found), signing.arrived_after_signing(connection, found)
        struck_out_at = decisions.struck_out_at(connection, found)
        return Report(found, lines, late, left_out_of(connection, found, lines), struck_out_at)


def lines_at(ledger: Ledger, stock_take: StockTake, location: str) -> list[Line]:
    with ledger.reading() as connection:
        return lines_of(connection, stock_take, [location])


def coverage_by_zone(ledger: Ledger, lines: Sequence[Line]) -> dict[str, Coverage]:
    with ledger.reading() as connection:
        listed = location_list.listed(connection)
    by_zone = defaultdict(list)
    for line in (line for line in lines if line.location):
        by_zone[zone_of(line.location, listed)].append(line)
    return {zone: Coverage.of(by_zone[zone]) for zone in in_name_order(by_zone)}


def export(ledger: Ledger, name: str | None, ending: str) -> tuple[StockTake, bytes]:
    with ledger.reading() as connection:
        found = stock_takes.find(connection, name)
        return found, signing.export(connection, found, ending)


def sign(ledger: Ledger, actor: Actor, name: str, fingerprint: str | None = None) -> list[Line]:
    actor.require(Role.CONTROLLER, "sign a stock-take")
    return signing.sign(ledger, name, actor.name, fingerprint)


def _period(clock: SiteClock, starts: str | None, until: str | None) -> tuple[int | None, int | None]:
    return clock.moment(starts) if starts else None, clock.moment(until, end_of_day=True) if until else None
