"""The books that are in use: what the site's own system said lay where, as of some moment."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from steel_inventory.domain.values import span_of_typed_ns
from steel_inventory.ledger.storage.schema import book_tables as tables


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
    quantity: int
    converted_from: str = ""


def books_in_use(connection: Connection) -> list[Book]:
    """Oldest first. Of two that are as of the same moment, the later import comes last, and so wins."""
    columns = [tables.books.c[name] for name in Book.__dataclass_fields__]
    not_withdrawn = tables.books.c.id.not_in(select(tables.withdrawals.c.book_id))
    books: list[Book] = []
    for row in connection.execute(select(*columns).where(not_withdrawn).order_by(tables.books.c.imported_ns)):
        book = Book(*row)
        # People type "06:00" for a book that is as of 06:00:17, and mean the same moment.
        until_ns = book.as_of_ns + span_of_typed_ns(book.as_of_ns)
        same_moment = [other.as_of_ns for other in books if book.as_of_ns <= other.as_of_ns < until_ns]
        books.append(replace(book, as_of_ns=max(same_moment, default=book.as_of_ns)))
    return sorted(books, key=lambda book: (book.as_of_ns, book.imported_ns))
