"""What people enter: counts, movements, and corrections of any record."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import LOOKS, Direction, Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.status import Status
from steel_inventory.domain.values import name_of, pieces, span_of_typed_ns
from steel_inventory.ledger.reconciliation.concurrent_edits import (
    AlreadySettled,
    FormAlreadyUsed,
    in_words,
    refuse_if_counted_meanwhile,
    refuse_if_settled_meanwhile,
)
from steel_inventory.ledger.reconciliation.further_bundles import Answers, EarlierCount, with_counts_joined
from steel_inventory.ledger.reconciliation.photo_piles import copy_of_photo, id_of_copy
from steel_inventory.ledger.reconciliation.spelling import with_known_names
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry

__all__ = ["AlreadySettled", "Correction", "correct", "enter", "stated"]
_MAX_NOTE = 2000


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
    answers: Answers = field(default_factory=dict)  # the same choice, for one location and item each
    to_location: str = ""  # of a move; by default, as it was
    elsewhere: Mapping[str, tuple[Observation, ...]] = field(default_factory=dict)  # a photo's other piles
    seen_ns: int | None = None  # `entries.last_saved_ns` from when the person began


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


def enter(
    connection: Connection, inspection: Inspection, is_new: bool = False, seen_ns: int | None = None
) -> Entry:
    """A count, a receipt, an issue or a move. Sent twice with one id, it is stored once."""
    author = name_of("author", inspection.rig)
    inspection = _checked(replace(inspection, status=Status.CONFIRMED, rig=author))
    inspection = with_known_names(connection, inspection, is_new)
    for stored in entries.find(connection, COLUMNS.id == inspection.id):
        if entries.as_recorded(connection, stored.id) != replace(inspection, stamp_ns=stored.stamp_ns):
            raise FormAlreadyUsed(f"this form has already been saved, as {in_words(stored)}")
        return stored
    refuse_if_counted_meanwhile(connection, inspection, seen_ns)
    entry = entries.add(connection, _after_counts_of_its_minute(connection, inspection))
    entries.queue_for_forwarding(connection, entry.id)
    return entry


def correct(
    connection: Connection, record_id: str, revision: int, author: str, correction: Correction
) -> list[Entry]:
    """`revision` is the one that the person was looking at. Sent twice, it is stored once.

    Returns the record and, for a photo of piles at several locations, a new one for each of the others.
    """
    before, author = entries.one(connection, record_id), name_of("author", author)
    if before.revision == revision + 1 and before.settled_by == author and _says_the_same(before, correction):
        copies = entries.with_ids(
            connection, [id_of_copy(before.id, revision, at) for at in correction.elsewhere]
        )
        stored = sorted(sorted(map(_amount, each.observations)) for each in copies)
        if stored == sorted(sorted(map(_amount, each)) for each in correction.elsewhere.values()):
            return [before, *copies]
    refuse_if_settled_meanwhile(connection, before, revision)
    corrected = [_correct(connection, before, author, correction)]
    for location, bundles in correction.elsewhere.items():
        there = replace(correction, location=location, observations=bundles)
        corrected.append(_correct(connection, copy_of_photo(connection, before, location), author, there))
    return corrected


def _correct(connection: Connection, before: Entry, author: str, correction: Correction) -> Entry:
    if correction.void:
        after = replace(before.inspection, status=Status.VOID, note=_note(correction.note))
    else:
        after = _checked(_confirmed(before, correction))
        after = with_known_names(connection, after, correction.is_new)
        after = _after_counts_of_its_minute(connection, after) if correction.stamp_ns else after
        after = with_counts_joined(connection, before, after, correction.earlier_count, correction.answers)
        refuse_if_counted_meanwhile(connection, after, correction.seen_ns)
    if before.status is Status.DRAFT:
        entries.queue_for_forwarding(connection, before.id)
    return entries.correct(connection, before, after, author)


def _says_the_same(entry: Entry, correction: Correction) -> bool:
    if correction.void or entry.status is Status.VOID:
        return correction.void and entry.status is Status.VOID

    def gist(said: Inspection) -> object:
        amounts = sorted(map(_amount, said.observations))
        return amounts, said.location.casefold(), said.to_location.casefold(), said.direction, said.note

    return gist(entry) == gist(_checked(_confirmed(entry, correction)))


def _amount(observation: Observation) -> tuple[str, int]:
    return (observation.code or "").casefold(), observation.count or 0


def _confirmed(before: Entry, correction: Correction) -> Inspection:
    was_not_seen = before.status is Status.MANUAL_CHECK and before.kind in LOOKS
    is_a_passage = before.kind is Kind.PASSAGE
    return replace(
        before.inspection,
        status=Status.CONFIRMED,
        observations=correction.observations,
        location=correction.location or before.location,
        to_location=correction.to_location or before.to_location,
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


def _note(text: str) -> str:
    return name_of("note", text, _MAX_NOTE) if text.strip() else ""
