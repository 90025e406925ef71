"""One record with observations and coded reasons."""

from steel_inventory.ledger.storage.migrations.to_format_2 import (
    accounts,
    books,
    fleet,
    records,
    stock_takes,
    work,
)

revision, down_revision = "2", "1"


def upgrade() -> None:
    for area in (records, books, stock_takes, accounts, fleet, work):
        area.upgrade()
