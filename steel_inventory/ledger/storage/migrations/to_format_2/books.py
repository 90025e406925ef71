"""Books keep how their files were written. Mappings and the list of locations are new."""

import sqlalchemy as sa
from alembic import op

from steel_inventory.ledger.storage.migrations.protection import make_append_only


def upgrade() -> None:
    op.add_column("books", sa.Column("layouts", sa.JSON))
    op.add_column("book_lines", sa.Column("source", sa.JSON))
    op.create_table(
        "mappings",
        sa.Column("made_ns", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("headers", sa.JSON, nullable=False),
        sa.Column("answers", sa.JSON, nullable=False),
    )
    make_append_only("mappings")
    op.create_table(
        "locations",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("zone", sa.Text, nullable=False),
        sa.Column("x_m", sa.Float),
        sa.Column("y_m", sa.Float),
        sa.Column("heading_deg", sa.Float),
        sa.Column("shelf_height_m", sa.Float),
        sa.Column("label", sa.Text, nullable=False),
    )
