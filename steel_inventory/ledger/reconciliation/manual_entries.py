"""What people enter: counts, movements, and corrections of any record."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import LOOKS, Direction, Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.status import Status
from steel_inventory.domain.values import name_of, pieces, span_of_typed_ns
from steel_inventory.ledger.reconciliation.further_bundles import EarlierCount, with_counts_joined
from steel_inventory.ledger.reconciliation.spelling import with_known_names
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

_MAX_NOTE = 2000


class AlreadySettled(InputError):
    """Someone else changed the record after this person had opened it."""


@dataclass(frozen=True)
class Correction:
    observations: tuple[Observation, ...] = ()  # all that lies there; none for an empty location
    location: str = ""  # by default, where it was
    direction: Direction = Direction.NONE  # by default, as it was
    void: bool = False
    note: str = ""
    stamp_ns: int | None = None  # for a count made on the spot; by default the pictures' moment
    is_new: bool = False  # its codes or its location are meant, though nothing else knows them
    earlier_count: EarlierCount = EarlierCount.ASK  # for a photo of a location that was just counted


def stated(
    code: str | None, quantity: int | None, seen: Observation | None = None
) -> tuple[Observation, ...]:
    """A person's word for one item, as observations. No code with a quantity of 0 says "nothing"."""
    if quantity is None:
        raise InputError("the quantity is missing")
    if quantity == 0 and not (code or "").strip():
        return ()
    number = Quantity.exactly(pieces(quantity), Basis.STATED)
    return (replace(seen or Observation(), code=name_of("item", code or ""), quantity=number, reasons=()),)


def enter(connection: Connection, inspection: Inspection, is_new: bool = False) -> Entry:
    """A count, a receipt, an issue or a move. Sent twice with one id, it is stored once."""
    author = name_of("author", inspection.rig)
    inspection = _checked(replace(inspection, status=Status.CONFIRMED, rig=author))
    inspection = inspection if is_new else with_known_names(connection, inspection)
    for stored in entries.find(connection, COLUMNS.id == inspection.id):
        if entries.as_recorded(connection, stored.id) != replace(inspection, stamp_ns=stored.stamp_ns):
            raise AlreadySettled("this form has already been used; reload the page for another entry")
        return stored
    entry = entries.add(connection, _after_counts_of_its_minute(connection, inspection))
    entries.queue_for_forwarding(connection, entry.id)
    return entry


def correct(
    connection: Connection, record_id: str, revision: int, author: str, correction: Correction
) -> Entry:
    """`revision` is the one that the person was looking at."""
    before = entries.one(connection, record_id)
    if before.revision != revision:
        raise AlreadySettled(f"{before.settled_by} has settled this meanwhile, as {_in_words(before)}")
    if correction.void:
        after = replace(before.inspection, status=Status.VOID, note=_note(correction.note))
    else:
        after = _checked(_confirmed(before, correction))
        after = after if correction.is_new else with_known_names(connection, after)
        after = _after_counts_of_its_minute(connection, after) if correction.stamp_ns else after
        after = with_counts_joined(connection, before, after, correction.earlier_count)
    if before.status is Status.DRAFT:
        entries.queue_for_forwarding(connection, before.id)
    return entries.correct(connection, before, after, name_of("author", author))


def _confirmed(before: Entry, correction: Correction) -> Inspection:
    was_not_seen = before.status is Status.MANUAL_CHECK and before.kind in LOOKS
    is_a_passage = before.kind is Kind.PASSAGE
    return replace(
        before.inspection,
        status=Status.CONFIRMED,
        observations=correction.observations,
        location=correction.location or before.location,
        direction=(correction.direction or before.direction) if is_a_passage else Direction.NONE,
        stamp_ns=correction.stamp_ns or (time.time_ns() if was_not_seen else before.stamp_ns),
        note=correction.note,
    )


def _checked(said: Inspection) -> Inspection:
    if said.kind not in LOOKS:
        pieces(min((each.count or 0 for each in said.observations), default=0), at_least=1)
    if said.kind is Kind.PASSAGE and said.direction is Direction.NONE:
        raise InputError("a passage needs its direction: in or out")
    location = name_of("location", said.location) if said.location or said.kind is not Kind.PASSAGE else ""
    to_location = name_of("location to move to", said.to_location) if said.kind is Kind.MOVE else ""
    if to_location and to_location.casefold() == location.casefold():
        raise InputError("a move needs two different locations")
    return replace(said, location=location, to_location=to_location, note=_note(said.note))


def _after_counts_of_its_minute(connection: Connection, look: Inspection) -> Inspection:
    """People type "10:15" for a count of 10:15:32. They are of one moment, so the later entry wins."""
    if look.kind not in LOOKS:
        return look
    same_moment = COLUMNS.stamp_ns.between(look.stamp_ns, look.stamp_ns + span_of_typed_ns(look.stamp_ns) - 1)
    there = COLUMNS.location == look.location, COLUMNS.kind.in_(LOOKS)
    latest = entries.newest(connection, *there, same_moment, limit=1)
    return replace(look, stamp_ns=latest[0].stamp_ns) if latest else look


def _in_words(entry: Entry) -> str:
    if entry.status is Status.VOID:
        return "void"
    return " and ".join(f"{each.count} {each.name}" for each in entry.observations) or "empty"


def _note(text: str) -> str:
    return name_of("note", text, _MAX_NOTE) if text.strip() else ""
