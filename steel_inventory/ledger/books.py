"""The books that are in use: what the site's own system said lay where, as of some moment."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from steel_inventory.domain.errors import NotFound
from steel_inventory.domain.record_json import from_json
from steel_inventory.domain.values import span_of_typed_ns
from steel_inventory.ledger.book_sources import ExportLayout, Source
from steel_inventory.ledger.storage.schema import book_tables as tables

_SHORTEST_ID = 6


@dataclass(frozen=True)
class Book:
    id: str
    as_of_ns: int
    imported_ns: int
    author: str
    file: str
    is_partial: bool  # it speaks only of the locations that it names


@dataclass(frozen=True)
class BookLine:
    location: str
    code: str  # empty for a location that holds nothing
    quantity: int  # negative where the book is at fault
    converted_from: str = ""
    source: Source | None = None  # none in books from before format 2


@dataclass(frozen=True)
class Withdrawal:
    book: Book
    made_ns: int
    author: str


_BOOK_COLUMNS = [tables.books.c[name] for name in Book.__dataclass_fields__]


def books_in_use(connection: Connection, known_at_ns: int | None = None) -> list[Book]:
    """Oldest first. Of two that are as of the same moment, the later import comes last, and so wins.

    With `known_at_ns`, later imports and withdrawals are ignored.
    """
    query, withdrawn = select(*_BOOK_COLUMNS), select(tables.withdrawals.c.book_id)
    if known_at_ns is not None:
        query = query.where(tables.books.c.imported_ns <= known_at_ns)
        withdrawn = withdrawn.where(tables.withdrawals.c.made_ns <= known_at_ns)
    query = query.where(tables.books.c.id.not_in(withdrawn)).order_by(tables.books.c.imported_ns)
    books: list[Book] = []
    for row in connection.execute(query):
        book = Book(*row)
        # People type "06:00" for a book that is as of 06:00:17, and mean the same moment.
        until_ns = book.as_of_ns + span_of_typed_ns(book.as_of_ns)
        same_moment = [other.as_of_ns for other in books if book.as_of_ns <= other.as_of_ns < until_ns]
        books.append(replace(book, as_of_ns=max(same_moment, default=book.as_of_ns)))
    return sorted(books, key=lambda book: (book.as_of_ns, book.imported_ns))


def book_in_use(connection: Connection, id_or_start: str) -> Book:
    found = [book for book in books_in_use(connection) if book.id.startswith(id_or_start)]
    if len(found) != 1 or len(id_or_start) < _SHORTEST_ID:
        raise NotFound(f"{id_or_start} is not the id of a book that is in use")
    return found[0]


def withdrawals(connection: Connection) -> list[Withdrawal]:
    query = select(tables.withdrawals.c.made_ns, tables.withdrawals.c.author, *_BOOK_COLUMNS)
    rows = connection.execute(query.join_from(tables.withdrawals, tables.books))
    return [Withdrawal(Book(*book), made_ns, author) for made_ns, author, *book in rows]


def lines_of(connection: Connection, book: Book) -> list[BookLine]:
    table = tables.book_lines.c
    query = select(*(table[name] for name in BookLine.__dataclass_fields__)).where(table.book_id == book.id)
    rows = connection.execute(query.order_by(table.location, table.code))
    return [from_json(BookLine, row._asdict()) for row in rows]


def layouts_of(connection: Connection, book: Book) -> list[ExportLayout]:
    stored = connection.scalar(select(tables.books.c.layouts).where(tables.books.c.id == book.id))
    return [from_json(ExportLayout, each) for each in stored or ()]
