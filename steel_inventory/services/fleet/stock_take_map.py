"""How far a stock-take is at each location."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from steel_inventory.domain.locations import Location
from steel_inventory.domain.status import Word
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.results import Result, lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.work import leases
from steel_inventory.ledger.work.hand_over import HandOver
from steel_inventory.ledger.work.turns import Turn
from steel_inventory.services.fleet.floor_plan import FloorPlan


class MapState(Word):
    AGREES = "agrees"  # done: every line is final, and none differs
    DIFFERS = "differs"  # done, with a difference
    WAITS_FOR_PERSON = "waits_for_person"
    WAITS_FOR_RIG = "waits_for_rig"  # seen, and to be looked at again
    NOT_VISITED = "not_visited"


@dataclass(frozen=True)
class StockTakeMap:
    stock_take: StockTake
    locations: list[Location]  # those that it covers
    states: dict[str, MapState]
    holders: dict[str, str]  # the rig that is at a location, or on its way there

    @cached_property
    def counts(self) -> dict[MapState, int]:
        counted = Counter(self.states.values())
        return {state: counted[state] for state in MapState}

    @property
    def done(self) -> int:
        return self.counts[MapState.AGREES] + self.counts[MapState.DIFFERS]

    @cached_property
    def plan(self) -> FloorPlan:
        return _floor_plan(tuple(self.locations))


_floor_plan = lru_cache(maxsize=2)(FloorPlan.of)  # locations seldom change


def map_of(ledger: Ledger, name: str | None) -> StockTakeMap:
    """By default, of the stock-take that is running, or else of the last 24 hours."""
    with ledger.reading() as connection:
        stock_take, listed = stock_takes.find(connection, name), location_list.listed(connection)
        if stock_take.is_open:
            result = Result(connection, stock_take)
            hand_over = HandOver(connection, result, listed)
            states = {
                place: _state(place, each.lines, hand_over) for place, each in result.by_location.items()
            }
            holders = {each.location: each.rig for each in leases.held(Turn.on(connection))}
        else:
            by_location = defaultdict(list)
            for line in lines_of(connection, stock_take):
                by_location[line.location].append(line)
            states = {place: _state(place, lines, None) for place, lines in by_location.items() if place}
            holders = {}
    return StockTakeMap(stock_take, [listed.get(each) or Location(each) for each in states], states, holders)


def _state(location: str, lines: Sequence[Line], hand_over: HandOver | None) -> MapState:
    """The queue goes by the same `hand_over`, so the two agree on what is a person's job."""
    if all(line.final for line in lines):
        return MapState.AGREES if all(line.finding is Finding.AGREES for line in lines) else MapState.DIFFERS
    is_unseen = all(line.finding is Finding.NOT_SEEN and not line.record for line in lines)
    if hand_over and hand_over.knows(location):
        if hand_over.is_left_to_rigs(location):
            return MapState.NOT_VISITED if is_unseen else MapState.WAITS_FOR_RIG
        if hand_over.why_to_people(location):
            return MapState.WAITS_FOR_PERSON
    return MapState.NOT_VISITED if is_unseen else MapState.WAITS_FOR_PERSON
