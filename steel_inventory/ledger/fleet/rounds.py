"""What the rigs still mean to do in a stock-take, read from the work list without taking a turn at it."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from steel_inventory.domain.visits import PlaceState
from steel_inventory.ledger.work import leases
from steel_inventory.ledger.work.turns import Turn
from steel_inventory.ledger.work.work_list import COLUMNS, UNDER_WAY


@dataclass(frozen=True)
class Rounds:
    holders: dict[str, str] = field(default_factory=dict)  # the rig that is at a location, or on its way
    to_revisit: frozenset[str] = frozenset()  # none while no rig is at work
    given_up: frozenset[str] = frozenset()

    @staticmethod
    def of(connection: Connection, take: str) -> "Rounds":
        def locations_in(*states: PlaceState) -> frozenset[str]:
            has_state = COLUMNS.state.in_([state.value for state in states])
            return frozenset(
                connection.scalars(select(COLUMNS.location).where(COLUMNS.take == take, has_state))
            )

        turn = Turn.on(connection)
        return Rounds(
            {lease.location: lease.rig for lease in leases.held(turn) if lease.take == take},
            locations_in(PlaceState.LOOK_AGAIN, *UNDER_WAY) if leases.at_work(turn, take) else frozenset(),
            locations_in(PlaceState.FOR_PEOPLE),
        )
