"""The signature, which freezes a stock-take's lines and exports."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from sqlalchemy import Connection, and_, column, func, literal, select, table

from steel_inventory.domain.inspection import LOOKS, MOVEMENTS
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.bulk_work import bulk_work
from steel_inventory.ledger.reconciliation import count_lists, frozen_lines, signatures_under_way, stock_takes
from steel_inventory.ledger.reconciliation.concurrent_edits import AlreadySettled
from steel_inventory.ledger.reconciliation.decisions import is_signed_in
from steel_inventory.ledger.reconciliation.exports import Export
from steel_inventory.ledger.reconciliation.left_out import LeftOut, left_out_of
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.looks import IS_A_LOOK
from steel_inventory.ledger.reconciliation.results import Result, lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.among import each_of
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.schema import stock_take_tables as tables
from steel_inventory.ledger.time_zone import site_clock


def fingerprint_of(stock_take: StockTake, lines: Sequence[Line], left_out: Sequence[LeftOut]) -> str:
    """Of all that a person reads before signing."""
    read = stock_take.revision, list(lines), [(each.entry.id, each.entry.revision) for each in left_out]
    return hashlib.sha256(repr(read).encode()).hexdigest()[:16]


@bulk_work()
def sign(ledger: Ledger, name: str, author: str, fingerprint: str | None = None) -> list[Line]:
    """It signs the ledger as it is now, while others go on writing. What they write comes after it.

    `fingerprint` is that of what the person has read.
    """
    author = name_of("author", author)
    with ExitStack() as afterwards:
        with ledger.reading() as snapshot:
            with (
                ledger.entering() as pause
            ):  # nobody is halfway through saving, so the moment divides them all
                stock_take = stock_takes.find_open(snapshot, name)
                last_saved_ns = entries.last_saved_ns(snapshot)
                # What was saved before this must not seem to be later, even if the clock was set back.
                signed_ns = max(time.time_ns(), last_saved_ns)
                signatures_under_way.begin(pause, stock_take.name, signed_ns)
            afterwards.callback(_no_longer_under_way, ledger, stock_take, signed_ns)
            result, clock = Result(snapshot, stock_take), site_clock(snapshot)
            lines = result.lines
            if fingerprint is not None:
                left_out = left_out_of(snapshot, stock_take, lines)
                _refuse_if_changed(fingerprint != fingerprint_of(stock_take, lines, left_out))
            looks = {every_view: result.looks(needing_every_view=every_view) for every_view in (False, True)}

        signature = _signature(stock_take, lines, author, signed_ns, clock)
        with _unless_signed_by_another(ledger, name), ledger.writing(alone=False) as connection:
            _store(connection, stock_take, signature, looks)
            ledger.take_turn(connection)
            _refuse_if_changed(stock_takes.find(connection, name).revision != stock_take.revision)
            _refuse_if_changed(entries.any_saved_between(connection, last_saved_ns, signed_ns))
            count_lists.close_all(connection, stock_take)
    return lines


def _signature(
    stock_take: StockTake, lines: Sequence[Line], author: str, signed_ns: int, clock: SiteClock
) -> dict[str, object]:
    files = Export(lines, clock)
    about = [stock_take.title(clock), f"Signed by {author} on {clock.shown(signed_ns)}"]
    frozen = {"lines": frozen_lines.as_text(lines), "csv": files.as_csv(), "xlsx": files.as_xlsx(about)}
    return {"take": stock_take.name, "signed_ns": signed_ns, "author": author, **frozen}


@contextmanager
def _unless_signed_by_another(ledger: Ledger, name: str) -> Iterator[None]:
    """The database refuses a second signature, but does not say whose the first is."""
    try:
        yield
    except LedgerError:
        with ledger.reading() as connection:
            stock_takes.find_open(connection, name)
        raise


def _no_longer_under_way(ledger: Ledger, stock_take: StockTake, signed_ns: int) -> None:
    with suppress(LedgerError), ledger.writing() as connection:  # the note lapses by itself, too
        signatures_under_way.end(connection, stock_take.name, signed_ns)


def _refuse_if_changed(has_changed: bool) -> None:
    if has_changed:
        raise AlreadySettled("the stock-take changed while you were reading it; check it again, then sign")


def _store(
    connection: Connection, stock_take: StockTake, signature: dict[str, object], looks: dict[bool, set[str]]
) -> None:
    as_given = table(tables.sign_offs.name, *map(column, signature))  # the lines are JSON already
    connection.execute(as_given.insert(), signature)
    for needs_every_view, record_ids in looks.items():
        rows = select(each_of(record_ids).c.value, literal(stock_take.name), literal(needs_every_view))
        connection.execute(tables.signed_records.insert().from_select(tables.signed_records.c.keys(), rows))


def export(connection: Connection, stock_take: StockTake, ending: str) -> bytes:
    """A signed stock-take gives the very bytes that were made at its signing."""
    if stock_take.signed_ns:
        signed = tables.sign_offs.c
        return bytes(connection.scalars(select(signed[ending]).where(signed.take == stock_take.name)).one())
    clock = site_clock(connection)
    files = Export(lines_of(connection, stock_take), clock)
    if ending == "csv":
        return files.as_csv()
    state = f"Cancelled by {stock_take.cancelled_by}" if stock_take.cancelled_by else "Not signed"
    return files.as_xlsx([stock_take.title(clock), state])


def arrived_after_signing(connection: Connection, stock_take: StockTake) -> int:
    """Records from before the signature that came or were corrected too late for it."""
    if not (signed_ns := stock_take.signed_ns):
        return 0
    is_corrected_later = (COLUMNS.revision > 0) & (COLUMNS.entered_ns > signed_ns)
    query = select(COLUMNS.location, func.count()).where(
        COLUMNS.stamp_ns.between(stock_take.starts_ns, min(stock_take.ends_ns - 1, signed_ns)),
        COLUMNS.location != "",
        COLUMNS.kind.in_(LOOKS + MOVEMENTS),
        # A rig notes the arrival by its own clock, and before the record is there.
        (COLUMNS.received_ns > signed_ns) | is_corrected_later | and_(*IS_A_LOOK, ~is_signed_in(stock_take)),
    )
    by_location = connection.execute(query.group_by(COLUMNS.location))
    return sum(late for place, late in by_location if stock_take.covers(place))
