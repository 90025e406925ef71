"""From a book's file to its lines in pieces, without a database."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import MAX_QUANTITY
from steel_inventory.ledger.book_sources import ExportLayout
from steel_inventory.ledger.books import BookLine
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing import headers
from steel_inventory.ledger.importing.book_columns import BookColumns
from steel_inventory.ledger.importing.book_rows import StockRow, TableReader
from steel_inventory.ledger.importing.mapping import (
    READ,
    SHEET,
    SKIP,
    Answers,
    KeptMapping,
    Question,
    Remarks,
)
from steel_inventory.ledger.importing.numbers import written
from steel_inventory.ledger.importing.sheets import OpenedFile, Row, open_file
from steel_inventory.ledger.importing.units import PIECES

# Loose pieces are booked as a fraction of a box, which the ERP rounds.
_ROUNDING_OF_BOXES = Decimal("0.05")


@dataclass(frozen=True)
class TableMapping:
    sheet: str
    key_prefix: str  # of the answers about its columns
    labels: Sequence[str]
    columns: Mapping[str, str]  # by role
    unit_without_a_column: str


@dataclass(frozen=True)
class BookReading:
    lines: Sequence[BookLine]
    tables: Sequence[TableMapping]
    unit_words: Mapping[str, str]
    layouts: Sequence[ExportLayout]
    answers: Answers
    mapping: KeptMapping
    remarks: Remarks


def read_book(
    content: bytes,
    articles: Mapping[str, Article],
    answers: Mapping[str, str],
    kept: Sequence[KeptMapping] = (),
    known_locations: Collection[str] = (),
    add_repeats: bool = False,
) -> BookReading:
    file = open_file(content, headers.BOOK, dict(answers), kept)
    tables = [BookColumns(file, table, articles) for table in file.tables]
    settled = [columns for columns in tables if columns.is_settled]
    readers = [TableReader(each, number, articles, known_locations) for number, each in enumerate(settled)]
    stock = [each for reader in readers for each in reader.read()]
    _check_that_places_differ(file, stock)
    _check_rows_without_a_unit(file, stock, articles)
    lines = _lines(file, stock, add_repeats)
    if not lines and not file.remarks.stop_the_import:
        raise InputError("no rows of stock below the header")
    return BookReading(
        lines,
        [
            TableMapping(
                each.table.sheet,
                file.key(each.table, ""),
                each.table.labels,
                each.labels,
                each.unit_without_a_column,
            )
            for each in tables
        ],
        {word: meaning for reader in readers for word, meaning in reader.unit_words.items()},
        [reader.layout for reader in readers],
        file.answers,
        file.mapping,
        file.remarks,
    )


def _check_that_places_differ(file: OpenedFile, stock: Iterable[StockRow]) -> None:
    """A bin's name must mean one place: not one in each store, nor one on each month's sheet."""
    first_seen: dict[str, StockRow] = {}
    for each in stock:
        first = first_seen.setdefault(each.location, each)
        if first.row.sheet != each.row.sheet:
            if not all(file.answers.to(SHEET + row.sheet) for row in (first.row, each.row)):
                sheets = f"{first.row.sheet} and {each.row.sheet}"
                text = f"the sheets {sheets} both hold {each.location}; read both, or skip one"
                for row in (first.row, each.row):
                    file.remarks.ask(Question(SHEET + row.sheet, text, (SKIP, READ)))
        elif first.stores != each.stores and each.columns.is_open("store") and each.columns.is_settled:
            stores = " and in ".join("/".join(stock.stores) for stock in (first, each))
            text = f"{each.location} is in {stores}; name the store's column if these are different places"
            each.columns.ask("store", text)


def _check_rows_without_a_unit(
    file: OpenedFile, stock: Sequence[StockRow], articles: Mapping[str, Article]
) -> None:
    """An empty unit is pieces, unless it may stand for "as above": another row weighs the same goods."""

    def goods(each: StockRow) -> str:
        return (each.code in articles and articles[each.code].item) or each.code

    not_in_pieces = {goods(each): each for each in stock if each.unit != PIECES}
    for each in stock:
        if each.amount and not each.source.unit and (other := not_in_pieces.get(goods(each))):
            file.remarks.faults.append(
                f"{each.row.where}: {each.code} has no unit, and {other.code} in row {other.row.number} "
                f"is in {other.source.unit}; give this row its unit too"
            )


def _lines(file: OpenedFile, stock: Iterable[StockRow], add_repeats: bool) -> list[BookLine]:
    repeats: dict[tuple[str, str], list[StockRow]] = defaultdict(list)
    first_rows: dict[object, Row] = {}
    for each in stock:
        repeats[each.location, each.code].append(each)
        first = first_rows.setdefault((each.location, each.code, each.stores, each.batch), each.row)
        if first is not each.row and not add_repeats:
            file.remarks.faults.append(
                f"{each.row.where}: {each.code} at {each.location} is also in {first.where}; "
                "remove one, or have repeats added up (--add-repeats)"
            )
    lines = []
    for rows in repeats.values():
        with file.reading(rows[0].row):
            lines.append(_line(rows))
    return lines


def _line(rows: Sequence[StockRow]) -> BookLine:
    first, exact = rows[0], sum((each.pieces for each in rows), Decimal(0))
    converted = " + ".join(
        f"{written(each.amount)} {each.source.unit.lower()}"
        for each in rows
        if each.unit != PIECES and each.amount
    )
    if abs(exact) > MAX_QUANTITY:
        raise InputError(f"the quantity must be at most {MAX_QUANTITY} pieces")
    whole = int(exact.to_integral_value(ROUND_HALF_UP))
    leeway = _ROUNDING_OF_BOXES if converted else 0
    if abs(whole - exact) > leeway and all(each.unit.is_counted for each in rows):
        raise InputError(f"{written(exact)} is not a whole number of pieces")
    if exact and not whole:
        raise InputError(f"{converted} of {first.code} is less than half a piece")
    source = replace(first.source, cells=_shared_cells(rows), exact_pieces=float(exact))
    return BookLine(first.location, first.code, whole, converted, source)


def _shared_cells(rows: Sequence[StockRow]) -> tuple[str, ...]:
    """A count cannot tell the batches of a line apart, so what differs among them is left empty."""
    first = rows[0].source
    alike = [each.source.cells for each in rows if each.source.layout == first.layout]
    return tuple(cells[0] if len(set(cells)) == 1 else "" for cells in zip(*alike, strict=True))
