"""The picture files of records."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.key_views import spare_pictures
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.schema.record_tables import pictures


def add(connection: Connection, inspection: Inspection, files: Mapping[str, bytes]) -> None:
    spare = spare_pictures(inspection) if files else ()
    for name, content in files.items():
        row = {"record_id": inspection.id, "name": name, "at_ns": inspection.stamp_ns, "bytes": len(content)}
        connection.execute(pictures.insert().values(**row, is_key=name not in spare, content=content))


def names(connection: Connection, record_id: str) -> list[str]:
    return sorted(connection.scalars(select(pictures.c.name).where(pictures.c.record_id == record_id)))


def content(connection: Connection, record_id: str, name: str) -> bytes | None:
    query = select(pictures.c.content).where(pictures.c.record_id == record_id, pictures.c.name == name)
    found: bytes | None = connection.scalar(query)
    return found


def records_with_any(connection: Connection, record_ids: Collection[str]) -> set[str]:
    return set(
        connection.scalars(select(pictures.c.record_id).where(among(pictures.c.record_id, record_ids)))
    )
