"""The cases that wait for a person."""

import time
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, exists, func, select, tuple_

from steel_inventory.domain.classification import is_mixed
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import passages
from steel_inventory.ledger.reconciliation.comparison import compare
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.stock_takes import Take, every_take
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.ledger.storage.entries import COLUMNS, COUNTS, DOUBTS, LOOKS, Entry

_SURE = (*COUNTS, "identified")
_BY_RIGS = ("sweep", "manual")
_OVERDUE_NS = 60 * DAY_NS  # after which an unsigned stock-take counts as abandoned
_LOCATIONS_A_QUERY = 200


@dataclass(frozen=True)
class Case:
    entry: Entry
    code: str | None  # with `quantity`, the machine's suggestion
    quantity: int | None
    booked: dict[str, int]
    reasons: tuple[str, ...]
    assumed: bool = False

    @property
    def agrees_with_the_book(self) -> bool:
        if (
            self.entry.kind == "passage"
            or self.entry.status == "manual_check"
            or any(map(is_mixed, self.reasons))
        ):
            return False
        return self.quantity is not None and self.booked == (
            {self.code: self.quantity} if self.quantity else {}
        )

    @property
    def at_stake(self) -> int:
        """The difference from the book in pieces or, without a number, all that is booked."""
        if self.quantity is None:
            return sum(map(abs, self.booked.values()))
        if self.code in self.booked:
            return abs(self.quantity - self.booked[self.code or ""])
        return max(self.quantity, sum(map(abs, self.booked.values())))


def case_of(entry: Entry, expected: Expected, catalogue: Catalogue) -> Case:
    if entry.kind == "passage":
        passed = passages.what_passed(entry, catalogue)
        asks = [passed.question] if passed.question and entry.item else []
        return Case(entry, passed.code, passed.quantity, {}, (*entry.reasons, *asks))
    booked = expected.at(entry.location, entry.at_ns) if entry.location else {}
    naming, reasons = catalogue.name(entry, booked), list(entry.reasons)
    quantity = 0 if entry.item == "empty" and not entry.is_by_a_person else entry.quantity
    if naming.question:
        reasons.append(naming.question)
    elif entry.status in ("counted", "empty", "identified"):
        if naming.code and naming.code not in booked:
            reasons.append(f"{naming.code} is not booked here")
        elif quantity is not None and quantity != (
            booked.get(naming.code) if naming.code else sum(booked.values())
        ):
            reasons.append("the count differs from the book")
    return Case(entry, naming.code, quantity, booked, tuple(reasons), naming.assumed)


def open_cases(connection: Connection) -> list[Case]:
    """The largest difference from the book first."""
    expected, catalogue, now = Expected(connection), Catalogue.of(connection), time.time_ns()
    takes = every_take(connection)
    latest = _latest_sure_looks(connection)
    expected.prepare((look.location, look.at_ns) for look in latest)
    candidates = [look for look in latest if _differs(look, expected, catalogue)] + _doubts(connection)
    # A stock-take that has ended, unsigned, still needs its own last counts settled.
    for take in (take for take in takes if not take.signed_ns and now - _OVERDUE_NS < take.ends_ns <= now):
        within = _latest_sure_looks(connection, take.starts_ns, take.ends_ns)
        expected.prepare((look.location, look.at_ns) for look in within)
        candidates += [look for look in within if _differs(look, expected, catalogue)]

    waiting = _still_open(
        connection, list({look.id: look for look in candidates}.values()), takes, expected, catalogue
    )
    book = expected.whole_book(now)
    waiting += passages.waiting(connection, catalogue, book.as_of_ns if book else 0, now)
    cases = [case_of(entry, expected, catalogue) for entry in waiting]
    return sorted(cases, key=lambda case: (-case.at_stake, case.entry.location, case.entry.at_ns))


def _differs(look: Entry, expected: Expected, catalogue: Catalogue) -> bool:
    return len(case_of(look, expected, catalogue).reasons) > len(look.reasons)


def _latest_sure_looks(connection: Connection, since_ns: int = 0, until_ns: int = 2**62) -> list[Entry]:
    """For each location, a rig's latest count and its latest sight without one."""
    other = schema.entries.alias().c
    newest = select(other.location, func.max(other.at_ns)).where(
        other.kind.in_(_BY_RIGS), other.status.in_(_SURE), other.at_ns.between(since_ns, until_ns - 1)
    )
    is_latest = tuple_(COLUMNS.location, COLUMNS.at_ns).in_(
        newest.group_by(other.location, other.status == "identified")
    )
    latest = entries.find(connection, is_latest)
    return [look for look in latest if look.location and look.status in _SURE and not look.is_by_a_person]


def _doubts(connection: Connection) -> list[Entry]:
    """Those with no later count of their whole location."""
    later = schema.entries.alias().c
    answered = exists().where(
        later.location == COLUMNS.location,
        later.at_ns > COLUMNS.at_ns,
        later.kind.in_(_BY_RIGS),
        later.status.in_(COUNTS) | ((later.status == "identified") & (COLUMNS.status == "manual_check")),
    )
    return entries.find(
        connection, COLUMNS.status.in_(DOUBTS), COLUMNS.kind.in_(_BY_RIGS), COLUMNS.location != "", ~answered
    )


def _still_open(
    connection: Connection,
    candidates: list[Entry],
    takes: list[Take],
    expected: Expected,
    catalogue: Catalogue,
) -> list[Entry]:
    """Each is weighed as its stock-take would or, outside any, with the day before it and all since."""

    def period(look: Entry) -> tuple[int, int]:
        for take in takes:
            if take.starts_ns <= look.at_ns < take.ends_ns:
                is_overdue = not take.signed_ns and take.ends_ns > time.time_ns() - _OVERDUE_NS
                return take.starts_ns, take.ends_ns if is_overdue else 2**62
        return look.at_ns - DAY_NS, 2**62

    looks: dict[str, dict[str, Entry]] = defaultdict(dict)
    candidates = sorted(candidates, key=lambda look: look.at_ns)
    for start in range(0, len(candidates), _LOCATIONS_A_QUERY):
        some = candidates[start : start + _LOCATIONS_A_QUERY]
        since = COLUMNS.at_ns >= min(period(look)[0] for look in some)
        for look in entries.find(connection, COLUMNS.location.in_({look.location for look in some}), since):
            if look.kind in LOOKS and look.status not in ("void", "draft"):
                looks[look.location][look.id] = look
    expected.prepare((look.location, look.at_ns) for each in looks.values() for look in each.values())

    def is_open(look: Entry) -> bool:
        since_ns, until_ns = period(look)
        # Each doubt is its own case, so a later one must not hide it.
        around = [each for each in looks[look.location].values() if since_ns <= each.at_ns < until_ns]
        around = [each for each in around if each.status not in DOUBTS or each.id == look.id]
        if look.status in DOUBTS and max(each.at_ns for each in around) == look.at_ns:
            return True
        lines = compare(
            look.location, sorted(around, key=lambda each: each.at_ns), expected, catalogue, look.at_ns
        )
        return any(line.record == look.id and not line.final for line in lines)

    return [look for look in candidates if is_open(look)]
