"""Records: adding them, and reading how each stands now."""

import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, select

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.storage import schema

LOOKS = ("sweep", "manual", "photo", "count")  # kinds that say what lies at a location
ITEM_BY_ITEM = ("photo", "count")  # looks that say nothing of a location's other items
MOVEMENTS = ("passage", "receipt", "issue", "move")
COUNTS = ("counted", "empty", "confirmed")  # statuses with a quantity that may be relied on
DOUBTS = ("review", "unknown", "manual_check")


@dataclass(frozen=True)
class Entry:
    kind: str
    source: str  # the rig's or the person's name
    status: str  # an inspection's; or `confirmed` or `void` by a person; or a photo's `draft`
    at_ns: int  # when it was so, which may be long before it was received
    location: str = ""
    to_location: str = ""
    direction: str = ""
    is_load: bool = False  # carried through a gate, not a single item on a belt
    item: str | None = None  # the classifier's name for it
    code: str | None = None  # the site's, which only people give
    quantity: int | None = None
    shape: str | None = None
    size_mm: float | None = None
    size_uncertainty_mm: float | None = None
    reasons: Sequence[str] = ()
    revision: int = 0
    settled_by: str = ""
    received_ns: int = field(default_factory=time.time_ns)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def is_by_a_person(self) -> bool:
        return self.status == "confirmed"

    @property
    def is_empty(self) -> bool:
        return self.status == "empty" or (self.is_by_a_person and self.code is None)


COLUMNS = schema.entries.c
_IN_ORDER = [COLUMNS[each.name] for each in fields(Entry)]


def add(
    connection: Connection,
    entry: Entry,
    details: Mapping[str, Any] | None = None,
    pictures: Mapping[str, bytes] | None = None,
) -> None:
    content = {"entry": asdict(entry), "details": details or {}}
    connection.execute(schema.records.insert().values(id=entry.id, content=content))
    connection.execute(schema.entries.insert().values(asdict(entry)))
    for name, picture in (pictures or {}).items():
        row = {"record_id": entry.id, "name": name, "at_ns": entry.at_ns, "bytes": len(picture)}
        connection.execute(schema.pictures.insert().values(**row, content=picture))


def find(connection: Connection, *conditions: ColumnElement[bool]) -> list[Entry]:
    """Oldest first."""
    query = select(*_IN_ORDER).where(*conditions).order_by(COLUMNS.at_ns, COLUMNS.id)
    return [Entry(*row) for row in connection.execute(query)]


def newest(
    connection: Connection, *conditions: ColumnElement[bool], limit: int, skip: int = 0
) -> list[Entry]:
    query = select(*_IN_ORDER).where(*conditions).order_by(COLUMNS.at_ns.desc(), COLUMNS.id.desc())
    return [Entry(*row) for row in connection.execute(query.limit(limit).offset(skip))]


def one(connection: Connection, id_or_start: str) -> Entry:
    """A record by its id, or by the start of it."""
    starts_so = and_(COLUMNS.id >= id_or_start, COLUMNS.id.startswith(id_or_start, autoescape=True))
    found = find(connection, COLUMNS.id == id_or_start)
    if not found and len(id_or_start) >= 6:
        found = newest(connection, starts_so, limit=2)
    if len(found) != 1:
        raise InputError(f"{'several records start with' if found else 'there is no record'} {id_or_start}")
    return found[0]


def as_recorded(connection: Connection, record_id: str) -> tuple[Entry, dict[str, Any]]:
    """What was first said, and its details."""
    content = connection.scalars(
        select(schema.records.c.content).where(schema.records.c.id == record_id)
    ).one()
    return Entry(**content["entry"]), content["details"]


def corrections_of(connection: Connection, record_id: str) -> list[dict[str, Any]]:
    table = schema.corrections
    rows = connection.execute(select(table).where(table.c.record_id == record_id).order_by(table.c.revision))
    return [{"made_ns": row.made_ns, "author": row.author, **row.content} for row in rows]


def picture_names(connection: Connection, record_id: str) -> list[str]:
    table = schema.pictures.c
    return sorted(connection.scalars(select(table.name).where(table.record_id == record_id)))


def picture(connection: Connection, record_id: str, name: str) -> bytes | None:
    table = schema.pictures.c
    content: bytes | None = connection.scalar(
        select(table.content).where(table.record_id == record_id, table.name == name)
    )
    return content
