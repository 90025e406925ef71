"""Each rig's latest report."""

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import NotFound
from steel_inventory.domain.fleet import RigReport
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.ledger.storage.schema.fleet_tables import rig_reports as table
from steel_inventory.ledger.work.turns import Turn


def now_ns(connection: Connection) -> int:
    """By the database's clock, so that a rig with a wrong one is neither taken for silent nor for alive."""
    return Turn.on(connection).now_ns


def keep(connection: Connection, report: RigReport) -> None:
    row = {"heard_ns": now_ns(connection), "content": to_json(report)}
    if not connection.execute(table.update().where(table.c.rig == report.rig).values(row)).rowcount:
        connection.execute(table.insert().values(rig=report.rig, **row))


def latest(connection: Connection) -> list[tuple[RigReport, int]]:
    """With when each was heard."""
    return [(from_json(RigReport, row.content), row.heard_ns) for row in connection.execute(select(table))]


def forget(connection: Connection, rig: str) -> None:
    if not connection.execute(table.delete().where(table.c.rig == rig)).rowcount:
        raise NotFound(f"no rig named {rig} has reported")
