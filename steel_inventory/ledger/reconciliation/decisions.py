"""What people counted, confirmed and corrected in a stock-take, up to its signature."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, exists, select

from steel_inventory.domain.inspection import LOOKS, RIG_LOOKS, Inspection, Kind
from steel_inventory.domain.status import Status
from steel_inventory.ledger.reconciliation.looks import FOR_EVER_NS, at_locations
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, IN_ORDER, SAVED_BY_PEOPLE, Entry
from steel_inventory.ledger.storage.schema.record_tables import pictures
from steel_inventory.ledger.storage.schema.stock_take_tables import signed_records


@dataclass(frozen=True)
class Decision:
    made_ns: int
    author: str
    before: Inspection | None  # none for a person's own count
    after: Inspection


def is_signed_in(stock_take: StockTake) -> ColumnElement[bool]:
    return exists().where(signed_records.c.record_id == COLUMNS.id, signed_records.c.take == stock_take.name)


def pictured_looks(connection: Connection, stock_take: StockTake, locations: Collection[str]) -> list[Entry]:
    """Those of a signed stock-take at these locations that still have pictures, oldest first."""
    has_pictures = exists().where(pictures.c.record_id == COLUMNS.id)
    return entries.find(connection, at_locations(locations), is_signed_in(stock_take), has_pictures)


def decisions_of(connection: Connection, stock_take: StockTake) -> list[Decision]:
    signed_ns = stock_take.signed_ns or 0
    in_its_period = COLUMNS.stamp_ns.between(stock_take.starts_ns, stock_take.ends_ns - 1)
    is_related = is_signed_in(stock_take) | (in_its_period & COLUMNS.kind.in_((*LOOKS, Kind.PASSAGE)))
    settled = select(COLUMNS.id, COLUMNS.received_ns).where(
        COLUMNS.status.in_(SAVED_BY_PEOPLE),
        COLUMNS.kind.in_((*LOOKS, Kind.PASSAGE)),
        is_related,
        COLUMNS.received_ns <= signed_ns,
    )
    received_ns = dict(connection.execute(settled.order_by(*IN_ORDER)).all())
    first_said, revisions = (
        entries.first_said(connection, received_ns),
        entries.revisions_by_record(connection, received_ns),
    )
    decisions = []
    for record_id in received_ns:
        before = first_said[record_id]
        if before.is_by_a_person:
            decisions.append(Decision(received_ns[record_id], before.rig, None, before))
        for revision in revisions.get(record_id, ()):
            decisions.append(Decision(revision.made_ns, revision.author, before, revision.inspection))
            before = revision.inspection
    scope = set(stock_take.locations)
    kept = [
        each
        for each in decisions
        if each.made_ns <= signed_ns and (not scope or each.after.location in scope)
    ]
    return sorted(kept, key=lambda each: each.made_ns)


def struck_out_at(connection: Connection, stock_take: StockTake) -> set[str]:
    """The locations at which a person voided a rig's look of its period, up to its signature."""
    query = select(COLUMNS.location).where(
        COLUMNS.status == Status.VOID,
        COLUMNS.kind.in_(RIG_LOOKS),
        COLUMNS.stamp_ns.between(stock_take.starts_ns, stock_take.ends_ns - 1),
        COLUMNS.entered_ns <= (stock_take.signed_ns or FOR_EVER_NS),
    )
    return set(connection.scalars(query))
