"""What people enter: counts, movements, and corrections of any record."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from steel_inventory.errors import InputError
from steel_inventory.ledger import entries, schema
from steel_inventory.ledger.database import Ledger
from steel_inventory.ledger.entries import COLUMNS, LOOKS, Entry
from steel_inventory.ledger.values import name_of, pieces

_MAX_NOTE = 2000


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
    markers: Sequence[Sequence[float]] | None = None  # x, y and size of each bar that the person saw
    shape: str | None = None


def enter(
    ledger: Ledger,
    kind: str,
    author: str,
    at_ns: int,
    location: str,
    code: str | None,
    quantity: int,
    to_location: str = "",
    note: str = "",
) -> Entry:
    """A count, a receipt, an issue or a move."""
    entry = Entry(kind, name_of("author", author), "confirmed", at_ns, location, to_location)
    entry = _checked(replace(entry, code=code, quantity=quantity, settled_by=entry.source))
    with ledger.entering() as connection:
        entries.add(connection, entry, {"note": _note(note)})
    return entry


def correct(ledger: Ledger, record_id: str, revision: int, author: str, correction: Correction) -> Entry:
    """`revision` is the one that the person was looking at."""
    with ledger.entering() as connection:
        before = entries.one(connection, record_id)
        if before.revision != revision:
            found = "void" if before.status == "void" else f"{before.quantity} {before.code or '(empty)'}"
            raise AlreadySettled(f"{before.settled_by} has settled this meanwhile, as {found}")
        after = replace(before, status="void", revision=revision + 1, settled_by=name_of("author", author))
        if not correction.void:
            where = {"location": correction.location or before.location}
            where["direction"] = (
                (correction.direction or before.direction) if before.kind == "passage" else ""
            )
            what: dict[str, Any] = {"code": correction.code, "quantity": correction.quantity, **where}
            after = _checked(replace(after, status="confirmed", **what))
        changed = ("status", "code", "quantity", "location", "direction", "revision", "settled_by")
        values = {name: getattr(after, name) for name in changed}
        content = values | {
            "note": _note(correction.note),
            "markers": correction.markers,
            "shape": correction.shape,
        }
        made = {"revision": after.revision, "made_ns": time.time_ns(), "author": after.settled_by}
        connection.execute(schema.corrections.insert().values(record_id=after.id, content=content, **made))
        connection.execute(schema.entries.update().where(COLUMNS.id == after.id).values(values))
    return after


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
    if to_location and to_location == location:
        raise InputError("a move needs two different locations")
    return replace(entry, code=code, location=location, to_location=to_location)


def _note(text: str) -> str:
    return name_of("note", text, _MAX_NOTE) if text.strip() else ""
