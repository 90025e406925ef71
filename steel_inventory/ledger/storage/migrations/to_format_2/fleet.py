"""Rigs report to the ledger, and share lessons and models through it."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from steel_inventory.ledger.storage.migrations.protection import make_append_only


def upgrade() -> None:
    op.create_table(
        "rig_reports", _key("rig"), *_columns(sa.BigInteger, "heard_ns"), *_columns(sa.JSON, "content")
    )
    _create_lessons()
    _create_models()


def _create_lessons() -> None:
    op.create_table(
        "lessons",
        _key("id"),
        *_columns(sa.Text, "rig"),
        *_columns(sa.JSON, "content"),
        sa.Column("taken_back_ns", sa.BigInteger),
        sa.Column("taken_back_by", sa.Text),
    )
    op.create_table(
        "lesson_files",
        _key("lesson_id", sa.Text, sa.ForeignKey("lessons.id")),
        _key("name"),
        *_columns(sa.LargeBinary, "content"),
    )
    op.create_table(
        "approvals",
        _key("item"),
        _key("networks"),
        *_columns(sa.Text, "measured"),
        *_columns(sa.BigInteger, "made_ns"),
    )


def _create_models() -> None:
    def about_a_model() -> list[sa.Column[Any]]:
        return [_key("model", sa.Text, sa.ForeignKey("models.hash")), _key("made_ns", sa.BigInteger)]

    op.create_table(
        "models",
        _key("hash"),
        *_columns(sa.Text, "kind name author"),
        *_columns(sa.BigInteger, "added_ns"),
        *_columns(sa.JSON, "files"),
    )
    op.create_table(
        "model_chunks", _key("digest"), _key("number", sa.Integer), *_columns(sa.LargeBinary, "content")
    )
    op.create_table(
        "model_trials", *about_a_model(), *_columns(sa.Text, "author"), *_columns(sa.JSON, "content")
    )
    op.create_table(
        "model_releases",
        *about_a_model(),
        *_columns(sa.Text, "author note"),
        *_columns(sa.Boolean, "takes_back"),
    )
    for table in ("models", "model_chunks", "model_trials", "model_releases"):
        make_append_only(table)


def _key(name: str, kind: Any = sa.Text, *refers_to: sa.ForeignKey) -> sa.Column[Any]:
    return sa.Column(name, kind, *refers_to, primary_key=True)


def _columns(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]
