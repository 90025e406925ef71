"""Importing, listing and withdrawing books and the catalogue."""

from dataclasses import dataclass

from steel_inventory.domain.roles import Actor
from steel_inventory.ledger.books import Book, BookLine, books_in_use
from steel_inventory.ledger.catalogue import Article, Catalogue
from steel_inventory.ledger.importing import books, catalogue
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.reconciliation.stock import cautions
from steel_inventory.ledger.storage.database import Ledger


@dataclass(frozen=True)
class ImportedBook:
    lines: list[BookLine]
    cautions: list[str]  # what the person may not expect

    @property
    def locations(self) -> int:
        return len({line.location for line in self.lines})


def import_book(
    ledger: Ledger, actor: Actor, content: bytes, file: str, as_of_ns: int, options: BookOptions
) -> ImportedBook:
    lines = books.import_book(ledger, content, file, actor.name, as_of_ns, options)
    with ledger.reading() as connection:
        return ImportedBook(lines, cautions(connection, as_of_ns))


def import_catalogue(
    ledger: Ledger,
    actor: Actor,
    content: bytes,
    decimal_mark: str | None = None,
    encoding: str | None = None,
) -> list[Article]:
    catalogue.import_catalogue(ledger, content, actor.name, decimal_mark, encoding)
    return articles(ledger)


def articles(ledger: Ledger) -> list[Article]:
    with ledger.reading() as connection:
        return list(Catalogue.of(connection).articles.values())


def in_use(ledger: Ledger) -> list[Book]:
    with ledger.reading() as connection:
        return books_in_use(connection)


def withdraw(ledger: Ledger, actor: Actor, id_or_start: str) -> None:
    books.withdraw_book(ledger, id_or_start, actor.name)
