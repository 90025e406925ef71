"""Which records wait for a person: those that keep a line from being final, by `comparison`'s own rules."""

import time
from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, exists, func, select, tuple_

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.comparison import compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.looks import FOR_EVER_NS, looks_within
from steel_inventory.ledger.reconciliation.stock_takes import StockTake, every_stock_take
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.schema import record_tables

_BY_A_RIG_AND_SURE = (Status.COUNTED, Status.ESTIMATED, Status.EMPTY, Status.IDENTIFIED)
_ABANDONED_AFTER_NS = 60 * DAY_NS  # from the end of a stock-take that nobody signed
Period = tuple[int, int]


def open_cases(connection: Connection) -> list[Case]:
    """The largest difference from the book first."""
    expected, catalogue, now = Expected(connection), Catalogue.of(connection), time.time_ns()
    stock_takes = every_stock_take(connection)
    candidates = _candidates(connection, 0, FOR_EVER_NS)
    # A stock-take that has ended, unsigned, still needs its own last looks settled.
    for ended in (each for each in stock_takes if _awaits_signing(each, now) and each.ends_ns <= now):
        candidates += _candidates(connection, ended.starts_ns, ended.ends_ns)

    by_period: dict[Period, dict[str, Entry]] = defaultdict(dict)
    for look in candidates:
        by_period[_period_of(look, stock_takes, now)][look.id] = look
    cases = [
        case_of(look, expected, catalogue, reasons)
        for period, looks in by_period.items()
        for look, reasons in _still_open(connection, looks, period, expected, catalogue)
    ]
    book = expected.whole_book(now)
    waiting = passages.waiting(connection, catalogue, book.as_of_ns if book else 0, now)
    cases += [case_of(passage, expected, catalogue) for passage in waiting]
    return sorted(cases, key=lambda case: (-case.at_stake, case.entry.location, case.entry.order))


def _awaits_signing(stock_take: StockTake, now: int) -> bool:
    return not stock_take.signed_ns and stock_take.ends_ns > now - _ABANDONED_AFTER_NS


def _period_of(look: Entry, stock_takes: list[StockTake], now: int) -> Period:
    """A look is weighed as its stock-take would or, outside any, with the day before it and all since."""
    for each in stock_takes:
        if each.starts_ns <= look.stamp_ns < each.ends_ns:
            return each.starts_ns, each.ends_ns if _awaits_signing(each, now) else FOR_EVER_NS
    return (look.stamp_ns // DAY_NS - 1) * DAY_NS, FOR_EVER_NS


def _candidates(connection: Connection, starts_ns: int, ends_ns: int) -> list[Entry]:
    """This only spares reading all history: a look with a later count of its whole location is history."""
    later = record_tables.entries.alias().c
    is_history = exists().where(
        later.location == COLUMNS.location,
        later.stamp_ns > COLUMNS.stamp_ns,
        later.stamp_ns < ends_ns,
        later.counts_whole_location,
    )
    within = COLUMNS.kind.in_(RIG_LOOKS), COLUMNS.stamp_ns.between(starts_ns, ends_ns - 1)
    doubts = entries.find(
        connection, COLUMNS.status.in_(DOUBTS), *within, COLUMNS.location != "", ~is_history
    )

    newest = select(later.location, func.max(later.stamp_ns)).where(
        later.kind.in_(RIG_LOOKS),
        later.status.in_(_BY_A_RIG_AND_SURE),
        later.stamp_ns.between(starts_ns, ends_ns - 1),
    )
    newest = newest.group_by(later.location, later.counts_whole_location)
    latest = entries.find(connection, tuple_(COLUMNS.location, COLUMNS.stamp_ns).in_(newest))
    return doubts + [look for look in latest if look.location and look.status in _BY_A_RIG_AND_SURE]


def _still_open(
    connection: Connection,
    candidates: dict[str, Entry],
    period: Period,
    expected: Expected,
    catalogue: Catalogue,
) -> Iterator[tuple[Entry, list[Reason]]]:
    """Each with the reasons of the lines that it keeps open."""
    looks = looks_within(connection, *period, {look.location for look in candidates.values()})
    expected.prepare((look.location, look.stamp_ns) for each in looks.values() for look in each)
    for location, there in looks.items():
        comparison = compare(location, there, expected, catalogue, there[-1].stamp_ns)
        reasons: dict[str, list[Reason]] = {doubt.id: [] for doubt in comparison.open_doubts}
        for line in comparison.lines:
            if not line.final and line.record in candidates and not candidates[line.record].is_in_doubt:
                reasons.setdefault(line.record, []).extend(line.reasons)
        yield from ((candidates[record], why) for record, why in reasons.items() if record in candidates)
