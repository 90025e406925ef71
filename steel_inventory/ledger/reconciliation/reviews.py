"""Which records wait for a person: those that keep a line from being final, by `comparison`'s own rules."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import ColumnElement, Connection, exists, func, select, tuple_

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.comparison import compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.looks import FOR_EVER_NS, looks_within
from steel_inventory.ledger.reconciliation.stock_takes import ABANDONED_AFTER_NS, StockTake, not_cancelled
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.schema import record_tables

_BY_A_RIG_AND_SURE = (Status.COUNTED, Status.ESTIMATED, Status.EMPTY, Status.IDENTIFIED)
Period = tuple[int, int]


def open_cases(connection: Connection, apart_from: StockTake | None = None) -> list[Case]:
    """The largest difference from the book first. `apart_from` leaves out the looks of that stock-take."""
    expected, catalogue, now = Expected(connection), Catalogue.of(connection), time.time_ns()
    stock_takes = not_cancelled(connection)
    is_whole_site = apart_from and not apart_from.locations
    elsewhen = [~_within(apart_from.starts_ns, apart_from.ends_ns)] if apart_from and is_whole_site else []
    candidates = _candidates(connection, 0, FOR_EVER_NS, elsewhen)
    # A stock-take that has ended, unsigned, still needs its own last looks settled.
    for ended in (each for each in stock_takes if _awaits_signing(each, now) and each.ends_ns <= now):
        candidates += _candidates(connection, ended.starts_ns, ended.ends_ns, elsewhen)
    candidates = [look for look in candidates if not (apart_from and _has(apart_from, look))]

    cases = list(_still_open(connection, candidates, stock_takes, expected, catalogue))
    book = expected.whole_book(now)
    waiting = passages.waiting(connection, catalogue, book.as_of_ns if book else 0, now)
    cases += [case_of(passage, expected, catalogue) for passage in waiting]
    return sorted(cases, key=lambda case: (-case.at_stake, case.entry.location, case.entry.order))


def cases_among(connection: Connection, looks: Iterable[Entry]) -> list[Case]:
    """Those of these records that still wait, with what keeps them open."""
    at_locations = [look for look in looks if look.location and look.kind in RIG_LOOKS]
    stock_takes, expected = not_cancelled(connection), Expected(connection)
    return list(_still_open(connection, at_locations, stock_takes, expected, Catalogue.of(connection)))


def _awaits_signing(stock_take: StockTake, now: int) -> bool:
    return not stock_take.signed_ns and stock_take.ends_ns > now - ABANDONED_AFTER_NS


def _has(stock_take: StockTake, look: Entry) -> bool:
    return stock_take.spans(look.stamp_ns) and stock_take.covers(look.location)


def _period_of(look: Entry, stock_takes: Sequence[StockTake], now: int) -> Period:
    """A look is weighed as its stock-take would or, outside any, with the day before it and all since."""
    its_own = [each for each in stock_takes if _has(each, look)]
    for each in its_own:
        if _awaits_signing(each, now):
            return each.starts_ns, each.ends_ns
    return its_own[0].starts_ns if its_own else (look.stamp_ns // DAY_NS - 1) * DAY_NS, FOR_EVER_NS


def _within(starts_ns: int, ends_ns: int) -> ColumnElement[bool]:
    return COLUMNS.stamp_ns.between(starts_ns, ends_ns - 1)


def _candidates(
    connection: Connection, starts_ns: int, ends_ns: int, conditions: Sequence[ColumnElement[bool]]
) -> list[Entry]:
    """This only spares reading all history: a look with a later count of its whole location is history."""
    later = record_tables.entries.alias().c
    is_history = exists().where(
        later.location == COLUMNS.location,
        later.stamp_ns > COLUMNS.stamp_ns,
        later.stamp_ns < ends_ns,
        later.counts_whole_location,
    )
    within = COLUMNS.kind.in_(RIG_LOOKS), _within(starts_ns, ends_ns), COLUMNS.location != "", *conditions
    doubts = entries.find(connection, COLUMNS.status.in_(DOUBTS), *within, ~is_history)

    newest = select(later.location, func.max(later.stamp_ns)).where(
        later.kind.in_(RIG_LOOKS),
        later.status.in_(_BY_A_RIG_AND_SURE),
        later.stamp_ns.between(starts_ns, ends_ns - 1),
    )
    newest = newest.group_by(later.location, later.counts_whole_location)
    is_newest = tuple_(COLUMNS.location, COLUMNS.stamp_ns).in_(newest)
    latest = entries.find(connection, is_newest, *conditions)
    return doubts + [look for look in latest if look.location and look.status in _BY_A_RIG_AND_SURE]


def _still_open(
    connection: Connection,
    candidates: Iterable[Entry],
    stock_takes: Sequence[StockTake],
    expected: Expected,
    catalogue: Catalogue,
) -> Iterator[Case]:
    by_period: dict[Period, dict[str, Entry]] = defaultdict(dict)
    now = time.time_ns()
    for look in candidates:
        by_period[_period_of(look, stock_takes, now)][look.id] = look
    for period, wanted in by_period.items():
        looks = looks_within(connection, *period, {look.location for look in wanted.values()})
        expected.prepare((look.location, look.stamp_ns) for each in looks.values() for look in each)
        for location, there in looks.items():
            unsettled = compare(location, there, expected, catalogue, there[-1].stamp_ns).unsettled()
            yield from (
                case_of(look, expected, catalogue, why) for look, why in unsettled if look.id in wanted
            )
