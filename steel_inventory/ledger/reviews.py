"""The cases that wait for a person."""

import time
from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, exists, func, select, tuple_

from steel_inventory.ledger import entries, passages, schema
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.comparison import compare
from steel_inventory.ledger.entries import COLUMNS, COUNTS, DOUBTS, LOOKS, Entry
from steel_inventory.ledger.expected import Expected
from steel_inventory.ledger.takes import every_take
from steel_inventory.ledger.values import DAY_NS

_SURE = (*COUNTS, "identified")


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
        if self.entry.kind == "passage" or self.entry.status == "manual_check":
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
    book = expected.whole_book(now)
    waiting = _doubts(connection) + _unconfirmed(connection, expected, catalogue)
    waiting += passages.in_question(connection, catalogue, book.as_of_ns if book else 0, now)
    expected.prepare((entry.location, entry.at_ns) for entry in waiting)
    cases = [case_of(entry, expected, catalogue) for entry in waiting]
    return sorted(cases, key=lambda case: (-case.at_stake, case.entry.location, case.entry.at_ns))


def _doubts(connection: Connection) -> list[Entry]:
    """A later count of the location answers a doubt, and any later sight of it a failed look."""
    later = schema.entries.alias().c
    answered = exists().where(
        later.location == COLUMNS.location,
        later.at_ns > COLUMNS.at_ns,
        later.kind.in_(LOOKS),
        later.status.in_(COUNTS) | ((later.status == "identified") & (COLUMNS.status == "manual_check")),
    )
    at_a_location = (COLUMNS.location != "") & ~answered
    return entries.find(connection, COLUMNS.status.in_(DOUBTS), (COLUMNS.kind == "passage") | at_a_location)


def _unconfirmed(connection: Connection, expected: Expected, catalogue: Catalogue) -> list[Entry]:
    """Each location's latest sure look, if it differs from the book and nothing has confirmed it."""
    other = schema.entries.alias().c
    newest = select(other.location, func.max(other.at_ns)).where(
        other.kind.in_(LOOKS), other.status.in_(_SURE)
    )
    is_latest = tuple_(COLUMNS.location, COLUMNS.at_ns).in_(
        newest.where(other.location != "").group_by(other.location)
    )
    latest = [
        e
        for e in entries.find(connection, is_latest)
        if e.kind in LOOKS and e.status in _SURE and not e.is_by_a_person
    ]
    expected.prepare((look.location, look.at_ns) for look in latest)
    differing = [
        look for look in latest if len(case_of(look, expected, catalogue).reasons) > len(look.reasons)
    ]

    takes, recent = every_take(connection), defaultdict(list)
    since_ns = {
        look.location: max(
            (take.starts_ns for take in takes if take.starts_ns <= look.at_ns < take.ends_ns),
            default=look.at_ns - DAY_NS,
        )
        for look in differing
    }
    places = list(since_ns)
    for start in range(0, len(places), 500):
        some = places[start : start + 500]
        since = COLUMNS.at_ns >= min(since_ns[place] for place in some)
        for look in entries.find(connection, COLUMNS.location.in_(some), since):
            if look.kind in LOOKS and look.status in _SURE and look.at_ns >= since_ns[look.location]:
                recent[look.location].append(look)

    def is_open(look: Entry) -> bool:
        lines = compare(look.location, recent[look.location], expected, catalogue, look.at_ns)
        return any(line.record == look.id and not line.final for line in lines)

    return [look for look in differing if is_open(look)]
