"""Keeping the pictures within a size limit.

First the oldest records that nothing needs lose all their pictures. Then the oldest of which key pictures
are enough are thinned to those. The choice is made on a snapshot, so no writer waits for it.
"""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, exists, func, select, true

from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.evidence_limit import EvidenceLimit, Overrun, note_overrun
from steel_inventory.ledger.reconciliation.results import Result
from steel_inventory.ledger.reconciliation.reviews import open_cases
from steel_inventory.ledger.reconciliation.stock_takes import not_cancelled
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.database import Ledger, setting
from steel_inventory.ledger.storage.schema.record_tables import outbox, pictures
from steel_inventory.ledger.storage.schema.stock_take_tables import sign_offs, signed_records

_PRUNE_TO = 0.95  # of the limit, so that not every new picture starts another pruning
_NEGLECTED_BEYOND, _NEGLECTED_AFTER_NS = 1.05, 600 * 10**9
_RECORDS_A_TRANSACTION = 20


class _Stored(NamedTuple):
    record_id: str
    all_bytes: int
    spare_bytes: int  # beyond its key pictures
    is_signed: bool  # then its key pictures are not among `all_bytes`


@dataclass
class _Needed:
    waiting: set[str]
    in_unsigned: set[str] = field(default_factory=set)
    whole: set[str] = field(default_factory=set)  # of those in unsigned stock-takes


def limit_bytes(connection: Connection) -> int:
    return EvidenceLimit.of(connection).limit_bytes


def stored_bytes(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(pictures.c.bytes))) or 0)


def is_neglected(ledger: Ledger) -> bool:
    """Whether no page keeps this ledger within its limit. A page does so far more cheaply than a rig."""
    with ledger.reading() as connection:
        overrun = Overrun.of(connection)
        if overrun and 0 <= time.time_ns() - overrun.noted_ns < _NEGLECTED_AFTER_NS:
            return False
        return stored_bytes(connection) > _NEGLECTED_BEYOND * limit_bytes(connection)


def prune(ledger: Ledger) -> int:
    """Returns the bytes that must stay beyond the limit, of which it also leaves a note."""
    with ledger.reading() as connection:
        noted, (removed, thinned, overrun) = Overrun.of(connection), _choose(connection)
    _delete(ledger, removed, true())
    _delete(ledger, thinned, ~pictures.c.is_key)
    if overrun or noted:
        with ledger.writing() as connection:
            note_overrun(connection, overrun)
    return overrun.excess_bytes if overrun else 0


def _choose(connection: Connection) -> tuple[list[str], list[str], Overrun | None]:
    """The records to lose all pictures, and those to be thinned."""
    limit, total_bytes = EvidenceLimit.of(connection), stored_bytes(connection)
    if total_bytes <= limit.limit_bytes:
        return [], [], None
    stored, needed = _not_kept_by_a_signature(connection, limit), _needed(connection)
    waiting = [each for each in stored if each.record_id in needed.waiting]
    others = [each for each in stored if each.record_id not in needed.waiting]
    in_stock_takes = [each for each in others if each.is_signed or each.record_id in needed.in_unsigned]
    unneeded = [each for each in others if not (each.is_signed or each.record_id in needed.in_unsigned)]
    left_bytes, removed, thinned = total_bytes, [], []
    for each in unneeded:
        if left_bytes > _PRUNE_TO * limit.limit_bytes:
            removed.append(each.record_id)
            left_bytes -= each.all_bytes
    for each in in_stock_takes:
        if (
            left_bytes > _PRUNE_TO * limit.limit_bytes
            and each.spare_bytes
            and each.record_id not in needed.whole
        ):
            thinned.append(each.record_id)
            left_bytes -= each.spare_bytes
    if left_bytes <= limit.limit_bytes:
        return removed, thinned, None
    signed_bytes = total_bytes - sum(each.all_bytes for each in stored)
    waiting_bytes = sum(each.all_bytes for each in waiting)
    unsigned_bytes = left_bytes - signed_bytes - waiting_bytes
    return (
        removed,
        thinned,
        Overrun(time.time_ns(), limit.limit_bytes, signed_bytes, unsigned_bytes, waiting_bytes),
    )


def _not_kept_by_a_signature(connection: Connection, limit: EvidenceLimit) -> list[_Stored]:
    """Oldest first."""
    since_ns = max(0, time.time_ns() - limit.keep_signed_days * DAY_NS) if limit.keep_signed_days else 0
    takes = select(sign_offs.c.take).where(sign_offs.c.signed_ns >= since_ns)
    is_signed = exists().where(
        signed_records.c.record_id == pictures.c.record_id, signed_records.c.take.in_(takes)
    )
    is_kept = (
        is_signed.where(pictures.c.is_key | signed_records.c.needs_every_view)
        if limit.thin_signed
        else is_signed
    )
    spare_bytes = case((pictures.c.is_key, 0), else_=pictures.c.bytes)
    query = select(pictures.c.record_id, func.sum(pictures.c.bytes), func.sum(spare_bytes), is_signed)
    query = query.where(~is_kept).group_by(pictures.c.at_ns, pictures.c.record_id).order_by(pictures.c.at_ns)
    return [
        _Stored(record, int(size), int(spare), signed)
        for record, size, spare, signed in connection.execute(query)
    ]


def _needed(connection: Connection) -> _Needed:
    if setting(connection, "central"):
        # Reviews and stock-takes happen in the central ledger, which keeps its own copy of their pictures.
        return _Needed(set(connection.scalars(select(outbox.c.record_id))))
    needed = _Needed({case.entry.id for case in open_cases(connection)})
    for stock_take in not_cancelled(connection):
        if stock_take.awaits_signing(time.time_ns()):
            result = Result(connection, stock_take)
            needed.in_unsigned |= result.looks(needing_every_view=False)
            needed.whole |= result.looks(needing_every_view=True)
    needed.in_unsigned |= needed.whole
    return needed


def _delete(ledger: Ledger, record_ids: list[str], which: ColumnElement[bool]) -> None:
    for start in range(0, len(record_ids), _RECORDS_A_TRANSACTION):
        some = among(pictures.c.record_id, record_ids[start : start + _RECORDS_A_TRANSACTION])
        with ledger.writing() as connection:
            connection.execute(pictures.delete().where(some, which))
