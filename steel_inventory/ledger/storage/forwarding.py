"""From a rig's own ledger to the central one."""

import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Table, func, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.status import Status
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.database import Ledger, LedgerError, setting
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.schema import record_tables as tables

# Where a record's rows are, and which column names the record.
_PARTS = (
    (tables.records, "id"),
    (tables.entries, "id"),
    (tables.corrections, "record_id"),  # from before the ledger had a central one
    (tables.pictures, "record_id"),
)


def waiting(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(tables.outbox)) or 0


def require_alike(there: Connection, central: Ledger, visitor: str, practice: bool) -> None:
    if bool(setting(there, "practice")) != practice:
        raise InputError(f"{visitor} and {central.name}: only one is for practice, so they stay apart")


def forward(local: Ledger, central: Ledger, go_on: Callable[[], bool] = lambda: True) -> int:
    """Each record goes whole, with its pictures, and leaves the outbox only once it is safely there."""
    with local.reading() as here, central.reading() as there:
        require_alike(there, central, local.name, bool(setting(here, "practice")))
        if local.name == central.name:
            raise InputError(f"{local.name} cannot forward to itself")
        queue = select(COLUMNS.id).join(tables.outbox, COLUMNS.id == tables.outbox.c.record_id)
        oldest_first = here.scalars(queue.order_by(COLUMNS.stamp_ns)).all()
    sent = 0
    for record_id in oldest_first:
        if not go_on():
            break
        with local.reading() as here:
            rows = _rows_of(here, record_id)
        _deliver(central, record_id, rows)
        with local.writing() as here:
            here.execute(tables.outbox.delete().where(tables.outbox.c.record_id == record_id))
        sent += 1
    return sent


def queue_what_it_lacks(local: Ledger, central: Ledger) -> None:
    """A central ledger that was restored has lost what was forwarded since its backup."""
    with local.reading() as here, central.reading() as there:
        require_alike(there, central, local.name, bool(setting(here, "practice")))
        finished = set(here.scalars(select(COLUMNS.id).where(COLUMNS.status != Status.DRAFT)))
        lacking = finished - set(there.scalars(select(COLUMNS.id).where(among(COLUMNS.id, finished))))
    with local.writing() as here:
        for record_id in lacking - set(here.scalars(select(tables.outbox.c.record_id))):
            entries.queue_for_forwarding(here, record_id)


def _rows_of(connection: Connection, record_id: str) -> dict[Table, list[dict[str, Any]]]:
    return {
        table: [row._asdict() for row in connection.execute(select(table).where(table.c[name] == record_id))]
        for table, name in _PARTS
    }


def _deliver(central: Ledger, record_id: str, rows: dict[Table, list[dict[str, Any]]]) -> None:
    rows[tables.entries][0]["received_ns"] = time.time_ns()
    try:
        with central.writing(alone=False) as there:
            for table in filter(rows.get, rows):
                there.execute(table.insert(), rows[table])
    except LedgerError:
        # An earlier try may have arrived without this rig hearing of it.
        with central.reading() as there:
            if not entries.find(there, COLUMNS.id == record_id):
                raise
