"""Records: adding and correcting them, and reading how each stands now."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, func, select

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.domain.status import Status
from steel_inventory.domain.values import MAX_NAME, tidy
from steel_inventory.ledger.storage import passage_kinds, pictures
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.schema import record_tables as tables
from steel_inventory.ledger.storage.schema.stock_take_tables import sign_offs

COLUMNS = tables.entries.c
SHORTEST_ID = 6
SAVED_BY_PEOPLE = (Status.CONFIRMED, Status.VOID)
IN_ORDER = (COLUMNS.stamp_ns, COLUMNS.entered_ns, COLUMNS.id)


@dataclass(frozen=True)
class Entry(Inspection):
    """An inspection as it stands in the ledger, after its latest correction. It has no views or markers."""

    revision: int = 0
    settled_by: str = ""
    entered_ns: int = 0  # when it was first stored, in whichever ledger, or last corrected
    received_ns: int = 0  # when it reached this ledger

    @property
    def order(self) -> tuple[int, int, str]:
        """The one order of all records: by their moment, and then the one that was entered later."""
        return self.stamp_ns, self.entered_ns, self.id

    @property
    def author(self) -> str:
        return self.settled_by or self.rig

    @property
    def inspection(self) -> Inspection:
        return Inspection(**{each.name: getattr(self, each.name) for each in fields(Inspection)})


@dataclass(frozen=True)
class Revision:
    """A record as one correction left it, with the markers that the person confirmed."""

    number: int
    made_ns: int
    author: str
    inspection: Inspection


def add(connection: Connection, inspection: Inspection, files: Mapping[str, bytes] | None = None) -> Entry:
    connection.execute(tables.records.insert().values(id=inspection.id, content=to_json(inspection)))
    entered_ns = _entered_ns(connection, inspection)
    settled_by = inspection.rig if inspection.is_by_a_person else ""
    row = standing_row(inspection) | {"entered_ns": entered_ns, "received_ns": entered_ns}
    connection.execute(tables.entries.insert().values(**row, revision=0, settled_by=settled_by))
    pictures.add(connection, inspection, files or {})
    return one(connection, inspection.id)


def correct(connection: Connection, before: Entry, after: Inspection, author: str) -> Entry:
    made_ns, revision = _entered_ns(connection, after), before.revision + 1
    correction = {"record_id": before.id, "revision": revision, "made_ns": made_ns, "author": author}
    connection.execute(tables.corrections.insert().values(**correction, content=to_json(after)))
    row = standing_row(after) | {"revision": revision, "settled_by": author, "entered_ns": made_ns}
    connection.execute(tables.entries.update().where(COLUMNS.id == before.id).values(row))
    return one(connection, before.id)


def queue_for_forwarding(connection: Connection, record_id: str) -> None:
    connection.execute(tables.outbox.insert().values(record_id=record_id))


def find(connection: Connection, *conditions: ColumnElement[bool]) -> list[Entry]:
    """Oldest first."""
    return _fetched(connection, _query().where(*conditions).order_by(*IN_ORDER))


def with_ids(connection: Connection, record_ids: Collection[str]) -> list[Entry]:
    return find(connection, among(COLUMNS.id, record_ids)) if record_ids else []


def newest(
    connection: Connection, *conditions: ColumnElement[bool], limit: int, skip: int = 0
) -> list[Entry]:
    query = _query().where(*conditions).order_by(*(column.desc() for column in IN_ORDER))
    return _fetched(connection, query.limit(limit).offset(skip))


def one(connection: Connection, id_or_start: str) -> Entry:
    """A record by its id, or by the start of it."""
    found = find(connection, COLUMNS.id == id_or_start)
    if not found and len(id_or_start) >= SHORTEST_ID:
        starts_so = and_(COLUMNS.id >= id_or_start, COLUMNS.id.startswith(id_or_start, autoescape=True))
        found = with_ids(connection, connection.scalars(select(COLUMNS.id).where(starts_so)).fetchmany(2))
    if not found:
        raise NotFound(f"there is no record {id_or_start}")
    if len(found) > 1:
        raise InputError(f"several records start with {id_or_start}")
    return found[0]


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(tables.entries)) or 0


def last_saved_ns(connection: Connection) -> int:
    """When a person last saved a record. Whatever is saved after this was read has a later `entered_ns`."""
    latest = (select(func.max(COLUMNS.entered_ns)).where(COLUMNS.status == each) for each in SAVED_BY_PEOPLE)
    return max(int(connection.scalar(query) or 0) for query in latest)


def any_saved_between(connection: Connection, after_ns: int, until_ns: int) -> bool:
    between = COLUMNS.status.in_(SAVED_BY_PEOPLE), COLUMNS.entered_ns.between(after_ns + 1, until_ns)
    return connection.scalar(select(COLUMNS.id).where(*between).limit(1)) is not None


def as_recorded(connection: Connection, record_id: str) -> Inspection:
    """What was first said, with its views."""
    query = select(tables.records.c.content).where(tables.records.c.id == record_id)
    return from_json(Inspection, connection.scalars(query).one())


def first_said(connection: Connection, record_ids: Collection[str]) -> dict[str, Inspection]:
    """Of many records, so without their views."""
    rows = connection.execute(select(tables.records).where(among(tables.records.c.id, record_ids)))
    return {row.id: from_json(Inspection, row.content | {"views": [], "top_view": None}) for row in rows}


def revisions_of(connection: Connection, record_id: str) -> list[Revision]:
    return revisions_by_record(connection, [record_id]).get(record_id, [])


def revisions_by_record(connection: Connection, record_ids: Collection[str]) -> dict[str, list[Revision]]:
    table, revisions = tables.corrections, dict[str, list[Revision]]()
    query = select(table).where(among(table.c.record_id, record_ids)).order_by(table.c.revision)
    for row in connection.execute(query):
        revision = Revision(row.revision, row.made_ns, row.author, from_json(Inspection, row.content))
        revisions.setdefault(row.record_id, []).append(revision)
    return revisions


def _query() -> Select[Any]:
    return select(
        COLUMNS.content, COLUMNS.revision, COLUMNS.settled_by, COLUMNS.entered_ns, COLUMNS.received_ns
    )


def _fetched(connection: Connection, query: Select[Any]) -> list[Entry]:
    names = query.selected_columns.keys()
    return [
        from_json(Entry, row[0] | dict(zip(names, row, strict=True))) for row in connection.execute(query)
    ]


def _entered_ns(connection: Connection, inspection: Inspection) -> int:
    """Now, but after all of the same moment, and all that people saved or signed: the clock may go back."""
    same_moment = select(func.max(COLUMNS.entered_ns)).where(COLUMNS.stamp_ns == inspection.stamp_ns)
    last_saved = 0
    if inspection.status in SAVED_BY_PEOPLE:
        last_signed_ns = connection.scalar(select(func.max(sign_offs.c.signed_ns))) or 0
        last_saved = max(last_saved_ns(connection), last_signed_ns)
    return max(time.time_ns(), int(connection.scalar(same_moment) or 0) + 1, last_saved + 1)


def _search_columns(inspection: Inspection) -> dict[str, Any]:
    names = ("id", "rig", "location", "to_location", "stamp_ns", "counts_whole_location")
    return {name: getattr(inspection, name) for name in names} | {
        "kind": inspection.kind.value,
        "status": inspection.status.value,
        "what_passed": passage_kinds.kind_of(inspection) if inspection.kind is Kind.PASSAGE else "",
    }


def standing_row(inspection: Inspection) -> dict[str, Any]:
    # A rig gives its own name as a passage's location. Only a person says where it went.
    is_unplaced = inspection.kind is Kind.PASSAGE and not inspection.is_by_a_person
    standing = replace(
        inspection,
        location="" if is_unplaced else tidy(inspection.location)[:MAX_NAME],
        views=(),
        observations=tuple(replace(each, markers=()) for each in inspection.observations),
    )
    return _search_columns(standing) | {"content": to_json(standing)}
