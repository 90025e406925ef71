"""The signature, which freezes a stock-take's lines and exports."""

import hashlib
import time
from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from steel_inventory.domain.inspection import LOOKS, MOVEMENTS
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.reconciliation import count_lists, exports, stock_takes
from steel_inventory.ledger.reconciliation.concurrent_edits import AlreadySettled
from steel_inventory.ledger.reconciliation.left_out import LeftOut, left_out_of
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.results import Result, lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.ledger.storage.schema import stock_take_tables as tables
from steel_inventory.ledger.time_zone import site_clock


def fingerprint_of(stock_take: StockTake, lines: Sequence[Line], left_out: Sequence[LeftOut]) -> str:
    """Of all that a person reads before signing."""
    read = stock_take.revision, list(lines), [(each.entry.id, each.entry.revision) for each in left_out]
    return hashlib.sha256(repr(read).encode()).hexdigest()[:16]


def sign(connection: Connection, name: str, author: str, fingerprint: str | None = None) -> list[Line]:
    """`fingerprint` is that of what the person has read."""
    stock_take, author = stock_takes.find_open(connection, name), name_of("author", author)
    result, clock = Result(connection, stock_take), site_clock(connection)
    lines = result.lines
    left_out = left_out_of(connection, stock_take, lines)
    if fingerprint not in (None, fingerprint_of(stock_take, lines, left_out)):
        raise AlreadySettled("the stock-take changed while you were reading it; check it again, then sign")

    # What was saved before this must not seem to be from after it, even if the clock was set back.
    now = max(time.time_ns(), entries.last_saved_ns(connection))
    about = [stock_take.title(clock), f"Signed by {author} on {clock.shown(now)}"]
    files = {"csv": exports.as_csv(lines, clock), "xlsx": exports.as_xlsx(lines, about, clock)}
    signature = {"take": stock_take.name, "signed_ns": now, "author": author, "lines": to_json(lines)}
    connection.execute(tables.sign_offs.insert().values(**signature, **files))
    looks = [look for comparison in result.by_location.values() for look in comparison.looks]
    if signed := [{"take": stock_take.name, "record_id": look.id} for look in looks]:
        connection.execute(tables.signed_records.insert(), signed)
    count_lists.close_all(connection, stock_take)
    return lines


def export(connection: Connection, stock_take: StockTake, ending: str) -> bytes:
    """A signed stock-take gives the very bytes that were made at its signing."""
    if stock_take.signed_ns:
        table = tables.sign_offs.c
        return bytes(connection.scalars(select(table[ending]).where(table.take == stock_take.name)).one())
    lines, clock = lines_of(connection, stock_take), site_clock(connection)
    if ending == "csv":
        return exports.as_csv(lines, clock)
    state = f"Cancelled by {stock_take.cancelled_by}" if stock_take.cancelled_by else "Not signed"
    return exports.as_xlsx(lines, [stock_take.title(clock), state], clock)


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
    return sum(late for place, late in by_location if stock_take.covers(place))
