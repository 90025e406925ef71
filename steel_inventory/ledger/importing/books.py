"""Storing and withdrawing books."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from sqlalchemy import Connection, select

from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.books import Book
from steel_inventory.ledger.importing.book_reader import BookReading
from steel_inventory.ledger.storage.schema import book_tables


@dataclass(frozen=True)
class BookOptions:
    is_partial: bool = False  # it speaks only of the locations that it names
    add_repeats: bool = False  # rows for the same item and location are batches
    answers: Mapping[str, str] = field(default_factory=dict)  # about its columns, units and rows
    adds_locations: bool = False  # those that the site's list lacks
    replaces: str = ""  # a wrong book's id. It is withdrawn, and this one takes its moment.
    keeps_answers: bool = True


def is_stored(connection: Connection, book_id: str) -> bool:
    return bool(connection.scalar(select(book_tables.books.c.id).where(book_tables.books.c.id == book_id)))


def store(connection: Connection, book: Book, reading: BookReading) -> None:
    connection.execute(book_tables.books.insert().values(**asdict(book), layouts=to_json(reading.layouts)))
    rows = [{"book_id": book.id, **to_json(line)} for line in reading.lines]
    connection.execute(book_tables.book_lines.insert(), rows)


def withdraw(connection: Connection, book: Book, author: str) -> None:
    """For a book that was wrong. It is kept, but nothing is compared with it any more."""
    row = {"book_id": book.id, "author": author, "made_ns": time.time_ns()}
    connection.execute(book_tables.withdrawals.insert().values(row))
