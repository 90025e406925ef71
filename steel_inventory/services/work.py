"""The work list, as a rig or a fleet manager uses it. Each call may be repeated if no answer came."""

import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import FARTHEST_M
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import name_of, printable, tidy
from steel_inventory.domain.visits import Offer, PlaceState, Visit, VisitOutcome
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.places import as_known_locations
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.work import handing_out, leases
from steel_inventory.ledger.work.choice import Point, Request
from steel_inventory.ledger.work.handing_out import LeaseLost, ReportedOtherwise
from steel_inventory.ledger.work.settings import WorkSettings
from steel_inventory.ledger.work.turns import Turn, turn_at
from steel_inventory.ledger.work.work_list import TO_VISIT, UNDER_WAY, Place, WorkList, read_ahead
from steel_inventory.services import cycle_counts

__all__ = ["LeaseLost", "Place", "ReportedOtherwise", "WorkSettings"]

_LONGEST_NOTE = 500
_Read = TypeVar("_Read")


@dataclass(frozen=True)
class Progress:
    take: str
    by_state: Mapping[PlaceState, int]  # locations
    without_pose: int  # of those that are still to visit; only a fleet manager or a person finds them
    rigs: Mapping[str, str]  # those at work, and the location that each holds, if any

    @property
    def locations(self) -> int:
        return sum(self.by_state.values())

    @property
    def done(self) -> int:
        """Those at which rigs have no more to do."""
        return self.locations - sum(self.by_state[state] for state in (*TO_VISIT, *UNDER_WAY))


def require_driver(actor: Actor) -> None:
    """Of a program that comes through the API. A rig has the database's own password."""
    actor.require(Role.COUNTER, "take and report visits")


def take_next(
    ledger: Ledger, rig: str, take: str | None = None, at: Point | None = None, drives_by_name: bool = False
) -> Offer:
    """From that stock-take, or from any that is running. `at` is the rig's x and y on the map."""
    if at and not all(abs(each) <= FARTHEST_M for each in at):
        raise InputError(f"a rig cannot stand at {at[0]}, {at[1]}")
    request = Request(name_of("rig's name", rig), at, drives_by_name)
    if not take:
        cycle_counts.start_if_due(ledger)
    while True:
        with _prepared_turn(ledger) as turn:
            offer = handing_out.offer(turn, handing_out.open_stock_takes(turn, take), request)
        if offer != handing_out.AT_ONCE:
            return offer


def renew(ledger: Ledger, visit_id: str) -> Visit:
    """Its lease starts anew, or LeaseLost is raised."""
    with turn_at(ledger) as turn:
        return handing_out.renew(turn, leases.one(turn.connection, visit_id))


def finish(ledger: Ledger, visit_id: str, outcome: VisitOutcome, record_id: str = "", note: str = "") -> None:
    """The record may still be in the rig's outbox."""
    record_id = record_id and _whole_id(record_id)
    note = printable(tidy(note))[:_LONGEST_NOTE]
    with turn_at(ledger) as turn:
        handing_out.report(turn, leases.one(turn.connection, visit_id), outcome, record_id, note)


def release(ledger: Ledger, visit_id: str) -> None:
    """Gives the visit back untried. Its rig is no longer waited for, until it asks again."""
    with turn_at(ledger) as turn:
        lease = leases.one(turn.connection, visit_id)
        if lease.outcome is None:
            leases.end(turn, lease, VisitOutcome.GIVEN_BACK)
            leases.note_gone(turn, lease.rig, lease.take)


def progress(ledger: Ledger, take: str | None = None) -> Progress:
    """By default, of the newest stock-take that is running."""
    return _once_caught_up(ledger, take, _progress)


def places(ledger: Ledger, take: str | None = None) -> list[Place]:
    """In the order of the route."""
    return _once_caught_up(ledger, take, WorkList.places)


def ask_again(ledger: Ledger, actor: Actor, take: str | None, locations: Sequence[str]) -> list[str]:
    """Hands locations that were left to people back to the rigs, and returns them. By default, all such."""
    actor.require(Role.CONTROLLER, "send rigs back")
    with ledger.reading() as connection:
        names = as_known_locations(connection, locations)
    return _once_caught_up(ledger, take, lambda work: handing_out.ask_again(work, names, actor.name))


def running_beside(ledger: Ledger, take: str) -> list[str]:
    """The names of the other stock-takes that give rigs work now."""
    with ledger.reading() as connection:
        now_ns, every = Turn.on(connection).now_ns, stock_takes.every_stock_take(connection)
    return [each.name for each in every if each.is_open and each.spans(now_ns) and each.name != take]


def holders(ledger: Ledger) -> dict[str, str]:
    """The rig that holds each location now."""
    with ledger.reading() as connection:
        return {lease.location: lease.rig for lease in leases.held(Turn.on(connection))}


def settings(ledger: Ledger) -> WorkSettings:
    with ledger.reading() as connection:
        return WorkSettings.of(connection)


def change_settings(ledger: Ledger, actor: Actor, **changes: Any) -> WorkSettings:
    actor.require(Role.CONTROLLER, "change the limits on visits")
    with ledger.entering() as connection:
        changed = replace(WorkSettings.of(connection), **changes)
        changed.store(connection)
    return changed


def _whole_id(record_id: str) -> str:
    """The start of an id would match no record, and the location would wait for it in vain."""
    try:
        return str(uuid.UUID(record_id))
    except ValueError:
        raise InputError("the record must be given by its whole id, as the Sweep result has it") from None


def _prepared_turn(ledger: Ledger) -> AbstractContextManager[Turn]:
    with ledger.reading() as connection:
        read_ahead(connection)
    return turn_at(ledger)


def _once_caught_up(ledger: Ledger, take: str | None, read: Callable[[WorkList], _Read]) -> _Read:
    """In several turns if much has changed, so that rigs get theirs in between."""
    while True:
        with _prepared_turn(ledger) as turn:
            name = take or stock_takes.find(turn.connection, None).name
            if not name:
                raise InputError("no stock-take is running; start one with `stock start NAME`")
            work = WorkList(turn, stock_takes.find_open(turn.connection, name))
            if work.catch_up():
                return read(work)


def _progress(work: WorkList) -> Progress:
    by_state, without_pose = Counter(dict.fromkeys(PlaceState, 0)), 0
    for state, has_pose, count in work.tally():
        by_state[state] += count
        without_pose += count if state in TO_VISIT and not has_pose else 0
    take = work.stock_take
    holds = {lease.rig: lease.location for lease in leases.held(work.turn) if take.covers(lease.location)}
    rigs = dict.fromkeys(leases.at_work(work.turn, take.name), "") | holds
    return Progress(take.name, dict(by_state), without_pose, rigs)
