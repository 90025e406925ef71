"""All that importing a book would do, worked out before anything is stored."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from steel_inventory.domain.locations import UnlistedLocation, as_listed
from steel_inventory.ledger import locations
from steel_inventory.ledger.books import Book, BookLine, book_in_use
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.importing import kept_mappings
from steel_inventory.ledger.importing.book_reader import BookReading, read_book
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.importing.mapping import Remarks, some
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.stock import cautions

_FAR_FROM_WHOLE = 0.2  # of a piece


@dataclass(frozen=True)
class Change:
    location: str
    code: str
    before: int
    after: int


@dataclass(frozen=True)
class BookPreview:
    reading: BookReading
    as_of_ns: int
    is_partial: bool
    new_locations: Sequence[str]  # those that the site's list lacks
    replaces: Book | None
    last_book: Book | None
    changes: Sequence[Change]  # against the last book, the largest first

    @property
    def lines(self) -> Sequence[BookLine]:
        return self.reading.lines

    @property
    def remarks(self) -> Remarks:
        return self.reading.remarks

    @property
    def locations(self) -> int:
        return len({line.location for line in self.lines})

    @property
    def pieces(self) -> int:
        return sum(line.quantity for line in self.lines)

    @property
    def totals(self) -> dict[str, int]:
        """Pieces by code."""
        totals = Counter[str]()
        for line in self.lines:
            totals[line.code] += line.quantity
        return {code: totals[code] for code in sorted(totals) if code}

    @property
    def fingerprint(self) -> str:
        what_was_shown = [(line.location, line.code, line.quantity) for line in self.lines], self.is_partial
        return hashlib.sha256(repr(what_was_shown).encode()).hexdigest()[:16]


def preview(connection: Connection, content: bytes, as_of_ns: int, options: BookOptions) -> BookPreview:
    replaces = book_in_use(connection, options.replaces) if options.replaces else None
    as_of_ns = replaces.as_of_ns if replaces else as_of_ns
    is_partial = options.is_partial or bool(replaces and replaces.is_partial)
    articles, listed = Catalogue.of(connection).articles, locations.listed(connection)
    kept = kept_mappings.kept(connection, "book")
    reading = read_book(content, articles, options.answers, kept, listed, options.add_repeats)
    reading, new_locations = _with_listed_locations(reading, listed, options.adds_locations)

    expected, notes = Expected(connection), reading.remarks.notes
    notes += _about_the_lines(reading.lines, articles)
    changes = []
    if expected.books and not reading.remarks.stop_the_import:
        changes = _changes(expected, reading.lines, as_of_ns, is_partial)
        named = {line.location for line in reading.lines}
        if emptied := sorted({change.location for change in changes} - named):
            notes.append(f"not in this book, and so empty from now on: {some(emptied)}")
    notes += cautions(connection, as_of_ns, replaces)
    last_book = replaces or expected.whole_book(as_of_ns)
    return BookPreview(reading, as_of_ns, is_partial, new_locations, replaces, last_book, changes)


def _with_listed_locations(
    reading: BookReading, listed: Collection[str], adding: bool
) -> tuple[BookReading, list[str]]:
    if not listed:
        return reading, []
    by_case = {name.casefold(): name for name in listed}
    lines = [
        line
        if line.location in listed
        else replace(line, location=by_case.get(line.location.casefold(), line.location))
        for line in reading.lines
    ]
    for (location, code), uses in Counter((line.location, line.code) for line in lines).items():
        if uses > 1:
            reading.remarks.faults.append(f"{code} at {location} is there twice, in different capitals")
    unlisted = list(dict.fromkeys(line.location for line in lines if line.location not in listed))
    if unlisted and adding:
        reading.remarks.notes.append(f"new in the list of locations: {some(unlisted)}")
    elif unlisted:
        try:
            as_listed(unlisted[0], listed)
        except UnlistedLocation as error:
            others = f", nor {some(unlisted[1:])}" if unlisted[1:] else ""
            reading.remarks.faults.append(f"{error}{others}; correct it, or say that it is new (--new)")
    return replace(reading, lines=lines), unlisted


def _about_the_lines(lines: Sequence[BookLine], articles: Mapping[str, object]) -> list[str]:
    notes = []
    if negative := [f"{line.quantity} {line.code} at {line.location}" for line in lines if line.quantity < 0]:
        notes.append(f"negative stock, a fault of the book: {some(negative)}")
    rounded = [
        f"{line.converted_from} of {line.code} at {line.location} is {line.source.exact_pieces:.2f}"
        for line in lines
        if line.source and abs(line.source.exact_pieces - line.quantity) > _FAR_FROM_WHOLE
    ]
    if rounded:
        notes.append(f"rounded to whole pieces: {some(rounded)}")
    if articles and (strangers := sorted({line.code for line in lines} - {"", *articles})):
        without_zeros = {code.lstrip("0"): code for code in articles}
        named = [
            f"{code} (it has {without_zeros[code.lstrip('0')]})"
            if code.lstrip("0") in without_zeros
            else code
            for code in strangers
        ]
        notes.append(f"not in the catalogue: {some(named)}")
    return notes


def _changes(expected: Expected, lines: Sequence[BookLine], at_ns: int, is_partial: bool) -> list[Change]:
    places = {line.location for line in lines} | (set() if is_partial else expected.locations(at_ns))
    expected.prepare((place, at_ns) for place in places)
    before = {(place, line.code): line.quantity for place in places for line in expected.lines(place, at_ns)}
    after = {(line.location, line.code): line.quantity for line in lines}
    changes = [Change(*key, before.get(key, 0), after.get(key, 0)) for key in sorted({*before, *after})]
    changed = [change for change in changes if change.before != change.after]
    return sorted(changed, key=lambda change: -abs(change.after - change.before))
