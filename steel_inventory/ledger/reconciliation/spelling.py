"""A slip of the finger must not become a new item or location."""

import json
import time
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches

from sqlalchemy import Connection, Text, cast, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.observation import Observation
from steel_inventory.domain.status import Status
from steel_inventory.ledger import locations
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.schema import book_tables


def with_known_names(connection: Connection, said: Inspection, is_new: bool = False) -> Inspection:
    """Until there is a book or a list of locations, anything may be entered. A new location is listed."""
    expected, now = Expected(connection), time.time_ns()
    has_a_list = locations.has_a_list(connection)

    def known_location(name: str) -> str:
        if name and has_a_list:
            return locations.listed_name(connection, name, adding=is_new)
        if not name or is_new or not expected.books or expected.lines(name, now):
            return name
        if entries.newest(connection, COLUMNS.location == name, limit=1):
            return name
        return _as_known("location", name, expected.locations(now))

    said = replace(said, location=known_location(said.location), to_location=known_location(said.to_location))
    if is_new or not expected.books:
        return said
    booked_here = {line.code for line in expected.lines(said.location, said.stamp_ns)}

    def with_known_code(observation: Observation) -> Observation:
        if observation.code is None or observation.code in booked_here:
            return observation
        known = _listed_codes(connection, expected, now)
        if observation.code not in known:
            known |= _entered_codes(connection)
        return replace(observation, code=_as_known("item", observation.code, known))

    return replace(said, observations=tuple(map(with_known_code, said.observations)))


def _listed_codes(connection: Connection, expected: Expected, now: int) -> set[str]:
    lines, whole = book_tables.book_lines.c, expected.whole_book(now)
    books = [book.id for book in expected.books if book.is_partial or book == whole]
    booked = connection.scalars(select(lines.code).where(lines.book_id.in_(books)).distinct())
    return {*booked, *Catalogue.of(connection).articles} - {""}


def _entered_codes(connection: Connection) -> set[str]:
    said = select(cast(COLUMNS.content["observations"], Text)).where(COLUMNS.status == Status.CONFIRMED)
    return {
        each["code"]
        for text in connection.scalars(said.distinct())
        for each in json.loads(text)
        if each["code"]
    }


def _as_known(what: str, name: str, known: Collection[str]) -> str:
    alike = [name] if name in known else [each for each in known if each.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    near = get_close_matches(name, list(known), 3)
    hint = f"did you mean {' or '.join(near)}? If not," if near else "if it is right,"
    raise InputError(f"the {what} {name} is not known; {hint} say that it is new (--new)")
