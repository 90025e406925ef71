"""Whatever a person saved is in a stock-take's result, or is listed beside it with the reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from steel_inventory.domain.inspection import LOOKS, MOVEMENTS, Kind
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.left_out import LeftOutReason
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.domain.status import Status
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.reconciliation import signatures_under_way
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.results import lines_of
from steel_inventory.ledger.reconciliation.stock_takes import (
    ABANDONED_AFTER_NS,
    StockTake,
    every_stock_take,
    not_cancelled,
)
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, SAVED_BY_PEOPLE, Entry
from steel_inventory.ledger.time_zone import site_clock

_EARLY_BY_NS = DAY_NS  # a count saved this long before a stock-take may still have been meant for it


@dataclass(frozen=True)
class LeftOut:
    entry: Entry
    reason: Reason


class _Saved(NamedTuple):
    """As little of a record as tells which stock-takes have it, since there may be thousands."""

    id: str
    kind: str
    status: str
    location: str
    to_location: str
    stamp_ns: int
    entered_ns: int
    received_ns: int

    @property
    def is_a_count(self) -> bool:
        return self.kind in LOOKS and self.status == Status.CONFIRMED

    @property
    def what(self) -> str:
        if self.status == Status.VOID:
            return "change"
        return "count" if self.is_a_count else Kind(self.kind).value

    def is_late_for(self, stock_take: StockTake) -> bool:
        signed_ns = stock_take.signed_ns
        return signed_ns is not None and max(self.entered_ns, self.received_ns) > signed_ns

    def falls_within(self, stock_take: StockTake) -> bool:
        places = filter(None, (self.location, self.to_location))
        return stock_take.spans(self.stamp_ns) and any(map(stock_take.covers, places))

    def is_in(self, stock_take: StockTake) -> bool:
        return self.falls_within(stock_take) and not self.is_late_for(stock_take)

    def would_have_changed(self, signed: StockTake) -> bool:
        was_so_by_then = self.stamp_ns <= (signed.signed_ns or 0)
        return self.is_late_for(signed) and was_so_by_then and self.falls_within(signed)


def left_out_of(connection: Connection, stock_take: StockTake, lines: Sequence[Line]) -> list[LeftOut]:
    """The latest first."""
    if not stock_take.name:
        return []
    stock_takes = not_cancelled(connection)
    saved, clock = _saved_around(connection, stock_take), site_clock(connection)
    in_lines = {record for line in lines for record in line.records}
    missed = {
        each.id: each
        for each in saved
        if any(other.name == stock_take.name for other in _missed_by(each, stock_takes))
        and (each.id not in in_lines or each.is_late_for(stock_take))
    }
    found = [
        LeftOut(entry, _why_missed(missed[entry.id], stock_take, clock))
        for entry in entries.with_ids(connection, missed)
    ]
    replaced = _replaced(connection, stock_take, saved, lines)
    found += [LeftOut(each.entry, each.reason(stock_take, clock)) for each in replaced]
    return sorted(found, key=lambda each: each.entry.entered_ns, reverse=True)


def remarks_on(connection: Connection, entry: Entry) -> list[Reason]:
    """What to tell the person who has just saved this, if it does not simply count."""
    every, clock = every_stock_take(connection), site_clock(connection)
    saved = _Saved(*(getattr(entry, name) for name in _Saved._fields))
    being_signed = _being_signed_without(connection, saved, every)
    stock_takes = [being_signed.get(each.name, each) for each in every if not each.cancelled_by]
    remarks, is_in_any = [], False
    for stock_take in _missed_by(saved, stock_takes):
        is_a_further_bundle = not stock_take.signed_ns and any(
            entry.id in line.records for line in lines_of(connection, stock_take, [entry.location])
        )
        is_in_any |= is_a_further_bundle
        if stock_take.name in being_signed:
            remarks.append(LeftOutReason.DURING_SIGNING(take=stock_take.name, what=saved.what))
        elif not is_a_further_bundle:
            remarks.append(_why_missed(saved, stock_take, clock))
    for stock_take in filter(saved.is_in, stock_takes) if saved.is_a_count else ():
        is_in_any = True
        remarks += _on_replacing(connection, entry, stock_take, clock)
    if every and saved.is_a_count and not (remarks or is_in_any):
        remarks.append(LeftOutReason.NO_STOCK_TAKE())
    return list(dict.fromkeys(remarks))


def _being_signed_without(
    connection: Connection, saved: _Saved, stock_takes: Sequence[StockTake]
) -> dict[str, StockTake]:
    """By name, each as it will be once its signature is stored."""
    unsigned = {each.name: each for each in stock_takes if each.is_open}
    as_signed = (
        replace(unsigned[name], signed_ns=signed_ns)
        for name, signed_ns in signatures_under_way.every(connection)
        if name in unsigned
    )
    return {each.name: each for each in as_signed if saved.is_late_for(each)}


def _saved_around(connection: Connection, stock_take: StockTake, location: str | None = None) -> list[_Saved]:
    """People's counts and, once it is signed, whatever else they have saved since."""
    may_matter: ColumnElement[bool] = COLUMNS.kind.in_(LOOKS)
    if signed_ns := stock_take.signed_ns:
        is_late = (COLUMNS.entered_ns > signed_ns) | (COLUMNS.received_ns > signed_ns)
        may_matter |= is_late & (COLUMNS.stamp_ns <= signed_ns)
    query = select(*(COLUMNS[name] for name in _Saved._fields)).where(
        may_matter,
        COLUMNS.status.in_(SAVED_BY_PEOPLE),
        COLUMNS.kind.in_(LOOKS + MOVEMENTS),
        COLUMNS.location != "" if location is None else COLUMNS.location == location,
    )
    in_its_period = COLUMNS.stamp_ns.between(stock_take.starts_ns, stock_take.ends_ns - 1)
    in_its_time = COLUMNS.entered_ns.between(*_time_of(stock_take))
    rows = connection.execute(query.where(in_its_period).union(query.where(in_its_time)))
    return [_Saved(*row) for row in rows]


def _time_of(stock_take: StockTake) -> tuple[int, int]:
    """When people may be counting for it."""
    starts_ns = stock_take.earliest_start_ns or stock_take.starts_ns
    return starts_ns - _EARLY_BY_NS, stock_take.ends_ns + ABANDONED_AFTER_NS


def _missed_by(saved: _Saved, stock_takes: Sequence[StockTake]) -> list[StockTake]:
    """The signed ones that it came too late for or, if none has it, the one that it was likely meant for."""
    too_late_for = list(filter(saved.would_have_changed, stock_takes))
    if too_late_for or not saved.is_a_count or any(map(saved.is_in, stock_takes)):
        return too_late_for

    def unlikelihood(each: StockTake) -> tuple[int, bool, bool]:
        apart_ns = max(each.starts_ns - saved.entered_ns, saved.entered_ns - each.ends_ns, 0)
        return apart_ns, not each.covers(saved.location), not each.is_open

    near = [each for each in stock_takes if _time_of(each)[0] <= saved.entered_ns <= _time_of(each)[1]]
    return sorted(near, key=unlikelihood)[:1]


def _why_missed(saved: _Saved, stock_take: StockTake, clock: SiteClock) -> Reason:
    take = stock_take.name
    if saved.is_late_for(stock_take):
        return LeftOutReason.AFTER_SIGNING(take=take, what=saved.what)
    if not stock_take.covers(saved.location):
        return LeftOutReason.OUT_OF_SCOPE(take=take, location=saved.location)
    if saved.stamp_ns < stock_take.starts_ns:
        return LeftOutReason.BEFORE_THE_PERIOD(take=take, starts=clock.briefly(stock_take.starts_ns))
    return LeftOutReason.AFTER_THE_PERIOD(take=take, ends=clock.briefly(stock_take.ends_ns))


@dataclass(frozen=True)
class _Replaced:
    entry: Entry
    item: str
    by: Line

    def reason(self, stock_take: StockTake, clock: SiteClock) -> Reason:
        at = clock.briefly(self.by.counted_ns or 0)
        return LeftOutReason.REPLACED(author=self.by.counted_by, item=self.item, at=at, take=stock_take.name)


def _replaced(
    connection: Connection, stock_take: StockTake, saved: Sequence[_Saved], lines: Sequence[Line]
) -> Iterator[_Replaced]:
    """Only a person's count replaces a person's, so only locations that have two need a look."""
    counts = [each for each in saved if each.is_a_count and each.is_in(stock_take)]
    records_at, by_people_at = defaultdict(set), defaultdict(list)
    for each in counts:
        records_at[each.location].add(each.id)
    for line in (line for line in lines if line.by_a_person and line.records):
        # A signed line still rests on its records, though they have since been corrected, moved or voided.
        records_at[line.location].update(line.records)
        by_people_at[line.location].append(line)
    lines_at = {place: there for place, there in by_people_at.items() if len(records_at[place]) > 1}
    for entry in entries.with_ids(connection, [each.id for each in counts if each.location in lines_at]):
        there = lines_at[entry.location]
        latest = max(there, key=lambda line: line.counted_ns or 0)
        if not entry.observations and not any(entry.id in line.records for line in there):
            yield _Replaced(entry, latest.item or "nothing", latest)
        for code in dict.fromkeys(each.code for each in entry.observations):
            its_line = next((line for line in there if line.item == code), latest)
            if its_line.item != code or entry.id not in its_line.records:
                yield _Replaced(entry, code or "", its_line)


def _on_replacing(
    connection: Connection, entry: Entry, stock_take: StockTake, clock: SiteClock
) -> list[Reason]:
    saved = _saved_around(connection, stock_take, entry.location)
    if len(saved) < 2:
        return []
    lines = lines_of(connection, stock_take, [entry.location])
    replaced = sorted(_replaced(connection, stock_take, saved, lines), key=lambda each: each.entry.order)
    latest_that_it_replaces = {each.item: each.entry for each in replaced if entry.id == each.by.records[0]}
    return [each.reason(stock_take, clock) for each in replaced if each.entry.id == entry.id] + [
        LeftOutReason.REPLACES(item=item, author=other.author, at=clock.briefly(other.stamp_ns))
        for item, other in latest_that_it_replaces.items()
        if other.author != entry.author
    ]
