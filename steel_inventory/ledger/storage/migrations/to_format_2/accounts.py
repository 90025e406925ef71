"""Accounts get roles, sessions move to the server, and programs get tokens."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    # Until now every account could do everything.
    op.add_column("users", sa.Column("role", sa.Text, nullable=False, server_default="admin"))
    with op.batch_alter_table("users") as users:
        users.alter_column("role", server_default=None)
        users.drop_column("session_key")
    op.create_table(
        "sessions",
        sa.Column("key_hash", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("ends_ns", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("token_hash", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("made_ns", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "answered_writes",
        sa.Column("caller", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("request_hash", sa.Text, nullable=False),
        sa.Column("status", sa.Integer, nullable=False),
        sa.Column("answer", sa.JSON, nullable=False),
    )
