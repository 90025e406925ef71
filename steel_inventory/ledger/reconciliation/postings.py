"""A signed stock-take's final differences, in the terms of the book that they were counted against."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from typing import Any

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.postings import PostingReason
from steel_inventory.ledger import books
from steel_inventory.ledger.book_sources import ExportLayout, Source
from steel_inventory.ledger.books import Book, BookLine
from steel_inventory.ledger.catalogue import Article, Catalogue
from steel_inventory.ledger.importing import units
from steel_inventory.ledger.importing.mapping import some
from steel_inventory.ledger.reconciliation import stock_takes
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.results import lines_of
from steel_inventory.ledger.reconciliation.stock_takes import StockTake
from steel_inventory.ledger.storage import memory

# For a book that was imported before layouts were kept, or none at all.
_PLAIN = ExportLayout(
    ("location", "item", "quantity", "unit"), {"location": 0, "item": 1, "quantity": 2, "unit": 3}, (0,)
)
_FEWEST_DECIMALS, _PIECES_WORD = 3, "pcs"


@dataclass(frozen=True)
class Posting:
    line: Line
    amount: Decimal  # to add to the book, in `unit`
    unit: str
    cells: tuple[str, ...]  # under the layout's headers; the quantity's is empty


@dataclass(frozen=True)
class Postings:
    stock_take: StockTake
    layout: ExportLayout
    postings: Sequence[Posting]
    not_posted: Sequence[Line]
    cautions: Sequence[str]

    @property
    def rows(self) -> list[dict[str, Any]]:
        quantity_header = self.layout.headers[self.layout.columns["quantity"]]
        rows = []
        for each in self.postings:
            line, amount = each.line, float(each.amount) if each.amount % 1 else int(each.amount)
            book_row = dict(zip(self.layout.headers, each.cells, strict=True)) | {quantity_header: amount}
            posted = {"quantity": amount, "unit": each.unit, "pieces": line.difference, "book_row": book_row}
            rows.append({"location": line.location, "item": line.item, **posted, "record": line.record})
        return rows


@dataclass(frozen=True)
class _Written:
    """A book's line with its layout."""

    line: BookLine
    layout: ExportLayout
    source: Source


class _BookTerms:
    """How one book names each place, and in which unit it holds each code."""

    def __init__(self, connection: Connection, catalogue: Catalogue, book: Book | None) -> None:
        self._catalogue = catalogue
        self.layouts = (books.layouts_of(connection, book) if book else []) or [_PLAIN]
        self.lines: dict[tuple[str, str], _Written] = {}
        self.by_location: dict[str, _Written] = {}
        self.by_code: dict[str, _Written] = {}
        self.pieces_word = _PIECES_WORD
        for line in books.lines_of(connection, book) if book else ():
            source = line.source or self._source_of_an_old(line)
            written = _Written(line, self.layouts[source.layout], source)
            self.lines[line.location, line.code] = self.by_location[line.location] = written
            if source.pieces_in_one:
                self.by_code[line.code] = written
            if source.unit and units.unit_of(source.unit) == units.PIECES:
                self.pieces_word = source.unit

    def _source_of_an_old(self, line: BookLine) -> Source:
        word = line.converted_from.rpartition(" ")[2]
        pieces_in_one = _pieces_in_one(word, line.code, self._catalogue) if word else None
        cells = (line.location, line.code, "", "")
        return Source(0, cells, word if pieces_in_one else "", pieces_in_one or 1.0, line.quantity)


def postings_of(connection: Connection, stock_take: StockTake) -> Postings:
    """By the books and the catalogue of the moment of signing, so that they never change."""
    if not (signed_ns := stock_take.signed_ns):
        raise InputError(f"{stock_take.name} is not signed, so it has no postings yet")
    earlier = [
        each for each in stock_takes.every_stock_take(connection) if 0 < (each.signed_ns or 0) < signed_ns
    ]
    key = stock_take.name, signed_ns, len(earlier)
    return memory.constant(
        connection, "postings", key, lambda: _postings(connection, stock_take, signed_ns, earlier)
    )


def _postings(
    connection: Connection, stock_take: StockTake, signed_ns: int, earlier: Sequence[StockTake]
) -> Postings:
    expected, catalogue = Expected(connection, signed_ns), Catalogue.of(connection, signed_ns)
    terms_of = cache(partial(_BookTerms, connection, catalogue))
    lines = lines_of(connection, stock_take)
    differences = {line: expected.book_for(line.location, line.counted_ns or 0) for line in _to_post(lines)}
    newest = max(filter(None, differences.values()), key=lambda book: book.as_of_ns, default=None)
    layout = terms_of(newest or expected.whole_book(signed_ns)).layouts[0]

    made = {line: _posting(line, terms_of(book), layout, catalogue) for line, book in differences.items()}
    postings = list(filter(None, made.values()))
    by_hand = [
        line.noting(PostingReason.NOT_IN_THE_BOOKS_UNIT(unit=layout.unit_word))
        for line in made
        if not made[line]
    ]
    if "unit" not in layout.columns and not layout.unit_word and any(map(_is_converted, postings)):
        # The book wrote its units beside the numbers.
        columns = layout.columns | {"unit": len(layout.headers)}
        layout = replace(layout, headers=(*layout.headers, "unit"), columns=columns)
        postings = [replace(each, cells=(*each.cells, each.unit)) for each in postings]
    not_posted = [*by_hand, *(line for line in lines if not line.final)]
    return Postings(
        stock_take, layout, postings, not_posted, _found_before(connection, earlier, expected, differences)
    )


def _to_post(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.final and line.difference and line.item]


def _is_converted(posting: Posting) -> bool:
    return units.unit_of(posting.unit) != units.PIECES


def _posting(line: Line, terms: _BookTerms, layout: ExportLayout, catalogue: Catalogue) -> Posting | None:
    """None if the layout has one unit for all rows, and this line cannot be given in it."""
    code = line.item or ""
    own = terms.lines.get((line.location, code))
    alike = own if own and own.source.pieces_in_one else terms.by_code.get(code)
    if layout.unit_word and "unit" not in layout.columns:
        word = layout.unit_word
        is_as_booked = alike and alike.source.unit == word
        pieces_in_one = (
            alike.source.pieces_in_one
            if alike and is_as_booked
            else _pieces_in_one(layout.unit_meaning, code, catalogue)
        )
    elif alike:
        word, pieces_in_one = alike.source.unit or terms.pieces_word, alike.source.pieces_in_one
    else:
        word, pieces_in_one = terms.pieces_word, 1.0
    if not pieces_in_one:
        return None

    pieces = float(line.difference or 0)
    if own and line.quantity == 0:  # what was rounded away must go too, or a few kilograms stay booked
        pieces -= own.source.exact_pieces - own.line.quantity
    decimals = max(_FEWEST_DECIMALS, math.ceil(math.log10(pieces_in_one)) + 2)
    amount = Decimal(f"{pieces / pieces_in_one:.{decimals}f}")
    cells = _cells(line, own or terms.by_location.get(line.location), own is not None, layout)
    if "unit" in layout.columns:
        cells[layout.columns["unit"]] = word
    return Posting(line, amount, word, tuple(cells))


def _cells(line: Line, written: _Written | None, is_its_own: bool, layout: ExportLayout) -> list[str]:
    """An item that is not booked here takes the store and the plant of what is."""
    known = {}
    if written:
        columns = range(len(written.layout.headers)) if is_its_own else written.layout.place_columns
        known = {written.layout.headers[column]: written.source.cells[column] for column in columns}
    cells = [known.get(header, "") if header else "" for header in layout.headers]
    cells[layout.columns["item"]] = line.item or ""
    if not cells[layout.columns["location"]]:
        cells[layout.columns["location"]] = line.location
        if "store" in layout.columns and "/" in line.location:
            cells[layout.columns["store"]], cells[layout.columns["location"]] = line.location.split("/", 1)
    return cells


def _pieces_in_one(unit: str, code: str, catalogue: Catalogue) -> float | None:
    try:
        return float(units.stated_unit(unit).pieces_in_one(catalogue.articles.get(code, Article(code, ""))))
    except InputError:
        return None


def _found_before(
    connection: Connection,
    earlier: Sequence[StockTake],
    expected: Expected,
    differences: dict[Line, Book | None],
) -> list[str]:
    """Two stock-takes against one book find the same difference, and it must be posted once."""
    ours = {(line.location, line.item, book) for line, book in differences.items()}
    oldest_ns = min((book.imported_ns if book else 0 for book in differences.values()), default=math.inf)
    cautions = []
    for other in earlier:
        if oldest_ns <= (other.signed_ns or 0):
            shared = [
                f"{line.item} at {line.location}"
                for line in _to_post(lines_of(connection, other))
                if (line.location, line.item, expected.book_for(line.location, line.counted_ns or 0)) in ours
            ]
            if shared:
                cautions.append(
                    f"{other.name} was counted against the same book, and also has a difference for "
                    f"{some(shared)}; post only one of the two"
                )
    return cautions
