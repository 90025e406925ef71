"""What people counted, confirmed and corrected in a stock-take, up to its signature."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, select

from steel_inventory.domain.inspection import LOOKS, Inspection, Kind
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.ledger.storage.schema.stock_take_tables import signed_records


@dataclass(frozen=True)
class Decision:
    made_ns: int
    author: str
    before: Inspection | None  # none for a person's own count
    after: Inspection


def signed_looks(connection: Connection, stock_take: StockTake) -> list[Entry]:
    """Oldest first."""
    return entries.find(connection, COLUMNS.id.in_(_signed_ids(stock_take)))


def decisions_of(connection: Connection, stock_take: StockTake) -> list[Decision]:
    signed_ns = stock_take.signed_ns or 0
    in_its_period = COLUMNS.stamp_ns.between(stock_take.starts_ns, stock_take.ends_ns - 1)
    is_related = COLUMNS.id.in_(_signed_ids(stock_take)) | (
        in_its_period & COLUMNS.kind.in_((*LOOKS, Kind.PASSAGE))
    )
    decisions = []
    for entry in entries.find(
        connection, is_related, COLUMNS.settled_by != "", COLUMNS.received_ns <= signed_ns
    ):
        before = entries.as_recorded(connection, entry.id)
        if before.is_by_a_person:
            decisions.append(Decision(entry.received_ns, before.rig, None, before))
        for revision in entries.revisions_of(connection, entry.id):
            decisions.append(Decision(revision.made_ns, revision.author, before, revision.inspection))
            before = revision.inspection
    scope = set(stock_take.locations)
    kept = [
        each
        for each in decisions
        if each.made_ns <= signed_ns and (not scope or each.after.location in scope)
    ]
    return sorted(kept, key=lambda each: each.made_ns)


def _signed_ids(stock_take: StockTake) -> Select[Any]:
    return select(signed_records.c.record_id).where(signed_records.c.take == stock_take.name)
