"""The visits that were handed out: who holds each and until when, and how it ended."""

import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Select, select

from steel_inventory.domain.errors import NotFound
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.domain.visits import Visit, VisitOutcome
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.ledger.storage.schema.work_tables import rigs_at_work, visits, work_lists, work_places
from steel_inventory.ledger.work.settings import in_ns
from steel_inventory.ledger.work.turns import Turn

COLUMNS = visits.c
_HAS_ARRIVED = select(entries.COLUMNS.id).where(entries.COLUMNS.id == COLUMNS.record_id).exists()


@dataclass(frozen=True)
class Lease:
    id: str
    take: str
    location: str
    rig: str
    taken_ns: int
    ends_ns: int  # when it lapses, or when it was reported
    outcome: VisitOutcome | None = None
    record_id: str = ""
    note: str = ""
    record_has_arrived: bool = False

    @property
    def owes_its_record(self) -> bool:
        return self.outcome is VisitOutcome.SEEN and not self.record_has_arrived

    def is_held(self, now_ns: int) -> bool:
        return self.outcome is None and now_ns < self.ends_ns


def grant(turn: Turn, visit: Visit) -> None:
    before = latest_of_rig(turn.connection, visit.rig), latest_at(turn.connection, visit.location)
    taken_ns = max([turn.now_ns, *(lease.taken_ns + 1 for lease in before if lease)])  # keeps their order
    row = {name: getattr(visit, name) for name in ("id", "take", "location", "rig")}
    row |= {"taken_ns": taken_ns, "ends_ns": turn.now_ns + in_ns(visit.lease_s), "content": to_json(visit)}
    turn.connection.execute(visits.insert().values(**row, record_id="", note=""))
    _ask_for_review(turn.connection, visit)


def extend(turn: Turn, lease: Lease) -> Visit:
    visit = from_json(Visit, turn.connection.scalar(select(COLUMNS.content).where(COLUMNS.id == lease.id)))
    ends_ns = turn.now_ns + in_ns(visit.lease_s)
    turn.connection.execute(visits.update().where(COLUMNS.id == lease.id).values(ends_ns=ends_ns))
    if not lease.is_held(turn.now_ns):
        _ask_for_review(turn.connection, lease)
    return visit


def end(turn: Turn, lease: Lease, outcome: VisitOutcome, record_id: str = "", note: str = "") -> None:
    row = {"outcome": outcome.value, "record_id": record_id, "note": note, "ends_ns": turn.now_ns}
    turn.connection.execute(visits.update().where(COLUMNS.id == lease.id).values(row))
    _ask_for_review(turn.connection, lease)


def ask_again(turn: Turn, take: str, location: str, last_look_id: str, author: str) -> None:
    """It is kept among the visits, where it divides those that count from those that no longer do."""
    mark = Visit(str(uuid.uuid4()), take, location, rig="", lease_s=0)
    grant(turn, mark)
    end(turn, one(turn.connection, mark.id), VisitOutcome.ASKED_AGAIN, last_look_id, author)


def one(connection: Connection, visit_id: str) -> Lease:
    if lease := _latest(connection, COLUMNS.id == visit_id):
        return lease
    raise NotFound(f"there is no visit {visit_id}")


def latest_of_rig(connection: Connection, rig: str) -> Lease | None:
    return _latest(connection, COLUMNS.rig == rig)


def last_records_of_rig(connection: Connection, rig: str, most: int) -> list[Entry]:
    """Of those that have arrived. That of its very last visit is usually still in its outbox."""
    query = (
        select(COLUMNS.record_id).where(COLUMNS.rig == rig, _HAS_ARRIVED).order_by(COLUMNS.taken_ns.desc())
    )
    return entries.with_ids(connection, connection.scalars(query.limit(most)).all())


def is_reported(connection: Connection, location: str, record_id: str) -> bool:
    is_seen = COLUMNS.outcome == VisitOutcome.SEEN
    return bool(
        _latest(connection, (COLUMNS.location == location) & (COLUMNS.record_id == record_id) & is_seen)
    )


def latest_at(connection: Connection, location: str) -> Lease | None:
    return _latest(connection, COLUMNS.location == location)


def latest_with_a_record(connection: Connection) -> Lease | None:
    query = _query().where(COLUMNS.outcome == VisitOutcome.SEEN, _HAS_ARRIVED)
    return next(_fetched(connection, query.order_by(COLUMNS.ends_ns.desc()).limit(1)), None)


def held(turn: Turn) -> list[Lease]:
    """In any stock-take."""
    query = _query().where(COLUMNS.outcome.is_(None), COLUMNS.ends_ns > turn.now_ns)
    return list(_fetched(turn.connection, query))


def by_location(
    connection: Connection, take: StockTake, locations: Collection[str]
) -> dict[str, list[Lease]]:
    """Oldest first."""
    query = _query().where(_within(take), among(COLUMNS.location, locations))
    found = defaultdict(list)
    for lease in _fetched(connection, query.order_by(COLUMNS.taken_ns)):
        found[lease.location].append(lease)
    return found


def visited(connection: Connection, take: StockTake) -> set[str]:
    return set(connection.scalars(select(COLUMNS.location).where(_within(take))))


def note_at_work(turn: Turn, take: str, rig: str, drives_by_name: bool) -> None:
    note_gone(turn, rig, take)
    row = {"take": take, "rig": rig, "heard_ns": turn.now_ns, "drives_by_name": drives_by_name}
    turn.connection.execute(rigs_at_work.insert().values(row))


def note_heard(turn: Turn, lease: Lease) -> None:
    its_row = rigs_at_work.c.take == lease.take, rigs_at_work.c.rig == lease.rig
    turn.connection.execute(rigs_at_work.update().where(*its_row).values(heard_ns=turn.now_ns))


def note_gone(turn: Turn, rig: str, take: str) -> None:
    turn.connection.execute(
        rigs_at_work.delete().where(rigs_at_work.c.take == take, rigs_at_work.c.rig == rig)
    )


def at_work(turn: Turn, take: str) -> dict[str, bool]:
    """The rigs that were heard within a lease's time, and whether each finds locations by name."""
    table, since_ns = rigs_at_work.c, turn.now_ns - in_ns(turn.settings.lease_s)
    query = select(table.rig, table.drives_by_name).where(table.take == take, table.heard_ns > since_ns)
    return {rig: by_name for rig, by_name in turn.connection.execute(query.order_by(table.rig))}


def _within(take: StockTake) -> ColumnElement[bool]:
    """Like a look, a visit counts in every stock-take of its time, whichever it was made for."""
    return COLUMNS.taken_ns.between(take.starts_ns, take.ends_ns - 1)


def _ask_for_review(connection: Connection, visit: Visit | Lease) -> None:
    its_place = work_places.c.take.in_(select(work_lists.c.take)), work_places.c.location == visit.location
    connection.execute(work_places.update().where(*its_place).values(review_ns=0))


def _latest(connection: Connection, condition: ColumnElement[bool]) -> Lease | None:
    query = _query().where(condition).order_by(COLUMNS.taken_ns.desc()).limit(1)
    return next(_fetched(connection, query), None)


def _query() -> Select[tuple[object, ...]]:
    return select(
        *(each for each in COLUMNS if each.name != "content"), _HAS_ARRIVED.label("record_has_arrived")
    )


def _fetched(connection: Connection, query: Select[tuple[object, ...]]) -> Iterator[Lease]:
    for row in connection.execute(query).mappings().all():
        yield Lease(**{**row, "outcome": row["outcome"] and VisitOutcome(row["outcome"])})
