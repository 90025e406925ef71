"""Giving a rig its next visit, and keeping that visit's lease."""

import uuid
from collections.abc import Collection, Sequence

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.location_labels import is_same_place
from steel_inventory.domain.status import Status
from steel_inventory.domain.visits import Offer, ParkingPose, PlaceState, Visit, VisitOutcome
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.looks import FOR_EVER_NS, looks_within
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.work import leases, looking_again
from steel_inventory.ledger.work.choice import Choice, Request
from steel_inventory.ledger.work.leases import Lease
from steel_inventory.ledger.work.next_step import Step
from steel_inventory.ledger.work.settings import in_ns
from steel_inventory.ledger.work.turns import Turn
from steel_inventory.ledger.work.work_list import TO_VISIT, WorkList, drop_all_but

_REVIEWS_A_TURN = 50  # after a new book, this keeps each rig's turn short
_NOT_YET_BEGUN_S, _RESTING_S = 30.0, 5.0
_FAULTS_IN_A_ROW = 3
AT_ONCE = Offer(ask_again_s=0.0)  # locations that changed are still to be worked out


class LeaseLost(InputError):
    """The visit is no longer this rig's. What the rig has already seen is still welcome."""


class ReportedOtherwise(InputError):
    """The visit has already ended in another way."""


def open_stock_takes(turn: Turn, name: str | None) -> list[StockTake]:
    """The one of that name unless it is over or, without a name, all that are running. Newest first."""
    every = stock_takes.every_stock_take(turn.connection)
    unfinished = [each for each in every if each.is_open and turn.now_ns < each.ends_ns]
    drop_all_but(turn.connection, [each.name for each in every if each.is_open])
    if not name:
        return [each for each in unfinished if each.spans(turn.now_ns)]
    named = stock_takes.find(turn.connection, name)
    return [each for each in unfinished if each.name == named.name]


def offer(turn: Turn, candidates: Sequence[StockTake], request: Request) -> Offer:
    """A rig holds one visit at a time. If it asks again, as after a restart, it gets that one again."""
    running = [each for each in candidates if each.spans(turn.now_ns)]
    own = leases.latest_of_rig(turn.connection, request.rig)
    if running and own and _must_rest(turn, own):
        return Offer(ask_again_s=_RESTING_S)
    for stock_take in running:
        leases.note_at_work(turn, stock_take.name, request.rig, request.drives_by_name)
    if own and own.is_held(turn.now_ns):
        if look := _unreported_look(turn, own):
            leases.end(turn, own, VisitOutcome.SEEN, look.id)
        elif own.take in [each.name for each in running]:
            return Offer(leases.extend(turn, own))
        else:
            leases.end(turn, own, VisitOutcome.GIVEN_BACK)

    waits_s = [_NOT_YET_BEGUN_S] if len(running) < len(candidates) else []
    for stock_take in running:
        found = _offer_of(WorkList(turn, stock_take), request)
        if found.visit:
            return found
        if found.ask_again_s is None:
            leases.note_gone(turn, request.rig, stock_take.name)
        else:
            waits_s.append(found.ask_again_s)
    return Offer(ask_again_s=min(waits_s, default=None))


def renew(turn: Turn, lease: Lease) -> Visit:
    """A lease that has lapsed is good again, if nobody has taken the location since."""
    if lease.outcome:
        raise LeaseLost(f"the visit to {lease.location} has already been reported as {lease.outcome}")
    if not open_stock_takes(turn, lease.take):
        raise LeaseLost(f"{lease.take} is over")
    connection = turn.connection
    for latest in leases.latest_at(connection, lease.location), leases.latest_of_rig(connection, lease.rig):
        if latest and latest.id != lease.id:
            raise LeaseLost(
                f"the lease on {lease.location} lapsed, and {latest.rig} has taken {latest.location}"
            )
    leases.note_heard(turn, lease)
    return leases.extend(turn, lease)


def report(turn: Turn, lease: Lease, outcome: VisitOutcome, record_id: str, note: str) -> None:
    """It is taken however late it comes, and may be sent twice."""
    if (outcome is VisitOutcome.SEEN) != bool(record_id):
        raise InputError("a visit that was seen needs its record's id, and no other visit has one")
    if (lease.outcome, lease.record_id) == (outcome, record_id):
        return
    if lease.outcome:
        raise ReportedOtherwise(f"the visit to {lease.location} has already been reported as {lease.outcome}")
    for record in entries.with_ids(turn.connection, [record_id] if record_id else []):
        if not record.revision and not is_same_place(record.location, lease.location):
            raise InputError(f"the record {record_id} is not of {lease.location}")
    if record_id and leases.is_reported(turn.connection, lease.location, record_id):
        raise InputError(f"the record {record_id} is of an earlier visit to {lease.location}")
    leases.end(turn, lease, outcome, record_id, note)
    leases.note_heard(turn, lease)


def ask_again(work: WorkList, locations: Collection[str], author: str) -> list[str]:
    """Those of them that were left to people, or without any all such, get their visits anew."""
    if work.turn.now_ns >= work.stock_take.ends_ns:
        raise InputError(f"{work.stock_take.name} has ended, so no rig would go; first give it a later end")
    places = {place.location: place.state for place in work.places()}
    if unknown := sorted(set(locations).difference(places)):
        raise InputError(f"{work.stock_take.name} has no location {unknown[0]}")
    wanted = [name for name in locations or places if places[name] is PlaceState.FOR_PEOPLE]
    for location, step in work.review(wanted).items():
        last_look_id = step.looks[-1].id if step.looks else ""
        leases.ask_again(work.turn, work.stock_take.name, location, last_look_id, author)
    return wanted


def _unreported_look(turn: Turn, lease: Lease) -> Entry | None:
    """Of a rig that restarted after its sweep. The same visit again would repeat that look's mistakes."""
    since = looks_within(turn.connection, lease.taken_ns, FOR_EVER_NS, [lease.location]).get(
        lease.location, []
    )
    for look in reversed(since):
        is_its_own = (
            look.kind is Kind.SWEEP and look.rig == lease.rig and look.status is not Status.MANUAL_CHECK
        )
        if is_its_own and not leases.is_reported(turn.connection, lease.location, look.id):
            return look
    return None


def _must_rest(turn: Turn, latest: Lease) -> bool:
    """A rig with a dead camera would otherwise run through the list, and use up every location's visits."""
    has_rested = turn.now_ns >= latest.ends_ns + in_ns(turn.settings.later_s)
    if has_rested or latest.outcome is not VisitOutcome.SEEN:
        return False
    records = leases.last_records_of_rig(turn.connection, latest.rig, _FAULTS_IN_A_ROW)
    faults_at = {record.location for record in records if looking_again.is_rigs_own_trouble(record)}
    return len(faults_at) == _FAULTS_IN_A_ROW


def _offer_of(work: WorkList, request: Request) -> Offer:
    has_caught_up = work.catch_up(_REVIEWS_A_TURN)
    choice = Choice(work, request)
    while location := choice.location():
        # The list only proposes. Whether a rig drives there is decided by the ledger as it is now.
        step = work.review([location])[location]
        if step.state in TO_VISIT and step.due_ns <= work.turn.now_ns:
            visit = _visit(work, request.rig, location, step)
            leases.grant(work.turn, visit)
            return Offer(visit)
    return Offer(ask_again_s=choice.ask_again_s()) if has_caught_up else AT_ONCE


def _visit(work: WorkList, rig: str, location: str, step: Step) -> Visit:
    connection, light_variant = work.turn.connection, 0
    if step.looks:
        last = entries.as_recorded(connection, step.looks[-1].id)
        light_variant = looking_again.light_variant(step.looks, last)
    earlier_visits = leases.by_location(connection, work.stock_take, [location])[location]
    return Visit(
        str(uuid.uuid4()),
        work.stock_take.name,
        location,
        rig,
        work.turn.settings.lease_s,
        ParkingPose.of(location_list.one(connection, location)),
        attempt=len(step.looks) + 1,
        reasons=(step.why,) if step.why else (),
        stops_variant=looking_again.stops_variant(step.looks, earlier_visits),
        light_variant=light_variant,
    )
