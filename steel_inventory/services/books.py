"""Importing, listing and withdrawing books and the catalogue."""

import json
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.domain.status import Word
from steel_inventory.domain.values import name_of
from steel_inventory.ledger import catalogue, locations
from steel_inventory.ledger.books import (
    Book,
    BookLine,
    Withdrawal,
    book_in_use,
    books_in_use,
    lines_of,
    withdrawals,
)
from steel_inventory.ledger.catalogue import Article, Catalogue
from steel_inventory.ledger.importing import books, kept_mappings
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.importing.catalogue_reader import CatalogueReading, read_catalogue
from steel_inventory.ledger.importing.preview import BookPreview, preview
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.model_folder import SHIPPED_MODELS


class BookState(Word):
    IN_FORCE = "in_force"
    EARLIER = "earlier"  # counts of its time are still compared with it
    REPLACED = "replaced"  # by a later import as of the same moment
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True)
class ListedBook:
    book: Book
    state: BookState
    withdrawal: Withdrawal | None = None

    def row(self, clock: SiteClock) -> dict[str, Any]:
        book = self.book
        origin = {"file": book.file, "partial": book.is_partial, "by": book.author}
        return {"record": book.id, "as_of": clock.shown(book.as_of_ns), **origin, "state": self.state.value}


@dataclass(frozen=True)
class ImportedBook:
    book: Book
    preview: BookPreview


def as_of(clock: SiteClock, typed: str | None) -> int:
    """A bare date will not do: it leaves open which of that day's movements the book includes."""
    if typed and len(typed) == len("2027-01-31"):
        raise InputError(f"the book's moment needs the time of day too, such as '{typed} 17:00' (--as-of)")
    return clock.past_moment(typed)


def preview_book(
    ledger: Ledger, actor: Actor, content: bytes, as_of_ns: int, options: BookOptions
) -> BookPreview:
    actor.require(Role.CONTROLLER, "import a book")
    with ledger.reading() as connection:
        return preview(connection, content, as_of_ns, options)


def import_book(
    ledger: Ledger,
    actor: Actor,
    content: bytes,
    file: str,
    as_of_ns: int,
    options: BookOptions,
    fingerprint: str | None = None,
    book_id: str | None = None,
) -> ImportedBook:
    """`fingerprint` is that of the preview that was seen. Sent twice with one id, it is stored once."""
    seen = preview_book(ledger, actor, content, as_of_ns, options)
    seen.remarks.refuse_if_stopped()
    if fingerprint not in (None, seen.fingerprint):
        raise InputError("the book now reads differently than in its preview; look at the preview again")
    author, file = name_of("author", actor.name), "".join(filter(str.isprintable, file))
    with ledger.entering() as connection:
        book = Book(
            book_id or str(uuid.uuid4()), seen.as_of_ns, time.time_ns(), author, file, seen.is_partial
        )
        if books.is_stored(connection, book.id):
            return ImportedBook(book, seen)
        if seen.replaces:
            books.withdraw(connection, book_in_use(connection, seen.replaces.id), author)
        books.store(connection, book, seen.reading)
        listed = locations.listed(connection)
        locations.add(connection, [Location(name) for name in seen.new_locations if name not in listed])
        if options.answers and options.keeps_answers:
            kept_mappings.keep(connection, "book", seen.reading.mapping, author)
    return ImportedBook(book, seen)


def withdraw(ledger: Ledger, actor: Actor, id_or_start: str) -> Book:
    actor.require(Role.CONTROLLER, "withdraw a book")
    with ledger.entering() as connection:
        book = book_in_use(connection, id_or_start)
        books.withdraw(connection, book, name_of("author", actor.name))
    return book


def one(ledger: Ledger, id_or_start: str) -> Book:
    with ledger.reading() as connection:
        return book_in_use(connection, id_or_start)


def every_book(ledger: Ledger) -> list[ListedBook]:
    """The newest first."""
    with ledger.reading() as connection:
        in_use, withdrawn = books_in_use(connection), withdrawals(connection)
    listed = [ListedBook(each.book, BookState.WITHDRAWN, each) for each in withdrawn]
    next_whole = None
    for book in reversed(in_use):
        if next_whole is None:
            state = BookState.IN_FORCE
        else:
            state = BookState.REPLACED if next_whole.as_of_ns == book.as_of_ns else BookState.EARLIER
        listed.append(ListedBook(book, state))
        next_whole = next_whole if book.is_partial else book
    return sorted(listed, key=lambda each: (each.book.as_of_ns, each.book.imported_ns), reverse=True)


def lines(ledger: Ledger, id_or_start: str) -> list[BookLine]:
    with ledger.reading() as connection:
        return lines_of(connection, book_in_use(connection, id_or_start))


def preview_catalogue(
    ledger: Ledger, actor: Actor, content: bytes, answers: Mapping[str, str] | None = None
) -> CatalogueReading:
    actor.require(Role.CONTROLLER, "import the catalogue")
    shipped_items = json.loads((SHIPPED_MODELS / "classifier" / "card.json").read_bytes())["items"]
    with ledger.reading() as connection:
        return read_catalogue(
            content, answers or {}, kept_mappings.kept(connection, "catalogue"), shipped_items
        )


def import_catalogue(
    ledger: Ledger,
    actor: Actor,
    content: bytes,
    answers: Mapping[str, str] | None = None,
    keeps_answers: bool = True,
) -> CatalogueReading:
    """It replaces the whole catalogue."""
    reading, author = preview_catalogue(ledger, actor, content, answers), name_of("author", actor.name)
    reading.remarks.refuse_if_stopped()
    with ledger.entering() as connection:
        catalogue.store(connection, reading.articles, author)
        if answers and keeps_answers:
            kept_mappings.keep(connection, "catalogue", reading.mapping, author)
    return reading


def articles(ledger: Ledger) -> list[Article]:
    with ledger.reading() as connection:
        return list(Catalogue.of(connection).articles.values())
