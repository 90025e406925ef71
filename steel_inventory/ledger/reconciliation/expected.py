"""What the books and the movements since then say should lie at a location, at any moment."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from sqlalchemy import ColumnElement, Connection, select

from steel_inventory.domain.inspection import MOVEMENTS, Direction, Kind
from steel_inventory.domain.status import Status
from steel_inventory.ledger.books import Book, BookLine, books_in_use
from steel_inventory.ledger.storage import entries, memory
from steel_inventory.ledger.storage.among import among
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.memory import Only
from steel_inventory.ledger.storage.schema import book_tables

Moved = tuple[int, str, int]  # when, which code, and how many more pieces
_PLACED = COLUMNS.status == Status.CONFIRMED, COLUMNS.kind.in_(MOVEMENTS), COLUMNS.location != ""
_LINES = book_tables.book_lines.c


class Expected:
    """Counts never change it: the site's own system stays the book of record."""

    def __init__(self, connection: Connection, known_at_ns: int | None = None) -> None:
        """With `known_at_ns`, by the books that were in use then."""
        self._connection = connection
        self.books = books_in_use(connection, known_at_ns)
        self._whole = [book for book in self.books if not book.is_partial]
        self._lines: dict[tuple[str, str], list[BookLine]] = {}
        self._movements: dict[str, list[Moved]] = {}
        self._moved_since_ns: dict[str, int] = {}  # from when on each location's movements have been fetched

    def at(self, location: str, at_ns: int) -> dict[str, int]:
        """Pieces by code, without those that come to none."""
        book = self.book_for(location, at_ns)
        if not self._has_fetched(location, book, at_ns):
            self.prepare([(location, at_ns)])
        stock = {line.code: line.quantity for line in self._lines[book.id, location]} if book else {}
        since_ns = book.as_of_ns if book else 0
        for moved_ns, code, change in self._movements.get(location, ()):
            if since_ns < moved_ns <= at_ns:
                stock[code] = stock.get(code, 0) + change
            elif at_ns < moved_ns <= since_ns:  # the first book is younger than the count
                stock[code] = stock.get(code, 0) - change
        return {code: quantity for code, quantity in stock.items() if quantity}

    def lines(self, location: str, at_ns: int) -> list[BookLine]:
        if (book := self.book_for(location, at_ns)) is None:
            return []
        if (book.id, location) not in self._lines:
            self._fetch_lines(book.id, [location])
        return self._lines[book.id, location]

    def basis(self, *moments_ns: int) -> object:
        """All that the stock at these moments depends on, but for the movements."""
        return self.books, [sum(book.as_of_ns <= at_ns for book in self.books) for at_ns in moments_ns]

    def book_for(self, location: str, at_ns: int) -> Book | None:
        return _in_force(self._covering.get(location, self._whole), at_ns)

    def whole_book(self, at_ns: int) -> Book | None:
        return _in_force(self._whole, at_ns)

    def partial_books(self, since_ns: int, until_ns: int) -> list[Book]:
        return [book for book in self.books if book.is_partial and since_ns < book.as_of_ns <= until_ns]

    def changed_by(self, partial: Book) -> Counter[str]:
        """By code, how much more a partial book shows at its locations than was expected just before it."""
        at_ns, change = partial.as_of_ns, Counter[str]()
        places = [place for place in self._covering if self.book_for(place, at_ns) == partial]
        self.prepare((place, moment) for place in places for moment in (at_ns - 1, at_ns))
        for place in places:
            change.update(self.at(place, at_ns))
            # A location's first book is in force before its moment too, but nothing was booked there then.
            if self.book_for(place, at_ns - 1) != partial:
                change.subtract(self.at(place, at_ns - 1))
        return change

    def locations(self, at_ns: int, only: Only = None) -> set[str]:
        """Those that the books in force name, and those that something was moved to or from."""
        whole = self.whole_book(at_ns)
        if only is None:
            in_the_book = select(_LINES.location).where(_LINES.book_id == (whole and whole.id))
            named = set(self._connection.scalars(in_the_book).all())
            others = {*self._covering, *self._moved_at(_needed_since_ns(whole, at_ns))} - named
        else:
            named, others = set(), set(only)
        self.prepare((place, at_ns) for place in others)
        return named | {place for place in others if self.lines(place, at_ns) or self.at(place, at_ns)}

    def prepare(self, wanted: Iterable[tuple[str, int]]) -> None:
        """Fetch what `at` and `lines` need for many locations and moments, in few queries."""
        unbooked: dict[str, set[str]] = defaultdict(set)
        moved_since_ns: dict[str, int] = {}
        for location, at_ns in wanted:
            book = self.book_for(location, at_ns)
            if book and (book.id, location) not in self._lines:
                unbooked[book.id].add(location)
            since_ns = _needed_since_ns(book, at_ns)
            if since_ns < self._moved_since_ns.get(location, since_ns + 1):
                moved_since_ns[location] = min(since_ns, moved_since_ns.get(location, since_ns))
        for book_id, places in unbooked.items():
            self._fetch_lines(book_id, places)
        if moved_since_ns:
            self._fetch_movements(moved_since_ns, min(moved_since_ns.values()))

    def _has_fetched(self, location: str, book: Book | None, at_ns: int) -> bool:
        since_ns = self._moved_since_ns.get(location)
        has_movements = since_ns is not None and since_ns <= _needed_since_ns(book, at_ns)
        return has_movements and (book is None or (book.id, location) in self._lines)

    def _fetch_lines(self, book_id: str, places: Collection[str]) -> None:
        self._lines |= {(book_id, location): [] for location in places}
        query = select(_LINES.location, _LINES.code, _LINES.quantity, _LINES.converted_from)
        query = query.where(_LINES.book_id == book_id, among(_LINES.location, places))
        for row in self._connection.execute(query.order_by(_LINES.location, _LINES.code)).all():
            self._lines[book_id, row[0]].append(BookLine(*row))

    def _fetch_movements(self, places: Collection[str], since_ns: int) -> None:
        there = among(COLUMNS.location, places) | among(COLUMNS.to_location, places)
        movements = defaultdict(list)
        for moved in entries.find(self._connection, *_placed_since(since_ns), there):
            sign = 1 if moved.kind is Kind.RECEIPT or moved.direction is Direction.IN else -1
            for goods in moved.observations:
                code, pieces = goods.code or "", goods.count or 0
                movements[moved.location].append((moved.stamp_ns, code, sign * pieces))
                movements[moved.to_location].append((moved.stamp_ns, code, pieces))
        self._movements |= {place: each for place, each in movements.items() if place and place in places}
        self._moved_since_ns |= dict.fromkeys(places, since_ns)

    def _moved_at(self, since_ns: int) -> set[str]:
        query = select(COLUMNS.location, COLUMNS.to_location).where(*_placed_since(since_ns))
        return {place for row in self._connection.execute(query) for place in row if place}

    @cached_property
    def _covering(self) -> dict[str, list[Book]]:
        """For each location that a partial book names, all the books that speak of it."""

        def read() -> dict[str, list[Book]]:
            partial = defaultdict(set)
            query = select(_LINES.location, _LINES.book_id).where(among(_LINES.book_id, partial_ids))
            for location, book_id in self._connection.execute(query):
                partial[location].add(book_id)
            return {
                place: [book for book in self.books if not book.is_partial or book.id in ids]
                for place, ids in partial.items()
            }

        partial_ids = [book.id for book in self.books if book.is_partial]
        return (
            memory.constant(self._connection, "partial books", tuple(self.books), read) if partial_ids else {}
        )


def _needed_since_ns(book: Book | None, at_ns: int) -> int:
    """Earlier movements are in the book, and also before the moment."""
    return min(book.as_of_ns if book else 0, at_ns)


def _placed_since(since_ns: int) -> tuple[ColumnElement[bool], ...]:
    return *_PLACED, COLUMNS.stamp_ns > since_ns


def _in_force(books: list[Book], at_ns: int) -> Book | None:
    """The latest as of that moment or, before all of them, the earliest. A later import wins a tie."""
    if not books:
        return None
    if books[-1].as_of_ns <= at_ns:
        return books[-1]
    return books[bisect_right(books, max(at_ns, books[0].as_of_ns), key=lambda book: book.as_of_ns) - 1]
