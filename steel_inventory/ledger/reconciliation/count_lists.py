"""Count lists: locations handed to one person, in walking order. Nothing in them tells what is expected."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import ColumnElement, Connection, func, select

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.values import name_of
from steel_inventory.ledger import locations as location_list
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.comparison import Comparison
from steel_inventory.ledger.reconciliation.places import in_walking_order
from steel_inventory.ledger.reconciliation.results import Result
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage.schema.stock_take_tables import count_lists

COLUMNS = count_lists.c
MOST_LOCATIONS = 500


@dataclass(frozen=True)
class Stop:
    location: str
    is_done: bool
    # Once the place has been counted: the items that are expected there, and that the count did not name.
    still_to_look_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class CountList:
    number: int
    take: str
    counter: str
    author: str
    handed_ns: int
    locations: Sequence[str]
    is_closed: bool


@dataclass(frozen=True)
class Walk:
    """A list, and how far it has got."""

    count_list: CountList
    stops: list[Stop]

    @property
    def to_do(self) -> list[Stop]:
        return [] if self.count_list.is_closed else [stop for stop in self.stops if not stop.is_done]

    def stop_after(self, location: str) -> Stop | None:
        """The next to count. Those that were skipped come round again at the end."""
        order = {name: index for index, name in enumerate(self.count_list.locations)}
        onward = [stop for stop in self.to_do if order[stop.location] > order.get(location, -1)]
        return next(iter(onward or self.to_do), None)


def hand_out(
    connection: Connection,
    stock_take: StockTake,
    locations: Collection[str],
    counter: str,
    author: str,
    most: int,
) -> CountList:
    """The first `most` in walking order of those that are not final, and are on nobody's list."""
    if not 1 <= most <= MOST_LOCATIONS:
        raise InputError(f"a list has from 1 to {MOST_LOCATIONS} locations, not {most}")
    if not stock_take.spans(time.time_ns()):
        raise InputError(f"a count made now would not be in {stock_take.name}; change its period first")
    counter, result = name_of("counter's name", counter), Result(connection, stock_take)
    free = set(locations).difference(handed_to(connection, result))
    wanted = [
        place for place, comparison in result.by_location.items() if place in free and not comparison.is_final
    ]
    if not wanted:
        raise InputError("each of these locations is final, or is already on a list")
    number = (connection.scalar(select(func.max(COLUMNS.number))) or 0) + 1
    walk = list(islice(in_walking_order(wanted, location_list.listed(connection)), most))
    new = CountList(number, stock_take.name, counter, author, time.time_ns(), walk, is_closed=False)
    connection.execute(count_lists.insert().values(vars(new)))
    return new


def close(connection: Connection, number: int) -> None:
    connection.execute(count_lists.update().where(COLUMNS.number == number).values(is_closed=True))


def close_all(connection: Connection, stock_take: StockTake) -> None:
    connection.execute(count_lists.update().where(COLUMNS.take == stock_take.name).values(is_closed=True))


def close_if_finished(connection: Connection, location: str) -> None:
    """The list that has this location, so that a later doubt does not send its counter back unasked."""
    numbers = [each.number for each in _lists(connection, ~COLUMNS.is_closed) if location in each.locations]
    for walk in walks(connection, COLUMNS.number.in_(numbers)) if numbers else ():
        if not walk.to_do:
            close(connection, walk.count_list.number)


def one(connection: Connection, number: int) -> Walk:
    if not (found := walks(connection, COLUMNS.number == number)):
        raise NotFound(f"there is no count list {number}")
    return found[0]


def open_walks(connection: Connection, *conditions: ColumnElement[bool]) -> list[Walk]:
    return walks(connection, ~COLUMNS.is_closed, *conditions)


def walks(connection: Connection, *conditions: ColumnElement[bool]) -> list[Walk]:
    """Oldest first."""
    found = _lists(connection, *conditions)
    comparisons = {}
    for take in {each.take for each in found}:
        locations = {location for each in found if each.take == take for location in each.locations}
        comparisons[take] = Result(connection, stock_takes.find(connection, take), locations).by_location
    return [_walk(each, comparisons[each.take]) for each in found]


def handed_to(connection: Connection, result: Result | None = None) -> dict[str, CountList]:
    """The list on which each location still waits. A stock-take's whole `result` spares work."""
    take = result.stock_take.name if result else ""
    found = open_walks(connection, COLUMNS.take != take)
    if result:
        of_this_one = _lists(connection, ~COLUMNS.is_closed, COLUMNS.take == take)
        found += [_walk(each, result.by_location) for each in of_this_one]
    return {stop.location: walk.count_list for walk in found for stop in walk.to_do}


def _lists(connection: Connection, *conditions: ColumnElement[bool]) -> list[CountList]:
    rows = connection.execute(select(count_lists).where(*conditions).order_by(COLUMNS.number))
    return [CountList(**row._asdict()) for row in rows]


def _walk(count_list: CountList, comparisons: Mapping[str, Comparison]) -> Walk:
    """A location that the stock-take no longer covers drops out."""
    covered = [location for location in count_list.locations if location in comparisons]
    return Walk(count_list, [_stop(place, comparisons[place], count_list.handed_ns) for place in covered])


def _stop(location: str, comparison: Comparison, handed_ns: int) -> Stop:
    if comparison.is_final:
        return Stop(location, is_done=True)
    visits = {look.id for look in comparison.looks if look.is_by_a_person and look.entered_ns > handed_ns}
    if not visits:
        return Stop(location, is_done=False)
    unanswered = [line for line in comparison.lines if not (line.final or visits.intersection(line.records))]
    codes = tuple(line.item for line in unanswered if line.item and line.is_of_a_code)
    return Stop(location, is_done=not codes, still_to_look_for=codes)
