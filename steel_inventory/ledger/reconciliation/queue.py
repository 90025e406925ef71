"""One queue of everything that keeps a line from being final."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.reasons.base import Reason, distinct, has
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.status import Status, Word
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.reconciliation import count_lists, reviews
from steel_inventory.ledger.reconciliation.cases import Case, case_of
from steel_inventory.ledger.reconciliation.comparison import Comparison
from steel_inventory.ledger.reconciliation.count_lists import CountList
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.places import name_order, zone_of
from steel_inventory.ledger.reconciliation.results import Result
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.work.hand_over import HandOver


class Need(Word):
    """Why a person is needed, in the few groups that the queue is filtered by."""

    DOUBT = "doubt"
    DIFFERENCE = "difference"  # that needs a second look
    DISPUTE = "dispute"  # a rig differs from a person's count
    NOT_COUNTED = "not_counted"
    NOT_SEEN = "not_seen"
    PASSAGE = "passage"


@dataclass(frozen=True)
class Task:
    """One location, or one passage."""

    location: str
    zone: str
    need: Need
    at_stake: int  # pieces: the difference from the book or, without a number, all that is booked
    case: Case | None  # the rig's record to settle; without one, someone must count
    lines: Sequence[Line] = ()  # those that are not final
    count_list: CountList | None = None
    is_outside: bool = False  # of the stock-take, none of whose lines it keeps open
    is_left_to_rigs: bool = False  # for now: one is there, or will look again
    why_not_by_rigs: Reason | None = None

    @property
    def key(self) -> str:
        return self.location or (self.case.entry.id if self.case else "")

    @property
    def reasons(self) -> tuple[Reason, ...]:
        its_own = self.case.entry.id if self.case else None
        of_other_lines = [reason for line in self.lines if line.record != its_own for reason in line.reasons]
        of_the_visits = filter(None, [self.why_not_by_rigs])
        return distinct([*(self.case.reasons if self.case else ()), *of_other_lines, *of_the_visits])

    @property
    def agrees_with_the_book(self) -> bool:
        return self.case is not None and self.case.agrees_with_the_book

    @property
    def position(self) -> "Position":
        return Position(self.is_outside, self.at_stake, self.key)


@dataclass(frozen=True)
class Position:
    """A place in the queue, which still says what comes next when its own task has gone."""

    is_outside: bool
    at_stake: int
    key: str

    @property
    def order(self) -> tuple[bool, int, tuple[list[str | int], str]]:
        return self.is_outside, -self.at_stake, name_order(self.key)


@dataclass(frozen=True)
class Filter:
    zone: str | None = None
    need: Need | None = None
    at_least: int = 0  # pieces at stake
    only_agreeing: bool = False

    def shows(self, task: Task) -> bool:
        return (
            not task.is_left_to_rigs
            and self.zone in (None, task.zone)
            and self.need in (None, task.need)
            and task.at_stake >= self.at_least
            and (task.agrees_with_the_book or not self.only_agreeing)
        )


def tasks_of(connection: Connection, stock_take: StockTake) -> list[Task]:
    """The largest first. Cases that the stock-take has no line for follow, so none waits unseen."""
    listed, tasks = location_list.listed(connection), list[Task]()
    result = Result(connection, stock_take) if stock_take.is_open else None
    handed_to = count_lists.handed_to(connection, result)

    def task(location: str, case: Case | None, lines: Sequence[Line] = (), is_outside: bool = False) -> Task:
        zone, need, at_stake = zone_of(location, listed), _need(case, lines), _at_stake(case, lines)
        return Task(location, zone, need, at_stake, case, lines, handed_to.get(location), is_outside)

    if result:
        hand_over = HandOver(connection, result, listed)
        tasks += [_with_rigs_part(task(*each), hand_over) for each in _keeping_lines_open(result)]
    keys = {each.key for each in tasks}
    for case in reviews.open_cases(connection, except_at=result.by_location if result else ()):
        if (key := case.entry.location or case.entry.id) not in keys:
            keys.add(key)
            tasks.append(task(case.entry.location, case, is_outside=result is not None))
    return sorted(tasks, key=lambda each: each.position.order)


def task_after(tasks: Sequence[Task], position: Position | None) -> Task | None:
    """It comes round to those that were skipped, and passes over places that someone was sent to."""
    free = [task for task in tasks if task.count_list is None]
    onward = [task for task in free if position and task.position.order > position.order]
    return next(iter(onward or free), None)


def _with_rigs_part(task: Task, hand_over: HandOver) -> Task:
    if not hand_over.knows(task.location):
        return task
    is_left_to_rigs = task.count_list is None and hand_over.is_left_to_rigs(task.location)
    return replace(
        task, is_left_to_rigs=is_left_to_rigs, why_not_by_rigs=hand_over.why_to_people(task.location)
    )


def _keeping_lines_open(result: Result) -> Iterator[tuple[str, Case | None, list[Line]]]:
    not_final = {place: each for place, each in result.by_location.items() if not each.is_final}
    result.expected.prepare(
        (place, look.stamp_ns) for place, each in not_final.items() for look in each.looks
    )
    for location, comparison in not_final.items():
        yield location, _latest_case(comparison, result), [a for a in comparison.lines if not a.final]
    for passage in result.waiting_passages:
        yield "", case_of(passage, result.expected, result.catalogue), []


def _latest_case(comparison: Comparison, result: Result) -> Case | None:
    named = {line.record for line in comparison.lines if not line.final}
    for look, why_open in reversed(comparison.unsettled()):
        if look.id in named:
            return case_of(look, result.expected, result.catalogue, why_open)
    return None


def _need(case: Case | None, lines: Sequence[Line]) -> Need:
    if case is None:
        return Need.NOT_SEEN if all(a.finding is Finding.NOT_SEEN for a in lines) else Need.NOT_COUNTED
    if case.entry.kind is Kind.PASSAGE:
        return Need.PASSAGE
    if case.entry.status is Status.MANUAL_CHECK:
        return Need.NOT_SEEN
    if case.disputes_a_person:
        return Need.DISPUTE
    if case.entry.is_in_doubt or case.has_a_question:
        return Need.DOUBT
    if has(case.reasons, LineReason.NOT_COUNTED, LineReason.ESTIMATE_TOO_WIDE):
        return Need.NOT_COUNTED
    return Need.DIFFERENCE


def _at_stake(case: Case | None, lines: Sequence[Line]) -> int:
    if case is None:
        return sum(abs(line.expected) for line in lines)
    against_a_person = [abs(line.difference or 0) for line in lines if line.by_a_person]
    return max([case.at_stake, *against_a_person])
