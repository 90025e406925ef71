"""What people enter: counts, movements, and corrections of any record."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import DAY_NS, name_of, pieces
from steel_inventory.ledger.reconciliation.spelling import with_known_names
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, LOOKS, Entry

_MAX_NOTE = 2000
_CORRECTABLE = ("status", "code", "quantity", "location", "direction", "at_ns", "revision", "settled_by")


class AlreadySettled(InputError):
    """Someone else changed the record after this person had opened it."""


@dataclass(frozen=True)
class Correction:
    """No code with a quantity of 0 means an empty location."""

    code: str | None = None
    quantity: int | None = None
    location: str = ""  # by default, where it was
    direction: str = ""
    void: bool = False
    note: str = ""
    at_ns: int | None = (
        None  # for a count made on the spot. By default the pictures' moment, if they showed anything.
    )
    is_new: bool = False  # its code or location is meant, though nothing else knows it
    earlier_count: Literal["ask", "replace", "add"] = "ask"  # for a photo of a location just counted
    markers: Sequence[Sequence[float]] | None = None  # x, y, size and narrow side of each bar
    shape: str | None = None


def enter(ledger: Ledger, entry: Entry, note: str = "", is_new: bool = False) -> Entry:
    """A count, a receipt, an issue or a move. Sent twice with one id, it is stored once."""
    author = name_of("author", entry.source)
    entry = _checked(replace(entry, status="confirmed", source=author, settled_by=author))
    with ledger.entering() as connection:
        entry = entry if is_new else with_known_names(connection, entry)
        for stored in entries.find(connection, COLUMNS.id == entry.id):
            if stored != replace(
                entry, at_ns=stored.at_ns, received_ns=stored.received_ns, reasons=stored.reasons
            ):
                raise AlreadySettled("this form has already been used; reload the page for another entry")
            return stored
        entries.add(connection, entry, {"note": _note(note)})
        connection.execute(schema.outbox.insert().values(record_id=entry.id))
    return entry


def correct(ledger: Ledger, record_id: str, revision: int, author: str, correction: Correction) -> Entry:
    """`revision` is the one that the person was looking at."""
    with ledger.entering() as connection:
        before, added_to = entries.one(connection, record_id), 0
        if before.revision != revision:
            found = "void" if before.status == "void" else f"{before.quantity} {before.code or '(empty)'}"
            raise AlreadySettled(f"{before.settled_by} has settled this meanwhile, as {found}")
        if before.is_by_a_person and (later := _photo_that_includes(connection, before)):
            raise InputError(
                f"the total of a later photo includes this count; correct record {later[:8]} instead"
            )
        after = replace(before, status="void", revision=revision + 1, settled_by=name_of("author", author))
        if not correction.void:
            after = _confirmed(after, correction, before.status == "manual_check" and before.kind in LOOKS)
            after = after if correction.is_new else with_known_names(connection, after)
        if before.status == "draft" and not correction.void:
            added_to = _earlier_pieces(connection, after, correction.earlier_count)
            after = replace(after, quantity=pieces((after.quantity or 0) + added_to))
            connection.execute(schema.outbox.insert().values(record_id=after.id))
        values = {name: getattr(after, name) for name in _CORRECTABLE}
        marks = {"markers": correction.markers, "shape": correction.shape, "added_to": added_to}
        content = values | marks | {"note": _note(correction.note)}
        made = {"revision": after.revision, "made_ns": time.time_ns(), "author": after.settled_by}
        connection.execute(schema.corrections.insert().values(record_id=after.id, content=content, **made))
        connection.execute(schema.entries.update().where(COLUMNS.id == after.id).values(values))
    return after


def _confirmed(entry: Entry, correction: Correction, was_not_seen: bool) -> Entry:
    changes: dict[str, Any] = {
        "code": correction.code,
        "quantity": correction.quantity,
        "location": correction.location or entry.location,
        "direction": (correction.direction or entry.direction) if entry.kind == "passage" else "",
        "at_ns": correction.at_ns or (time.time_ns() if was_not_seen else entry.at_ns),
    }
    return _checked(replace(entry, status="confirmed", **changes))


def _earlier_pieces(connection: Connection, photo: Entry, choice: str) -> int:
    """A second photo may be a recount, or the location's next bundle. Only the person knows."""
    same = COLUMNS.location == photo.location, COLUMNS.code == photo.code, COLUMNS.status == "confirmed"
    recent = COLUMNS.kind.in_(LOOKS), COLUMNS.at_ns > photo.at_ns - DAY_NS // 2
    for earlier in entries.newest(connection, *same, *recent, limit=1):
        said = f"{earlier.settled_by} has counted {earlier.quantity} {earlier.code} at {earlier.location}"
        if earlier.at_ns > photo.at_ns:
            raise InputError(f"{said} since this photo was taken; correct that count, or take a new photo")
        if choice == "ask":
            raise InputError(f"{said}; choose whether this photo replaces that count or adds to it")
        return (earlier.quantity or 0) * (choice == "add")
    return 0


def _photo_that_includes(connection: Connection, count: Entry) -> str | None:
    same = COLUMNS.location == count.location, COLUMNS.code == count.code, COLUMNS.status == "confirmed"
    soon_after = COLUMNS.at_ns.between(count.at_ns + 1, count.at_ns + DAY_NS // 2)
    for photo in entries.find(connection, *same, COLUMNS.kind == "photo", soon_after)[:1]:
        if count.kind in LOOKS and entries.corrections_of(connection, photo.id)[-1]["added_to"]:
            return photo.id
    return None


def _checked(entry: Entry) -> Entry:
    if entry.quantity is None:
        raise InputError("the quantity is missing")
    is_look = entry.kind in LOOKS
    pieces(entry.quantity, at_least=0 if is_look else 1)
    code = None if is_look and entry.quantity == 0 and not entry.code else name_of("item", entry.code or "")
    if entry.kind == "passage" and entry.direction not in ("in", "out"):
        raise InputError("a passage needs its direction: in or out")
    location = name_of("location", entry.location) if entry.location or entry.kind != "passage" else ""
    to_location = name_of("location to move to", entry.to_location) if entry.kind == "move" else ""
    if to_location and to_location.casefold() == location.casefold():
        raise InputError("a move needs two different locations")
    return replace(entry, code=code, location=location, to_location=to_location)


def _note(text: str) -> str:
    return name_of("note", text, _MAX_NOTE) if text.strip() else ""
