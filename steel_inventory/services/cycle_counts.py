"""Cycle counts: small stock-takes that start by a schedule, or on request."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import DAY_NS, name_of
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.time_zone import site_clock
from steel_inventory.ledger.work import cycle_choice, cycle_schedule
from steel_inventory.ledger.work.cycle_choice import Pick
from steel_inventory.ledger.work.cycle_schedule import Schedule
from steel_inventory.ledger.work.turns import Turn

_PLAN = "plan cycle counts"


def schedule(ledger: Ledger) -> Schedule | None:
    with ledger.reading() as connection:
        return cycle_schedule.stored(connection)


def set_schedule(
    ledger: Ledger, actor: Actor, locations: int | None, every_days: int | None, first: str | None = None
) -> Schedule:
    """What is None stays as it is. A new schedule is daily, and due now."""
    actor.require(Role.CONTROLLER, _PLAN)
    with ledger.entering() as connection:
        before = cycle_schedule.stored(connection)
        if before is None and locations is None:
            raise InputError("give the number of locations that each cycle count covers")
        next_ns = site_clock(connection).moment(first) if first else None
        given: dict[str, Any] = {"locations": locations, "every_days": every_days, "next_ns": next_ns}
        new = replace(
            before or Schedule(1, 1, Turn.on(connection).now_ns, ""),
            **{name: value for name, value in given.items() if value is not None},
            author=name_of("author", actor.name),
        )
        cycle_schedule.store(connection, new)
    return new


def remove_schedule(ledger: Ledger, actor: Actor) -> None:
    actor.require(Role.CONTROLLER, _PLAN)
    with ledger.entering() as connection:
        cycle_schedule.store(connection, None)


def preview(ledger: Ledger, locations: int | None = None) -> list[Pick]:
    """What a cycle count would cover now. By default it has as many locations as the schedule says."""
    with ledger.reading() as connection:
        if locations is None:
            if (planned := cycle_schedule.stored(connection)) is None:
                raise InputError("there is no schedule of cycle counts, so give the number of locations")
            locations = planned.locations
        cycle_schedule.check_size(locations)
        return cycle_choice.picks(connection, locations, Turn.on(connection).now_ns)


def start(ledger: Ledger, actor: Actor, picks: Sequence[Pick]) -> StockTake:
    """One beside the schedule. It runs for as long as a scheduled one, or else for a day."""
    actor.require(Role.CONTROLLER, _PLAN)
    if not picks:
        raise InputError("there is no location to count; import a book or a list of locations")
    with ledger.entering() as connection:
        turn, planned = Turn.on(connection), cycle_schedule.stored(connection)
        return _start(turn, picks, actor.name, turn.now_ns + (planned.every_days if planned else 1) * DAY_NS)


def start_if_due(ledger: Ledger) -> StockTake | None:
    """Rigs call this as they ask for work, so the schedule needs no program of its own."""
    with ledger.reading() as connection:
        planned = cycle_schedule.stored(connection)
        if planned is None or not _is_due(Turn.on(connection), planned):
            return None
    picks = preview(ledger, planned.locations)
    with ledger.entering() as connection:
        if not picks or cycle_schedule.stored(connection) != planned:  # another rig was quicker
            return None
        turn = Turn.on(connection)
        next_ns = planned.due_after(turn.now_ns)
        cycle_schedule.store(connection, replace(planned, next_ns=next_ns))
        return _start(turn, picks, planned.author, next_ns)


def _is_due(turn: Turn, planned: Schedule) -> bool:
    """A stock-take of the whole site sees every location anyway."""
    if turn.now_ns < planned.next_ns:
        return False
    every = stock_takes.every_stock_take(turn.connection)
    return not any(each.is_open and each.spans(turn.now_ns) and not each.locations for each in every)


def _start(turn: Turn, picks: Sequence[Pick], author: str, ends_ns: int) -> StockTake:
    taken = {each.name for each in stock_takes.every_stock_take(turn.connection)}
    first = f"Cycle {site_clock(turn.connection).shown(turn.now_ns)[:10]}"
    names = itertools.chain([first], (f"{first} ({number})" for number in itertools.count(2)))
    name = next(name for name in names if name not in taken)
    return stock_takes.start(
        turn.connection, name, author, turn.now_ns, ends_ns, [pick.location for pick in picks]
    )
