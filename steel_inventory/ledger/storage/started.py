"""Inspections that a rig has begun. One that is still here after a crash is closed as not seen."""

from sqlalchemy import Connection, select

from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.ledger.storage.schema.record_tables import started


def note(connection: Connection, inspection: Inspection, rig: str) -> None:
    forget(connection, inspection)
    connection.execute(started.insert().values(id=inspection.id, rig=rig, content=to_json(inspection)))


def forget(connection: Connection, inspection: Inspection) -> None:
    connection.execute(started.delete().where(started.c.id == inspection.id))


def of_rig(connection: Connection, rig: str) -> list[Inspection]:
    rows = connection.scalars(select(started.c.content).where(started.c.rig == rig))
    return [from_json(Inspection, row) for row in rows]
