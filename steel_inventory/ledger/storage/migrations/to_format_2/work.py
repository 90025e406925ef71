"""Visits and work lists are new."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    def keys(names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, sa.Text, primary_key=True) for name in names.split()]

    def columns(kind: Any, names: str, nullable: bool = False) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=nullable) for name in names.split()]

    op.create_table(
        "visits",
        *keys("id"),
        *columns(sa.Text, "take location rig record_id note"),
        *columns(sa.BigInteger, "taken_ns ends_ns"),
        *columns(sa.Text, "outcome", nullable=True),
        *columns(sa.JSON, "content"),
        sa.Index("visits_by_location", "location", "take"),
        sa.Index("visits_by_rig", "rig", "taken_ns"),
        sa.Index("visits_by_outcome", "outcome", "ends_ns"),
    )
    op.create_table(
        "rigs_at_work",
        *keys("take rig"),
        *columns(sa.BigInteger, "heard_ns"),
        *columns(sa.Boolean, "drives_by_name"),
    )
    op.create_table(
        "work_lists",
        *keys("take"),
        *columns(sa.Text, "basis"),
        *columns(sa.JSON, "version"),
    )
    op.create_table(
        "work_places",
        *keys("take location"),
        *columns(sa.Integer, "aisle position looks"),
        *columns(sa.Float, "x_m y_m", nullable=True),
        *columns(sa.Boolean, "has_pose is_last_resort"),
        *columns(sa.Text, "state rig"),
        *columns(sa.BigInteger, "due_ns"),
        *columns(sa.BigInteger, "review_ns", nullable=True),
        *columns(sa.JSON, "why", nullable=True),
        sa.Index("work_places_by_aisle", "take", "aisle"),
        sa.Index("work_places_by_review", "take", "review_ns"),
    )
