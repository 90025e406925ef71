"""Books, and the stock that follows from them."""

import time
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from flask import request
from pydantic import BaseModel, Field

from steel_inventory.api.context import (
    Input,
    Keyed,
    Moment,
    Page,
    Paging,
    Text,
    actor,
    as_file,
    clock,
    ledger,
    page_of,
    routes_about,
    stored_once,
)
from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.importing.mapping import DECIMAL, Skipped, answers_from
from steel_inventory.ledger.importing.preview import Change
from steel_inventory.services import books, repeated_writes, stock
from steel_inventory.services.books import BookState

routes = routes_about("books")
_A_FILE = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_CHANGES_SHOWN = 100


class HowToImport(Input):
    as_of: Moment = Field(None, description="When the book was true. By default, now.")
    partial: bool = Field(False, description="Leave locations that it does not name as they are.")
    add_repeats: bool = False
    new: bool = Field(False, description="Add the locations that the site's list lacks.")
    replaces: str = Field(
        "", description="A wrong book's id. It is withdrawn, and this one takes its moment."
    )
    dry_run: bool = Field(False, description="Answer as if it were imported, and store nothing.")
    file: Text = Field("from the API", max_length=200, description="Its name on the page.")
    map: list[str] = Field([], description="Such as unit:BDL=50 pieces. For a file, it is kept for the next.")


class NewLine(Input):
    location: Text
    item: Text | None = Field(None, description="Null for an empty location.")
    quantity: Decimal = Field(gt=-(10**15), lt=10**15)
    unit: Text = "pcs"


class NewBook(HowToImport):
    lines: list[NewLine] = Field(min_length=1)


class Imported(BaseModel):
    record: str | None = Field(description="The book's id, or null after a dry run.")
    as_of: str
    lines: int
    locations: int
    pieces: int
    columns: list[dict[str, str]] = Field(description="For each table, the column of each role.")
    units: dict[str, str]
    skipped: list[Skipped]
    notes: list[str]
    changed: int = Field(description="How many lines differ from the last book.")
    largest_changes: list[Change]


class Book(BaseModel):
    record: str
    as_of: str
    file: str
    partial: bool
    by: str
    state: BookState


class BookLine(BaseModel):
    location: str
    item: str | None
    quantity: int
    converted_from: str


class BookPath(BaseModel):
    book: str


class StockQuery(Paging):
    at: Moment = None
    totals: bool = Field(False, description="For the whole site, by item.")


class Holding(BaseModel):
    location: str | None
    item: str | None
    quantity: int = Field(description="The book with every movement since, in pieces.")
    book: int
    fault: str | None = Field(None, description="`negative_book`, and otherwise absent.")


@routes.get("/books", responses={200: Page[Book]})
def list_books(query: Paging) -> Any:
    """Every book, the newest first."""
    return page_of(books.every_book(ledger()), query, lambda each: each.row(clock()))


@routes.post("/books", responses={200: Imported, 201: Imported})
@stored_once
def send_book(header: Keyed, body: NewBook) -> tuple[Any, int]:
    """Import a book's lines."""
    columns = list(NewLine.model_fields)
    rows = (line.model_dump() | {"unit": line.unit or "pcs"} for line in body.lines)
    answers = {role: role for role in columns} | answers_from(body.map)
    return _import(as_file(rows, columns), body, answers | {DECIMAL: "."}, header, is_a_file=False)


@routes.post(
    "/books/file", responses={200: Imported, 201: Imported}, openapi_extensions={"requestBody": _A_FILE}
)
@stored_once
def send_book_file(header: Keyed, query: HowToImport) -> tuple[Any, int]:
    """Import a book from an export, CSV or xlsx, which is the request's body."""
    return _import(request.get_data(), query, answers_from(query.map), header, is_a_file=True)


@routes.get("/books/<book>/lines", responses={200: Page[BookLine]})
def book_lines(path: BookPath, query: Paging) -> Any:
    """A book's lines, in pieces."""
    return page_of(
        books.lines(ledger(), path.book),
        query,
        lambda line: BookLine(
            location=line.location,
            item=line.code or None,
            quantity=line.quantity,
            converted_from=line.converted_from,
        ).model_dump(),
    )


@routes.delete("/books/<book>", responses={200: Book})
@stored_once
def withdraw_book(header: Keyed, path: BookPath) -> tuple[Any, int]:
    """Withdraw a book that was wrong. It is kept, but nothing is compared with it any more."""
    withdrawn = books.withdraw(ledger(), actor(), path.book)
    return books.ListedBook(withdrawn, BookState.WITHDRAWN).row(clock()), 200


@routes.get("/stock", responses={200: Page[Holding]})
def list_stock(query: StockQuery) -> Any:
    """The expected stock, as `stock list` gives it."""
    at_ns = clock().past_moment(query.at) if query.at else time.time_ns() // 1000 * 1000
    moment = datetime.fromtimestamp(0, timezone.utc) + timedelta(microseconds=at_ns // 1000)
    return page_of(stock.stock_at(ledger(), at_ns, query.totals).rows, query, dict, at=moment.isoformat())


def _import(
    content: bytes, how: HowToImport, answers: dict[str, str], header: Keyed, is_a_file: bool
) -> tuple[Any, int]:
    if how.as_of and how.replaces:
        raise InputError("a book takes the moment of the one that it replaces; leave out as_of")
    as_of_ns = books.as_of(clock(), how.as_of)
    options = BookOptions(
        how.partial, how.add_repeats, answers, how.new, how.replaces, keeps_answers=is_a_file
    )
    book_id = None if how.dry_run else repeated_writes.id_for(actor(), header.key)
    if how.dry_run:
        seen = books.preview_book(ledger(), actor(), content, as_of_ns, options)
        seen.remarks.refuse_if_stopped()
    else:
        seen = books.import_book(
            ledger(), actor(), content, how.file, as_of_ns, options, book_id=book_id
        ).preview
    imported = Imported(
        record=book_id,
        as_of=clock().shown(seen.as_of_ns),
        lines=len(seen.lines),
        locations=seen.locations,
        pieces=seen.pieces,
        columns=[dict(table.columns) for table in seen.reading.tables],
        units=dict(seen.reading.unit_words),
        skipped=seen.remarks.skipped,
        notes=seen.remarks.notes,
        changed=len(seen.changes),
        largest_changes=list(seen.changes[:_CHANGES_SHOWN]),
    )
    return imported.model_dump(mode="json"), 200 if how.dry_run else 201
