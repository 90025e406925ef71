"""Starting, reading, exporting and signing stock-takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from steel_inventory.domain import values
from steel_inventory.domain.roles import Actor
from steel_inventory.ledger.reconciliation import exports, signing, stock_takes
from steel_inventory.ledger.reconciliation.lines import Coverage, Line
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.database import Ledger


@dataclass(frozen=True)
class Report:
    stock_take: StockTake
    lines: list[Line]
    late: int  # records that came or changed after the signature

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(self.lines)

    @property
    def fingerprint(self) -> str:
        return exports.fingerprint(self.lines)


def start(
    ledger: Ledger, actor: Actor, name: str, starts: str | None, until: str | None, locations: Sequence[str]
) -> StockTake:
    starts_ns = values.moment(starts) if starts else values.past_moment(None)
    ends_ns = values.moment(until, end_of_day=True) if until else None
    with ledger.entering() as connection:
        return stock_takes.start(connection, name, actor.name, starts_ns, ends_ns, locations)


def every(ledger: Ledger) -> list[StockTake]:
    with ledger.reading() as connection:
        return stock_takes.every_stock_take(connection)


def report(ledger: Ledger, name: str | None) -> Report:
    """By default, of the stock-take that is running, or else of the last 24 hours."""
    with ledger.reading() as connection:
        found = stock_takes.find(connection, name)
        lines = stock_takes.lines_of(connection, found)
        return Report(found, lines, signing.arrived_after_signing(connection, found))


def export(ledger: Ledger, name: str | None, ending: str) -> tuple[StockTake, bytes]:
    with ledger.reading() as connection:
        found = stock_takes.find(connection, name)
        return found, signing.export(connection, found, ending)


def sign(ledger: Ledger, actor: Actor, name: str, fingerprint: str | None = None) -> list[Line]:
    with ledger.entering() as connection:
        return signing.sign(connection, name, actor.name, fingerprint)
