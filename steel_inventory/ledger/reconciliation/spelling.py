"""A slip of the finger must not become a new item or location."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from difflib import get_close_matches

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.ledger.storage.entries import COLUMNS, Entry


def with_known_names(connection: Connection, entry: Entry) -> Entry:
    """Until there is a book, anything may be entered."""
    expected, now = Expected(connection), time.time_ns()
    if not expected.books:
        return entry

    def location(name: str) -> str:
        if (
            not name
            or expected.lines(name, now)
            or entries.newest(connection, COLUMNS.location == name, limit=1)
        ):
            return name
        return _as_known("location", name, lambda: expected.locations(now))

    def codes() -> set[str]:
        lines, book = schema.book_lines.c, expected.whole_book(now)
        books = [each.id for each in expected.books if each.is_partial or each == book]
        booked = connection.scalars(select(lines.code).where(lines.book_id.in_(books)).distinct())
        entered = connection.scalars(select(COLUMNS.code).where(COLUMNS.status == "confirmed").distinct())
        return {code for code in (*booked, *entered, *Catalogue.of(connection).articles) if code}

    entry = replace(entry, location=location(entry.location), to_location=location(entry.to_location))
    if entry.code is None or any(
        line.code == entry.code for line in expected.lines(entry.location, entry.at_ns)
    ):
        return entry
    return replace(entry, code=_as_known("item", entry.code, codes))


def _as_known(what: str, name: str, known_names: Callable[[], Collection[str]]) -> str:
    known = known_names()
    alike = [name] if name in known else [each for each in known if each.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    near = get_close_matches(name, list(known), 3)
    hint = f"did you mean {' or '.join(near)}? If not," if near else "if it is right,"
    raise InputError(f"the {what} {name} is not known; {hint} say that it is new (--new)")
