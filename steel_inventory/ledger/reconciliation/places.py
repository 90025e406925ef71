"""The site's locations as a stock-take needs them: which are known, their zones, and a way to walk them."""

import itertools
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.looks import at_locations
from steel_inventory.ledger.storage import memory
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.memory import Only
from steel_inventory.ledger.storage.schema import book_tables

_NUMBER = re.compile(r"([0-9]+)")
_LEADING_LETTERS = re.compile(r"[^\W\d_]+|[0-9]+(?=\W)|")
_UNKNOWN_NAMED = 5


def locations_with_records(connection: Connection) -> set[str]:
    def find(only: Only) -> dict[str, None]:
        query = select(COLUMNS.location).where(at_locations(only)).distinct()
        return dict.fromkeys(connection.scalars(query).all())

    return set(memory.per_location(connection, "locations with records", find))


def listed_names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(book_tables.locations.c.name)).all())


def known_locations(connection: Connection) -> set[str]:
    """Those that the site's list, the book or a record names."""
    booked = Expected(connection).locations(time.time_ns())
    return {*listed_names(connection), *booked, *locations_with_records(connection)}


def as_known_locations(connection: Connection, names: Sequence[str]) -> list[str]:
    """In the site's own spelling. Those that nothing knows are refused by name."""
    known = known_locations(connection) if names else set()
    spellings = {each.casefold(): each for each in known}
    typed = {name_of("location", name) for name in names}
    spelt = {name if name in known else spellings.get(name.casefold(), name) for name in typed}
    if unknown := in_name_order(spelt - known):
        named = ", ".join(_with_hint(name, known) for name in unknown[:_UNKNOWN_NAMED])
        more = f" and {len(unknown) - _UNKNOWN_NAMED} more" if len(unknown) > _UNKNOWN_NAMED else ""
        raise InputError(f"no book, list or record knows the location {named}{more}")
    return in_name_order(spelt)


def zone_of(location: str, listed: Mapping[str, Location]) -> str:
    """Where the site's list gives none, it is how the name begins: A for A-07, and 12 for 12-03."""
    if location in listed and listed[location].zone:
        return listed[location].zone
    beginning = _LEADING_LETTERS.match(location)
    return beginning[0] if beginning else ""


def in_name_order(names: Iterable[str]) -> list[str]:
    """A-2 comes before A-10."""
    return sorted(names, key=name_order)


@lru_cache(maxsize=2**16)
def name_order(name: str) -> tuple[list[str | int], str]:
    parts = _NUMBER.split(name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def in_walking_order(locations: Iterable[str], listed: Mapping[str, Location]) -> Iterator[str]:
    """Zone by zone. Within one, always the nearest next; those without a map position follow, by name."""
    by_zone = sorted(in_name_order(locations), key=lambda name: name_order(zone_of(name, listed)))
    for _, in_zone in itertools.groupby(by_zone, key=lambda name: zone_of(name, listed)):
        places = [listed.get(name, Location(name)) for name in in_zone]
        positions = {
            each.name: (each.x_m, each.y_m)
            for each in places
            if each.x_m is not None and each.y_m is not None
        }
        yield from _nearest_next(positions)
        yield from (each.name for each in places if each.name not in positions)


def _nearest_next(positions: Mapping[str, tuple[float, float]]) -> Iterator[str]:
    """It starts at a corner, and measures along the map's axes, as aisles run."""
    left = dict(positions)
    x, y = min(left.values(), default=(0.0, 0.0))
    while left:
        distances = {name: abs(at[0] - x) + abs(at[1] - y) for name, at in left.items()}
        nearest = min(distances, key=distances.__getitem__)
        x, y = left.pop(nearest)
        yield nearest


def _with_hint(name: str, known: set[str]) -> str:
    near = get_close_matches(name, known, 1)
    return f"{name} (did you mean {near[0]}?)" if near else name
