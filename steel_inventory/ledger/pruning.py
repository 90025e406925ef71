"""Keeping the pictures within a size limit."""

from sqlalchemy import Connection, func, select

from steel_inventory.ledger.reconciliation.reviews import open_cases
from steel_inventory.ledger.storage.database import Ledger, setting
from steel_inventory.ledger.storage.schema import record_tables, stock_take_tables

DEFAULT_LIMIT_BYTES = 10 * 10**9
_PRUNE_TO = 0.95  # of the limit, so that not every new picture starts another pruning
_RECORDS_A_STATEMENT = 200


def limit_bytes(connection: Connection) -> int:
    return int(setting(connection, "evidence_limit_bytes") or DEFAULT_LIMIT_BYTES)


def stored_bytes(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(record_tables.pictures.c.bytes))) or 0)


def prune(ledger: Ledger) -> int:
    """Remove the oldest settled pictures. Returns the bytes that must stay beyond the limit."""
    with ledger.reading() as connection:
        if stored_bytes(connection) <= limit_bytes(connection):
            return 0
    table = record_tables.pictures.c
    with ledger.writing() as connection:
        limit, stored, needed = limit_bytes(connection), stored_bytes(connection), _needed(connection)
        by_age = select(table.record_id, func.sum(table.bytes)).group_by(table.at_ns, table.record_id)
        removed = []
        for record_id, size in connection.execute(by_age.order_by(table.at_ns)).all():
            if stored > _PRUNE_TO * limit and record_id not in needed:
                removed.append(record_id)
                stored -= int(size)
        for start in range(0, len(removed), _RECORDS_A_STATEMENT):
            connection.execute(
                record_tables.pictures.delete().where(
                    table.record_id.in_(removed[start : start + _RECORDS_A_STATEMENT])
                )
            )
    return max(0, stored - limit)


def _needed(connection: Connection) -> set[str]:
    signed = set(connection.scalars(select(stock_take_tables.signed_records.c.record_id)))
    if setting(connection, "central"):
        # Reviews happen in the central ledger, which keeps its own copy of their pictures.
        return signed | set(connection.scalars(select(record_tables.outbox.c.record_id)))
    return signed | {case.entry.id for case in open_cases(connection)}
