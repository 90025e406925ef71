"""The tables, one module an area."""

from steel_inventory.ledger.storage.schema import (
    account_tables,
    book_tables,
    fleet_tables,
    record_tables,
    stock_take_tables,
    work_tables,
)
from steel_inventory.ledger.storage.schema.base import FORMAT, metadata

__all__ = [
    "FORMAT",
    "account_tables",
    "book_tables",
    "fleet_tables",
    "metadata",
    "record_tables",
    "stock_take_tables",
    "work_tables",
]
