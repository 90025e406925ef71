"""What waits for a person: the rigs' open cases, and a stock-take's whole queue."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger.reconciliation import manual_entries, reviews, stock_takes
from steel_inventory.ledger.reconciliation.cases import Case
from steel_inventory.ledger.reconciliation.queue import Task, tasks_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries, pictures
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.work.other_looks import other_looks
from steel_inventory.services.records import as_suggested

_BULK_NOTE = "confirmed with others, as agreeing with the book"


@dataclass(frozen=True)
class Queue:
    stock_take: StockTake
    tasks: list[Task]
    left_to_rigs: int  # open locations that are not yet a person's job


def open_cases(ledger: Ledger) -> list[Case]:
    with ledger.reading() as connection:
        return reviews.open_cases(connection)


def queue_of(ledger: Ledger, take: str | None) -> Queue:
    """By default, of the stock-take that is running. With none, it has only the rigs' open cases."""
    with ledger.reading() as connection:
        found = stock_takes.find(connection, take)
        tasks = tasks_of(connection, found)
    for_people = [task for task in tasks if not task.is_left_to_rigs]
    return Queue(found, for_people, len(tasks) - len(for_people))


def looks_beside(ledger: Ledger, entry: Entry) -> list[tuple[Entry, bool]]:
    """The rigs' other looks at its location, and whether each still has pictures."""
    with ledger.reading() as connection:
        looks = other_looks(connection, [entry])
        pictured = pictures.records_with_any(connection, [look.id for look in looks])
    return [(look, look.id in pictured) for look in looks]


def with_pictures(ledger: Ledger, cases: Sequence[Case]) -> set[str]:
    with ledger.reading() as connection:
        return pictures.records_with_any(connection, [case.entry.id for case in cases])


def confirm_agreeing(ledger: Ledger, actor: Actor, record_ids: Collection[str]) -> list[Entry]:
    """Of these records, confirm those that still wait and agree with the book."""
    actor.require(Role.CONTROLLER, "settle the rigs' records")
    with ledger.entering() as connection:
        confirmed = []
        for case in reviews.cases_among(connection, entries.with_ids(connection, set(record_ids))):
            if case.agrees_with_the_book:
                agreed = manual_entries.Correction(as_suggested(case), note=_BULK_NOTE)
                confirmed += manual_entries.correct(connection, case.entry.id, 0, actor.name, agreed)
        return confirmed
