"""What the books and the movements since then say should lie at a location, at any moment."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from sqlalchemy import Connection, select

from steel_inventory.domain.inspection import MOVEMENTS, Direction, Kind
from steel_inventory.domain.status import Status
from steel_inventory.ledger.books import Book, BookLine, books_in_use
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS
from steel_inventory.ledger.storage.schema import book_tables

_LOCATIONS_A_QUERY = 500


class Expected:
    """Counts never change it: the site's own system stays the book of record."""

    def __init__(self, connection: Connection, known_at_ns: int | None = None) -> None:
        """With `known_at_ns`, by the books that were in use then."""
        self._connection = connection
        self.books = books_in_use(connection, known_at_ns)
        self._whole = [book for book in self.books if not book.is_partial]
        self._lines: dict[tuple[str, str], list[BookLine]] = {}

    def at(self, location: str, at_ns: int) -> dict[str, int]:
        """Pieces by code, without those that come to none."""
        book = self.book_for(location, at_ns)
        stock = Counter({line.code: line.quantity for line in self.lines(location, at_ns)})
        since_ns = book.as_of_ns if book else 0
        for moved_ns, code, change in self._movements.get(location, ()):
            if since_ns < moved_ns <= at_ns:
                stock[code] += change
            elif at_ns < moved_ns <= since_ns:  # the first book is younger than the count
                stock[code] -= change
        return {code: quantity for code, quantity in stock.items() if quantity}

    def lines(self, location: str, at_ns: int) -> list[BookLine]:
        if (book := self.book_for(location, at_ns)) is None:
            return []
        if (book.id, location) not in self._lines:
            self.prepare([(location, at_ns)])
        return self._lines[book.id, location]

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

    def locations(self, at_ns: int) -> set[str]:
        """Those that the books in force name, and those that something was moved to or from."""
        table, whole = book_tables.book_lines.c, self.whole_book(at_ns)
        named = set(
            self._connection.scalars(select(table.location).where(table.book_id == (whole and whole.id)))
        )
        named |= {place for place in self._covering if self.book_for(place, at_ns) != whole}
        self.prepare((place, at_ns) for place in {*named, *self._movements})
        return named | {place for place in self._movements if self.at(place, at_ns)}

    def prepare(self, wanted: Iterable[tuple[str, int]]) -> None:
        """Fetch the lines for many locations and moments in few queries."""
        missing = defaultdict(set)
        for location, at_ns in wanted:
            if (book := self.book_for(location, at_ns)) and (book.id, location) not in self._lines:
                missing[book.id].add(location)
        table = book_tables.book_lines.c
        for book_id, each in missing.items():
            self._lines |= {(book_id, location): [] for location in each}
            places = list(each)
            for start in range(0, len(places), _LOCATIONS_A_QUERY):
                query = select(table.location, table.code, table.quantity, table.converted_from).where(
                    table.book_id == book_id, table.location.in_(places[start : start + _LOCATIONS_A_QUERY])
                )
                for row in self._connection.execute(query):
                    self._lines[book_id, row.location].append(BookLine(*row))

    @cached_property
    def _covering(self) -> dict[str, list[Book]]:
        """For each location that a partial book names, all the books that speak of it."""
        table, partial = book_tables.book_lines.c, defaultdict(set)
        query = select(table.location, table.book_id).where(
            table.book_id.in_([b.id for b in self.books if b.is_partial])
        )
        for location, book_id in self._connection.execute(query):
            partial[location].add(book_id)
        return {
            place: [b for b in self.books if not b.is_partial or b.id in ids]
            for place, ids in partial.items()
        }

    @cached_property
    def _movements(self) -> dict[str, list[tuple[int, str, int]]]:
        placed = COLUMNS.status == Status.CONFIRMED, COLUMNS.kind.in_(MOVEMENTS), COLUMNS.location != ""
        movements = defaultdict(list)
        for moved in entries.find(self._connection, *placed):
            sign = 1 if moved.kind is Kind.RECEIPT or moved.direction is Direction.IN else -1
            for goods in moved.observations:
                code, pieces = goods.code or "", goods.count or 0
                movements[moved.location].append((moved.stamp_ns, code, sign * pieces))
                if moved.to_location:
                    movements[moved.to_location].append((moved.stamp_ns, code, pieces))
        return dict(movements)


def _in_force(books: list[Book], at_ns: int) -> Book | None:
    """The latest as of that moment or, before all of them, the earliest. A later import wins a tie."""
    if not books:
        return None
    return books[bisect_right(books, max(at_ns, books[0].as_of_ns), key=lambda book: book.as_of_ns) - 1]
