"""How far a stock-take is at each location."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from steel_inventory.domain.locations import Location
from steel_inventory.domain.status import Word
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.fleet.rounds import Rounds
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.reconciliation.results import lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services.fleet.floor_plan import FloorPlan


class MapState(Word):
    AGREES = "agrees"  # done: every line is final, and none differs
    DIFFERS = "differs"  # done, with a difference
    WAITS_FOR_PERSON = "waits_for_person"
    WAITS_FOR_RIG = "waits_for_rig"  # seen, and to be looked at again
    NOT_SEEN = "not_seen"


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
        stock_take = stock_takes.find(connection, name)
        lines, listed = lines_of(connection, stock_take), location_list.listed(connection)
        rounds = Rounds.of(connection, stock_take.name) if stock_take.is_open else Rounds()
    by_location = defaultdict(list)
    for line in lines:
        by_location[line.location].append(line)
    by_location.pop("", None)  # passages that wait for a person
    states = {location: _state(location, its_lines, rounds) for location, its_lines in by_location.items()}
    return StockTakeMap(
        stock_take, [listed.get(each) or Location(each) for each in states], states, rounds.holders
    )


def _state(location: str, lines: Sequence[Line], rounds: Rounds) -> MapState:
    if all(line.final for line in lines):
        return MapState.AGREES if all(line.finding is Finding.AGREES for line in lines) else MapState.DIFFERS
    if all(line.finding is Finding.NOT_SEEN and not line.record for line in lines):
        return MapState.WAITS_FOR_PERSON if location in rounds.given_up else MapState.NOT_SEEN
    return MapState.WAITS_FOR_RIG if location in rounds.to_revisit else MapState.WAITS_FOR_PERSON
