"""Signed lines get coded reasons and ranges. The signed CSV and xlsx files are not touched."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from steel_inventory.domain.format_1 import upgraded_reasons
from steel_inventory.ledger.storage.migrations.protection import rewriting

_SIGN_OFFS = sa.table("sign_offs", sa.column("take"), sa.column("lines", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    with rewriting("sign_offs"):
        for name in connection.scalars(sa.select(_SIGN_OFFS.c.take)).all():
            this_one = _SIGN_OFFS.c.take == name
            lines = connection.scalars(sa.select(_SIGN_OFFS.c.lines).where(this_one)).one()
            connection.execute(_SIGN_OFFS.update().where(this_one).values(lines=list(map(_line, lines))))


def _line(old: dict[str, Any]) -> dict[str, Any]:
    return old | upgraded_reasons(filter(None, [old["note"]]))
