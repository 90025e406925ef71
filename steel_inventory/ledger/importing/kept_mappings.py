"""People's answers about a layout, kept for its next export."""

import time
from typing import Literal

from sqlalchemy import Connection, select

from steel_inventory.ledger.importing.mapping import KeptMapping
from steel_inventory.ledger.storage.schema.book_tables import mappings

FileKind = Literal["book", "catalogue", "locations"]


def kept(connection: Connection, kind: FileKind) -> list[KeptMapping]:
    """The newest first."""
    rows = connection.execute(
        select(mappings).where(mappings.c.kind == kind).order_by(mappings.c.made_ns.desc())
    )
    return [KeptMapping(tuple(row.headers), row.answers) for row in rows]


def keep(connection: Connection, kind: FileKind, mapping: KeptMapping, author: str) -> None:
    if mapping not in kept(connection, kind)[:1]:
        row = {"kind": kind, "author": author, "headers": mapping.headers, "answers": dict(mapping.answers)}
        connection.execute(mappings.insert().values(made_ns=time.time_ns(), **row))
