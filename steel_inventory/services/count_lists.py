"""Handing out blind count lists, and following them."""

from sqlalchemy import Connection

from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.reconciliation import count_lists, stock_takes
from steel_inventory.ledger.reconciliation.count_lists import COLUMNS, CountList, Walk
from steel_inventory.ledger.reconciliation.queue import Filter, tasks_of
from steel_inventory.ledger.storage.database import Ledger


def hand_out(ledger: Ledger, actor: Actor, take: str, counter: str, most: int, wanted: Filter) -> CountList:
    """Locations that the queue shows under this filter. `counter` needs no account to get a paper list."""
    actor.require(Role.CONTROLLER, "hand out a count list")
    with ledger.reading() as connection:
        shown = filter(wanted.shows, tasks_of(connection, stock_takes.find_open(connection, take)))
        locations = [task.location for task in shown if task.location and not task.is_outside]
    with ledger.entering() as connection:
        found = stock_takes.find_open(connection, take)
        alike = [name for name in _counters(connection) if name.casefold() == tidy(counter).casefold()]
        counter = alike[0] if len(alike) == 1 else counter
        return count_lists.hand_out(connection, found, locations, counter, actor.name, most)


def take_back(ledger: Ledger, actor: Actor, number: int) -> None:
    """What was counted stays. The other locations can be handed out again."""
    actor.require(Role.CONTROLLER, "take a count list back")
    with ledger.entering() as connection:
        count_lists.close(connection, count_lists.one(connection, number).count_list.number)


def walk(ledger: Ledger, number: int) -> Walk:
    with ledger.reading() as connection:
        return count_lists.one(connection, number)


def unfinished(ledger: Ledger, counter: str | None = None) -> list[Walk]:
    """Everyone's, or one person's."""
    with ledger.reading() as connection:
        theirs = [] if counter is None else [COLUMNS.counter == counter]
        return [each for each in count_lists.open_walks(connection, *theirs) if each.to_do]


def possible_counters(ledger: Ledger) -> list[str]:
    with ledger.reading() as connection:
        return _counters(connection)


def must_count_blind(ledger: Ledger, actor: Actor) -> bool:
    """While a counter has a list to finish, the book and the rigs' numbers are closed to them."""
    return actor.role is Role.COUNTER and bool(unfinished(ledger, actor.name))


def _counters(connection: Connection) -> list[str]:
    return [each.name for each in users.everyone(connection) if each.has(Role.COUNTER)]
