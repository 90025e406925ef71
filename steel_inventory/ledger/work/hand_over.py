"""Which open locations are still the rigs' job, and why the others have come to people."""

from collections.abc import Mapping

from sqlalchemy import Connection

from steel_inventory.domain.locations import Location
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.visits import ParkingPose, PlaceState
from steel_inventory.ledger.reconciliation.results import Result
from steel_inventory.ledger.work import leases
from steel_inventory.ledger.work.next_step import next_step
from steel_inventory.ledger.work.turns import Turn
from steel_inventory.ledger.work.work_list import UNDER_WAY


class HandOver:
    """It only reads, and goes by the stock-take's lines instead of its work list, which may be behind."""

    def __init__(self, connection: Connection, result: Result, listed: Mapping[str, Location]) -> None:
        turn, take = Turn.on(connection), result.stock_take
        self._listed = listed
        self._rigs = leases.at_work(turn, take.name) if take.spans(turn.now_ns) else {}
        not_final = {place: each for place, each in result.by_location.items() if not each.is_final}
        visits = leases.by_location(connection, take, not_final)
        begun = {
            place: each for place, each in not_final.items() if place in visits or (self._rigs and each.looks)
        }
        result.expected.prepare(
            (place, each.looks[0].stamp_ns) for place, each in begun.items() if each.looks
        )
        self._steps = {
            place: next_step(turn, each, visits[place], result.expected) for place, each in begun.items()
        }

    def knows(self, location: str) -> bool:
        return location in self._steps

    def is_left_to_rigs(self, location: str) -> bool:
        """Only while a rig is at work that can get there, so nothing waits for a fleet that has stopped."""
        has_pose = ParkingPose.of(self._listed.get(location) or Location(location)) is not None
        one_can_go = any(has_pose or drives_by_name for drives_by_name in self._rigs.values())
        return one_can_go and self._steps[location].state in (PlaceState.LOOK_AGAIN, *UNDER_WAY)

    def why_to_people(self, location: str) -> Reason | None:
        step = self._steps[location]
        return step.why if step.state is PlaceState.FOR_PEOPLE or not step.looks else None
