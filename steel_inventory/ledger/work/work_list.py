"""A stock-take's locations, each with its next step. Only those that changed are worked out again."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from steel_inventory.domain.inspection import LOOKS
from steel_inventory.domain.locations import Location
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.codes import as_lists, from_lists
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.domain.reasons.visits import VisitReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.visits import ParkingPose, PlaceState
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.books import books_in_use
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.comparison import Comparison
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.looks import at_locations
from steel_inventory.ledger.reconciliation.results import Result
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.serial_labels import SerialLabels
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.memory import Only
from steel_inventory.ledger.storage.schema.book_tables import catalogues
from steel_inventory.ledger.storage.schema.work_tables import (
    rigs_at_work,
    work_lists,
    work_places,
)
from steel_inventory.ledger.storage.versions import Version, touched_between
from steel_inventory.ledger.work import leases
from steel_inventory.ledger.work.next_step import Step, next_step
from steel_inventory.ledger.work.route import aisles_of
from steel_inventory.ledger.work.turns import Turn

COLUMNS = work_places.c
TO_VISIT = (PlaceState.WAITING, PlaceState.LOOK_AGAIN)
UNDER_WAY = (PlaceState.HELD, PlaceState.RECORD_AWAITED)
_AT_ONCE = 500
_SHARED_LOADS_EVERY_NS = 60 * 10**9
# Moments of review. What has just changed comes before what a new book has only put in question.
_CHANGED, _IN_QUESTION = 0, 1


@dataclass(frozen=True)
class Place:
    location: str
    state: PlaceState
    looks: int
    rig: str  # that holds it, or owes its record
    why: Reason | None  # it is visited again, is left to people, or cannot be driven to


class WorkList:
    def __init__(self, turn: Turn, stock_take: StockTake) -> None:
        self.turn, self.stock_take, self._connection = turn, stock_take, turn.connection
        self.is_ours = COLUMNS.take == stock_take.name
        self._is_our_list = work_lists.c.take == stock_take.name
        basis, version = self._basis(), Version.seen_by(turn.connection)
        stored = turn.connection.execute(select(work_lists).where(self._is_our_list)).first()
        if not (stored and stored.basis == basis and self._mark_changes(stored.version, version)):
            self._lay_out(basis, version)

    def catch_up(self, most: int = _AT_ONCE) -> bool:
        """Works out so many of the locations that changed, and returns whether that was all."""
        query = select(COLUMNS.location).where(self.is_ours, COLUMNS.review_ns <= self.turn.now_ns)
        changed = self._connection.scalars(query.order_by(COLUMNS.review_ns).limit(most)).all()
        self.review(changed)
        return not changed or self._connection.scalar(query.limit(1)) is None

    def review(self, locations: Collection[str]) -> dict[str, Step]:
        if not locations:
            return {}
        result = Result(self._connection, self.stock_take, locations)
        visits = leases.by_location(self._connection, self.stock_take, locations)
        steps, partners = {}, set[str]()
        for location, comparison in result.by_location.items():
            step = next_step(self.turn, comparison, visits[location], result.expected)
            if sharing := _sharing_a_load(comparison):
                partners |= sharing
                step = replace(step, review_ns=step.review_ns or self.turn.now_ns + _SHARED_LOADS_EVERY_NS)
            steps[location] = step
        self._mark(partners.difference(steps), COLUMNS.review_ns.is_(None))
        update = work_places.update().where(self.is_ours, COLUMNS.location == bindparam("place"))
        self._connection.execute(update, [_row(step) | {"place": place} for place, step in steps.items()])
        return steps

    def places(self) -> list[Place]:
        """In the order of the route."""
        rows = self._connection.execute(select(work_places).where(self.is_ours).order_by(COLUMNS.position))
        return [_place(row) for row in rows]

    def tally(self) -> Iterator[tuple[PlaceState, bool, int]]:
        """How many locations there are of each state, with a parking pose and without."""
        kinds = COLUMNS.state, COLUMNS.has_pose
        query = select(*kinds, func.count()).where(self.is_ours).group_by(*kinds)
        for state, has_pose, count in self._connection.execute(query):
            yield PlaceState(state), has_pose, count

    def _basis(self) -> str:
        """All that may change the route, or the step of any location."""
        books = [(book.id, book.as_of_ns <= self.turn.now_ns) for book in books_in_use(self._connection)]
        catalogue = self._connection.scalar(select(func.max(catalogues.c.imported_ns)))
        revisions = self.stock_take.revision, location_list.revision(self._connection)
        serial_patterns = SerialLabels.of(self._connection).patterns
        return json.dumps([*revisions, books, catalogue, serial_patterns, asdict(self.turn.settings)])

    def _mark_changes(self, stored: list[Any], version: Version) -> bool:
        """Those locations whose records have changed. Returns whether that will do."""
        origin, next_mark, unfinished = stored
        earlier = Version(origin, next_mark, frozenset(unfinished))
        if not version.includes(earlier):
            return False
        changed = set(filter(self.stock_take.covers, touched_between(self._connection, earlier, version))) - {
            ""
        }
        self._connection.execute(
            work_lists.update().where(self._is_our_list).values(version=_stored(version))
        )
        known = self._mark(changed)
        return not self._in_scope(changed - known)

    def _mark(self, locations: Collection[str], *conditions: ColumnElement[bool]) -> set[str]:
        update = work_places.update().where(self.is_ours, among(COLUMNS.location, locations), *conditions)
        marking = update.values(review_ns=_CHANGED).returning(COLUMNS.location)
        return set(self._connection.scalars(marking)) if locations else set()

    def _in_scope(self, only: Only) -> set[str]:
        """Of a stock-take of the whole site, but for those that only the list of locations names."""
        if only is not None and not only:
            return set()
        return Expected(self._connection).locations(self.turn.now_ns, only) | self._looked_at(only)

    def _lay_out(self, basis: str, version: Version) -> None:
        connection, take = self._connection, self.stock_take
        connection.execute(work_lists.delete().where(self._is_our_list))
        connection.execute(work_places.delete().where(self.is_ours))
        connection.execute(work_lists.insert().values(take=take.name, basis=basis, version=_stored(version)))

        listed = location_list.listed(connection)
        begun = self._looked_at(None) | leases.visited(connection, take)
        names = take.locations or {*listed, *self._in_scope(None)}
        route = [(number, name) for number, aisle in enumerate(aisles_of(names, listed)) for name in aisle]
        rows = [
            _row(Step(PlaceState.WAITING, review_ns=_IN_QUESTION if name in begun else None))
            | _whereabouts(listed.get(name) or Location(name))
            | {"take": take.name, "aisle": aisle, "position": position}
            for position, (aisle, name) in enumerate(route)
        ]
        if rows:
            connection.execute(work_places.insert(), rows)

    def _looked_at(self, only: Only) -> set[str]:
        records, take = entries.COLUMNS, self.stock_take
        in_its_period = records.stamp_ns.between(take.starts_ns, take.ends_ns - 1)
        is_a_look = records.kind.in_(LOOKS), records.status.not_in((Status.VOID, Status.DRAFT))
        query = select(records.location).where(at_locations(only), in_its_period, *is_a_look)
        return set(self._connection.scalars(query.distinct()))


def read_ahead(connection: Connection) -> None:
    """Only a reader remembers the site's serial labels. Without this, each turn would read them all again."""
    if lease := leases.latest_with_a_record(connection):
        stock_take = stock_takes.find(connection, lease.take)
        if stock_take.is_open:
            _ = Result(connection, stock_take, [lease.location]).by_location


def drop_all_but(connection: Connection, open_takes: Collection[str]) -> None:
    """The visits stay."""
    ended = connection.scalars(select(work_lists.c.take).where(work_lists.c.take.not_in(open_takes))).all()
    for table in (work_lists, work_places, rigs_at_work) if ended else ():
        connection.execute(table.delete().where(table.c.take.in_(ended)))


def _stored(version: Version) -> list[Any]:
    return [version.origin, version.next_mark, sorted(version.unfinished)]


def _sharing_a_load(comparison: Comparison) -> set[str]:
    """The locations at which one serial label was seen. A look at either decides about both."""
    moves = [why for line in comparison.lines for why in line.reasons if why.cause is LabelReason.LOAD_MOVED]
    return {move.values[end] for move in moves for end in ("earlier", "later")}


def _whereabouts(location: Location) -> dict[str, Any]:
    has_pose = ParkingPose.of(location) is not None
    return {"location": location.name, "x_m": location.x_m, "y_m": location.y_m, "has_pose": has_pose}


def _row(step: Step) -> dict[str, Any]:
    row = {name: getattr(step, name) for name in ("rig", "due_ns", "review_ns", "is_last_resort")}
    return row | {
        "state": step.state.value,
        "looks": len(step.looks),
        "why": step.why and as_lists([step.why]),
    }


def _place(row: Any) -> Place:
    state = PlaceState(row.state)
    why = from_lists(row.why)[0] if row.why else None
    if state is PlaceState.WAITING and not row.has_pose:
        why = VisitReason.NO_PARKING_POSE()
    return Place(row.location, state, row.looks, row.rig if state in UNDER_WAY else "", why)
