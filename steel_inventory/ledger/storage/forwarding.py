"""From a rig's own ledger to the central one."""

import time
from collections.abc import Callable
from dataclasses import asdict

from sqlalchemy import Connection, func, select

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.ledger.storage.database import Ledger, LedgerError, setting
from steel_inventory.ledger.storage.entries import COLUMNS


def waiting(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(schema.outbox)) or 0


def forward(local: Ledger, central: Ledger, go_on: Callable[[], bool] = lambda: True) -> int:
    """Each record goes whole, with its pictures, and leaves the outbox only once it is safely there."""
    with local.reading() as here, central.reading() as there:
        if bool(setting(here, "practice")) != bool(setting(there, "practice")):
            raise InputError(f"{local.name} and {central.name}: only one is for practice, so they stay apart")
        if local.name == central.name:
            raise InputError(f"{local.name} cannot forward to itself")
        queue = select(COLUMNS.id).join(schema.outbox, COLUMNS.id == schema.outbox.c.record_id)
        oldest_first = here.scalars(queue.order_by(COLUMNS.at_ns)).all()
    sent = 0
    for record_id in oldest_first:
        if not go_on():
            break
        with local.reading() as here:
            entry, details = entries.as_recorded(here, record_id)
            made_here = select(schema.corrections).where(schema.corrections.c.record_id == record_id)
            corrections = [row._asdict() for row in here.execute(made_here)]
            as_it_stands = asdict(entries.one(here, record_id)) | {"received_ns": time.time_ns()}
            names = entries.picture_names(here, record_id)
            pictures = {name: entries.picture(here, record_id, name) or b"" for name in names}
        try:
            with central.writing(alone=False) as there:
                entries.add(there, entry, details, pictures)
                there.execute(schema.entries.update().where(COLUMNS.id == record_id).values(as_it_stands))
                if corrections:  # from before this ledger had a central one
                    there.execute(schema.corrections.insert(), corrections)
        except LedgerError:
            # An earlier try may have arrived without this rig hearing of it.
            with central.reading() as there:
                if not entries.find(there, COLUMNS.id == record_id):
                    raise
        with local.writing() as here:
            here.execute(schema.outbox.delete().where(schema.outbox.c.record_id == record_id))
        sent += 1
    return sent
