"""Stock-takes get changes and count lists, and signed lines coded reasons. Signed files are not touched."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from steel_inventory.domain.format_1 import upgraded_reasons
from steel_inventory.domain.record_json import from_json
from steel_inventory.ledger.reconciliation.frozen_lines import as_text
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.storage.migrations.protection import make_append_only, rewriting

_SIGN_OFFS = sa.table("sign_offs", sa.column("take"), sa.column("lines", sa.JSON))
_ENTRIES = sa.table("entries", sa.column("id"), sa.column("rig"), sa.column("kind"))


def upgrade() -> None:
    _create_tables()
    op.add_column(
        "signed_records", sa.Column("needs_every_view", sa.Boolean, nullable=False, server_default=sa.true())
    )
    connection = op.get_bind()
    swept = _ENTRIES.c.kind.in_(("sweep", "manual"))
    rigs = set(connection.scalars(sa.select(_ENTRIES.c.rig).where(swept).distinct()))
    with rewriting("sign_offs"):
        for name in connection.scalars(sa.select(_SIGN_OFFS.c.take)).all():
            this_one = _SIGN_OFFS.c.take == name
            lines = connection.scalars(sa.select(_SIGN_OFFS.c.lines).where(this_one)).one()
            upgraded = json.loads(as_text([from_json(Line, _line(line, rigs)) for line in lines]))
            connection.execute(_SIGN_OFFS.update().where(this_one).values(lines=upgraded))


def _create_tables() -> None:
    def columns(kind: Any, names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False) for name in names.split()]

    op.create_table(
        "take_changes",
        sa.Column("take", sa.Text, sa.ForeignKey("takes.name"), primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        *columns(sa.BigInteger, "made_ns starts_ns ends_ns"),
        *columns(sa.Text, "author"),
        *columns(sa.JSON, "locations"),
        *columns(sa.Boolean, "is_cancelled"),
    )
    make_append_only("take_changes")
    op.create_table(
        "count_lists",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *columns(sa.Text, "take counter author"),
        *columns(sa.BigInteger, "handed_ns"),
        *columns(sa.JSON, "locations"),
        *columns(sa.Boolean, "is_closed"),
    )


def _line(old: dict[str, Any], rigs: set[str]) -> dict[str, Any]:
    by_a_person = bool(old["counted_by"]) and old["counted_by"] not in rigs
    return old | upgraded_reasons(filter(None, [old["note"]])) | {"by_a_person": by_a_person}
