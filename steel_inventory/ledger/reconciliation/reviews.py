"""Which records wait for a person: those that keep a line from being final, by `comparison`'s own rules."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from steel_inventory.domain.inspection import RIG_LOOKS
from steel_inventory.domain.status import DOUBTS, Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.comparison import compare
from steel_inventory.ledger.reconciliation.counts import has_proven_its_place
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.looks import FOR_EVER_NS, looks_within
from steel_inventory.ledger.reconciliation.places import locations_with_records
from steel_inventory.ledger.reconciliation.stock_takes import StockTake, not_cancelled
from steel_inventory.ledger.storage import entries, memory
from steel_inventory.ledger.storage.among import each_of
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.memory import Only
from steel_inventory.ledger.storage.schema import record_tables

_BY_A_RIG_AND_SURE = (Status.COUNTED, Status.ESTIMATED, Status.EMPTY, Status.IDENTIFIED)
_FEW_LOCATIONS = 200  # for which it does not pay to work out and remember the whole site's cases
Period = tuple[int, int]


def open_cases(connection: Connection, except_at: Collection[str] = ()) -> list[Case]:
    """The largest difference from the book first. `except_at` are locations to leave out."""
    expected, catalogue, now = Expected(connection), Catalogue.of(connection), time.time_ns()
    stock_takes = not_cancelled(connection)
    # A stock-take that has ended, unsigned, still needs its own last looks settled.
    ended = (each for each in stock_takes if each.awaits_signing(now) and each.ends_ns <= now)
    periods = [(0, FOR_EVER_NS), *((each.starts_ns, each.ends_ns) for each in ended)]

    def cases_at(only: Only) -> dict[str, list[Case]]:
        places = locations_with_records(connection) if only is None else only
        candidates = (look for period in periods for look in _candidates(connection, *period, places))
        cases = _still_open(connection, candidates, stock_takes, expected, catalogue, now)
        by_location = defaultdict(list)
        for case in {case.entry.id: case for case in cases}.values():
            by_location[case.entry.location].append(case)
        return dict(by_location)

    others = locations_with_records(connection).difference(except_at) if except_at else None
    if others is not None and len(others) <= _FEW_LOCATIONS:
        by_location: Mapping[str, list[Case]] = cases_at(others) if others else {}
    else:
        awaiting = [each.awaits_signing(now) for each in stock_takes]
        given = stock_takes, awaiting, periods, expected.basis(), catalogue.imported_ns
        by_location = memory.per_location(connection, "open cases", cases_at, given=given)
    cases = [case for place, each in by_location.items() if place not in except_at for case in each]
    book = expected.whole_book(now)
    waiting = passages.waiting(connection, catalogue, book.as_of_ns if book else 0, now)
    cases += [case_of(passage, expected, catalogue) for passage in waiting]
    return sorted(cases, key=lambda case: (-case.at_stake, case.entry.location, case.entry.order))


def cases_among(connection: Connection, looks: Iterable[Entry]) -> list[Case]:
    """Those of these records that still wait, with what keeps them open."""
    by_rigs = {look.id: look for look in looks if look.location and look.kind in RIG_LOOKS}
    stock_takes, expected, catalogue = (
        not_cancelled(connection),
        Expected(connection),
        Catalogue.of(connection),
    )
    cases = _still_open(connection, by_rigs.values(), stock_takes, expected, catalogue, time.time_ns())
    return list({case.entry.id: case for case in cases if case.entry.id in by_rigs}.values())


def _has(stock_take: StockTake, look: Entry) -> bool:
    return stock_take.spans(look.stamp_ns) and stock_take.covers(look.location)


def _period_of(look: Entry, stock_takes: Sequence[StockTake], now: int) -> Period:
    """A look is weighed as its stock-take would or, outside any, with the day before it and all since."""
    its_own = [each for each in stock_takes if _has(each, look)]
    for each in its_own:
        if each.awaits_signing(now):
            return each.starts_ns, each.ends_ns
    return its_own[0].starts_ns if its_own else (look.stamp_ns // DAY_NS - 1) * DAY_NS, FOR_EVER_NS


def _candidates(connection: Connection, starts_ns: int, ends_ns: int, places: Collection[str]) -> list[Entry]:
    """The looks that may still wait. This spares weighing all history.

    A doubt is history once its whole location has been counted. A sure look is when there is a newer one
    with its status, or when rigs have since counted every piece there twice.
    """
    recent = connection.execute(_since_two_full_counts(starts_ns, ends_ns, places)).all()
    last_count_ns = {look.location: look.stamp_ns for look in recent if look.counts_whole_location}
    by_rigs = [look for look in recent if look.kind in RIG_LOOKS]
    newest_ns = {(look.location, look.status): look.stamp_ns for look in by_rigs}

    def may_wait(look: Row[Any]) -> bool:
        if look.status in DOUBTS:
            return bool(look.stamp_ns >= last_count_ns.get(look.location, starts_ns))
        return look.status in _BY_A_RIG_AND_SURE and look.stamp_ns == newest_ns[look.location, look.status]

    return entries.with_ids(connection, [look.id for look in by_rigs if may_wait(look)])


def _since_two_full_counts(starts_ns: int, ends_ns: int, places: Collection[str]) -> Select[Any]:
    """Oldest first."""
    place, counted = each_of(places).c.value, record_tables.entries.alias().c
    last_but_one = (
        select(counted.stamp_ns)
        .where(counted.location == place, counted.stamp_ns.between(starts_ns, ends_ns - 1))
        .where(counted.counts_whole_location, counted.status.in_((Status.COUNTED, Status.EMPTY)))
        .order_by(counted.stamp_ns.desc())
        .offset(1)
        .limit(1)
    )
    since_ns = func.coalesce(last_but_one.scalar_subquery(), starts_ns).label("since_ns")
    spans = select(place, since_ns).cte().prefix_with("MATERIALIZED")
    within = (COLUMNS.location == spans.c.value) & COLUMNS.stamp_ns.between(spans.c.since_ns, ends_ns - 1)
    wanted = (
        COLUMNS[name] for name in ("id", "location", "stamp_ns", "kind", "status", "counts_whole_location")
    )
    return select(*wanted).join_from(spans, record_tables.entries, within).order_by(COLUMNS.stamp_ns)


def _still_open(
    connection: Connection,
    candidates: Iterable[Entry],
    stock_takes: Sequence[StockTake],
    expected: Expected,
    catalogue: Catalogue,
    now: int,
) -> Iterator[Case]:
    by_period: dict[Period, dict[str, Entry]] = defaultdict(dict)
    for look in candidates:
        by_period[_period_of(look, stock_takes, now)][look.id] = look
    for period, wanted in by_period.items():
        looks = looks_within(connection, *period, {look.location for look in wanted.values()})
        expected.prepare((look.location, look.stamp_ns) for each in looks.values() for look in each)
        for location, there in looks.items():
            unsettled = compare(location, there, expected, catalogue, there[-1].stamp_ns).unsettled()
            # A look that read no label hides from `_candidates` the proven ones that it did not settle.
            may_hide = any(look.id in wanted and not has_proven_its_place(look) for look in there)
            for look, why in unsettled:
                if look.id in wanted or (may_hide and has_proven_its_place(look)):
                    yield case_of(look, expected, catalogue, why)
