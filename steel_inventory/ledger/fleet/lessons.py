"""The central copy of the site's references and approvals. A reference is taken back, but never removed."""

import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import NotFound
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.ledger.storage.database import set_setting, setting
from steel_inventory.ledger.storage.schema import fleet_tables as tables
from steel_inventory.perception.items.site import Approval, Reference, Summary

_VERSION = "lessons_version"
_SUMMARY = "summary"
_COLUMNS = tables.lessons.c


def version(connection: Connection) -> str | None:
    """Differs after every change. It is no counter, which a restored backup would repeat."""
    found: str | None = setting(connection, _VERSION)
    return found


def references(connection: Connection) -> list[Reference]:
    """The oldest first."""
    found = [
        from_json(
            Reference, row.content | {"taken_back_ns": row.taken_back_ns, "taken_back_by": row.taken_back_by}
        )
        for row in connection.execute(select(tables.lessons))
    ]
    return sorted(found, key=lambda reference: (reference.added_ns, reference.id))


def file(connection: Connection, reference_id: str, name: str) -> bytes | None:
    files = tables.lesson_files.c
    found: bytes | None = connection.scalar(
        select(files.content).where(files.lesson_id == reference_id, files.name == name)
    )
    return found


def stored(connection: Connection, reference_id: str) -> tuple[dict[str, bytes], list[Summary]]:
    """As a site's file keeps it."""
    files = tables.lesson_files.c
    contents, summaries = {}, []
    for name, content in connection.execute(
        select(files.name, files.content).where(files.lesson_id == reference_id)
    ):
        if name.startswith(f"{_SUMMARY}/"):
            _, kind, described_by = name.split("/")
            summaries.append(Summary(reference_id, kind, described_by, content))
        else:
            contents[name] = content
    return contents, summaries


def add(
    connection: Connection,
    reference: Reference,
    contents: Mapping[str, bytes],
    summaries: Sequence[Summary],
    rig: str,
) -> None:
    """The caller then notes the change."""
    taken_back = {"taken_back_ns": reference.taken_back_ns, "taken_back_by": reference.taken_back_by}
    connection.execute(
        tables.lessons.insert().values(id=reference.id, rig=rig, content=to_json(reference), **taken_back)
    )
    files = {f"{_SUMMARY}/{each.kind}/{each.described_by}": each.content for each in summaries}
    for name, content in {**contents, **files}.items():
        connection.execute(
            tables.lesson_files.insert().values(lesson_id=reference.id, name=name, content=content)
        )


def take_back(connection: Connection, reference_id: str, by: str) -> None:
    """Saying it twice changes nothing."""
    if not has(connection, reference_id):
        raise NotFound(f"there is no reference {reference_id}")
    in_use = tables.lessons.update().where(_COLUMNS.id == reference_id, _COLUMNS.taken_back_ns.is_(None))
    connection.execute(in_use.values(taken_back_ns=time.time_ns(), taken_back_by=by))
    note_change(connection)


def approvals(connection: Connection) -> list[Approval]:
    return [Approval(*row) for row in connection.execute(select(tables.approvals))]


def newer_approvals(offered: Sequence[Approval], held: Sequence[Approval]) -> list[Approval]:
    """The latest measurement of an item stands, whether it passed or failed."""
    made_ns = {(each.item, each.networks): each.made_ns for each in held}
    return [each for each in offered if each.made_ns > made_ns.get((each.item, each.networks), -1)]


def keep_approvals(connection: Connection, offered: Sequence[Approval]) -> None:
    table = tables.approvals
    for each in newer_approvals(offered, approvals(connection)):
        connection.execute(table.delete().where(table.c.item == each.item, table.c.networks == each.networks))
        connection.execute(table.insert().values(asdict(each)))
    note_change(connection)


def has(connection: Connection, reference_id: str) -> bool:
    return connection.scalar(select(_COLUMNS.id).where(_COLUMNS.id == reference_id)) is not None


def note_change(connection: Connection) -> None:
    set_setting(connection, _VERSION, uuid.uuid4().hex)
