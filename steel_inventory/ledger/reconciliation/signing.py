"""The signature, which freezes a stock-take's lines and exports."""

import time

from sqlalchemy import Connection, func, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import LOOKS, MOVEMENTS
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.values import name_of, shown
from steel_inventory.ledger.reconciliation import exports, stock_takes
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.ledger.storage.schema import stock_take_tables as tables


def sign(connection: Connection, name: str, author: str, fingerprint: str | None = None) -> list[Line]:
    """`fingerprint` is that of the lines which the person has read."""
    stock_take = stock_takes.find(connection, name_of("stock-take's name", name))
    if stock_take.signed_ns:
        raise InputError(f"{stock_take.signed_by} signed {stock_take.name} on {shown(stock_take.signed_ns)}")
    lines, now, author = (
        stock_takes.lines_of(connection, stock_take),
        time.time_ns(),
        name_of("author", author),
    )
    if fingerprint not in (None, exports.fingerprint(lines)):
        raise InputError("the stock-take changed while you were reading it; check it again, then sign")
    about = [stock_take.title, f"Signed by {author} on {shown(now)}"]
    files = {"csv": exports.as_csv(lines), "xlsx": exports.as_xlsx(lines, about)}
    signature = {"take": stock_take.name, "signed_ns": now, "author": author, "lines": to_json(lines)}
    connection.execute(tables.sign_offs.insert().values(**signature, **files))
    looks = stock_takes.looks_of(connection, stock_take).values()
    if signed := [{"take": stock_take.name, "record_id": look.id} for each in looks for look in each]:
        connection.execute(tables.signed_records.insert(), signed)
    return lines


def export(connection: Connection, stock_take: StockTake, ending: str) -> bytes:
    """A signed stock-take gives the very bytes that were made at its signing."""
    if stock_take.signed_ns:
        table = tables.sign_offs.c
        return bytes(connection.scalars(select(table[ending]).where(table.take == stock_take.name)).one())
    lines = stock_takes.lines_of(connection, stock_take)
    return (
        exports.as_csv(lines) if ending == "csv" else exports.as_xlsx(lines, [stock_take.title, "Not signed"])
    )


def arrived_after_signing(connection: Connection, stock_take: StockTake) -> int:
    """Records from before the signature that came or were corrected too late for it."""
    if not (signed_ns := stock_take.signed_ns):
        return 0
    corrections = record_tables.corrections.c
    corrected_later = select(corrections.record_id).where(corrections.made_ns > signed_ns)
    query = select(COLUMNS.location, func.count()).where(
        COLUMNS.stamp_ns.between(stock_take.starts_ns, min(stock_take.ends_ns - 1, signed_ns)),
        COLUMNS.location != "",
        COLUMNS.kind.in_(LOOKS + MOVEMENTS),
        (COLUMNS.received_ns > signed_ns) | COLUMNS.id.in_(corrected_later),
    )
    by_location = connection.execute(query.group_by(COLUMNS.location))
    return sum(
        late for place, late in by_location if not stock_take.locations or place in stock_take.locations
    )
