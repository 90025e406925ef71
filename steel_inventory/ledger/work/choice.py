"""Which location a rig gets next: on along its aisle, and then to the nearest aisle that it has to itself."""

import math
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, func, select, true

from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.ledger.storage.schema.work_tables import work_places
from steel_inventory.ledger.work import leases
from steel_inventory.ledger.work.settings import in_ns
from steel_inventory.ledger.work.work_list import COLUMNS, TO_VISIT, UNDER_WAY, WorkList

Point = tuple[float, float]

_STILL_THERE_M = 10.0  # a rig that is farther from its last location has been called away
_BLOCKED_PLACES_CLOSE_AN_AISLE = 2
_ASK_AGAIN_S = 5.0


@dataclass(frozen=True)
class Request:
    rig: str
    at: Point | None = None  # by default, at its last location
    drives_by_name: bool = False  # so it needs no parking pose


class Choice:
    def __init__(self, work: WorkList, request: Request) -> None:
        self._work, self._request, self._turn = work, request, work.turn
        self._held = [lease.location for lease in leases.held(work.turn)]
        can_get_there = true() if request.drives_by_name else COLUMNS.has_pose
        self._is_to_visit = COLUMNS.state.in_(TO_VISIT) & can_get_there

    def location(self) -> str | None:
        """Another rig makes a better second witness, but is waited for only so long."""
        turn, rig = self._turn, self._request.rig
        is_due = self._is_to_visit & (COLUMNS.due_ns <= turn.now_ns) & COLUMNS.location.not_in(self._held)
        is_due &= COLUMNS.review_ns.is_(None) | (COLUMNS.review_ns > turn.now_ns)
        is_for_others = COLUMNS.rig == rig
        if first_choice := self._next_of(is_due & ~is_for_others & ~COLUMNS.is_last_resort):
            return first_choice
        if leases.at_work(turn, self._work.stock_take.name).keys() - {rig}:
            is_due &= ~is_for_others | (COLUMNS.due_ns <= turn.now_ns - in_ns(turn.settings.later_s))
        return self._next_of(is_due & ~COLUMNS.is_last_resort) or self._next_of(is_due)

    def ask_again_s(self) -> float | None:
        """None if nothing more can come."""
        if self._first(self._is_to_visit | COLUMNS.state.in_(UNDER_WAY)) is None:
            return None
        return min(_ASK_AGAIN_S, self._turn.settings.lease_s / 3)

    def _next_of(self, is_due: ColumnElement[bool]) -> str | None:
        latest = leases.latest_of_rig(self._turn.connection, self._request.rig)
        last = self._first(COLUMNS.location == latest.location) if latest else None
        at, blocked = self._request.at or _point(last), self._blocked_aisles()
        if last and last.aisle not in blocked and _distance_m(last, at) <= _STILL_THERE_M:
            steps_away = func.abs(COLUMNS.position - last.position)
            if onward := self._first(is_due & (COLUMNS.aisle == last.aisle), steps_away):
                return str(onward.location)

        others = self._turn.connection.execute(self._places(COLUMNS.location.in_(self._held))).all()
        is_avoided = [COLUMNS.aisle.in_(blocked), COLUMNS.aisle.in_([other.aisle for other in others])]
        nearness = [_squared_distance(at).nulls_last()] if at else []
        if (nearest := self._first(is_due, *is_avoided, *nearness)) is None:
            return None
        in_its_aisle = is_due & (COLUMNS.aisle == nearest.aisle)
        ends = self._first(in_its_aisle), self._first(in_its_aisle, COLUMNS.position.desc())
        if sharing := [other.position for other in others if other.aisle == nearest.aisle]:
            return str(max(ends, key=lambda end: min(abs(end.position - each) for each in sharing)).location)
        return str(min(ends, key=lambda end: _distance_m(end, at)).location)

    def _blocked_aisles(self) -> list[int]:
        visits, since_ns = leases.COLUMNS, self._turn.now_ns - in_ns(self._turn.settings.later_s)
        blocked = select(visits.location).where(
            visits.outcome == VisitOutcome.BLOCKED, visits.ends_ns > since_ns
        )
        query = select(COLUMNS.aisle).where(self._work.is_ours, COLUMNS.location.in_(blocked))
        aisles = self._turn.connection.scalars(query).all()
        return [aisle for aisle in set(aisles) if aisles.count(aisle) >= _BLOCKED_PLACES_CLOSE_AN_AISLE]

    def _places(self, condition: ColumnElement[bool]) -> Any:
        shown = (work_places.c[name] for name in ("location", "aisle", "position", "x_m", "y_m"))
        return select(*shown).where(self._work.is_ours, condition)

    def _first(self, condition: ColumnElement[bool], *order: ColumnElement[Any]) -> Any:
        query = self._places(condition).order_by(*order, COLUMNS.position).limit(1)
        return self._turn.connection.execute(query).first()


def _point(place: Any) -> Point | None:
    return (place.x_m, place.y_m) if place and place.x_m is not None else None


def _distance_m(place: Any, at: Point | None) -> float:
    point = _point(place)
    return math.dist(point, at) if point and at else 0.0


def _squared_distance(at: Point) -> ColumnElement[Any]:
    """To the millimetre, since PostgreSQL refuses a square that is too small for it."""
    across, along = COLUMNS.x_m - round(at[0], 3), COLUMNS.y_m - round(at[1], 3)
    return across * across + along * along
