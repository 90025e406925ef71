"""Importing the book stock."""

import re
import time
import uuid
from dataclasses import asdict, dataclass, replace
from decimal import Decimal

from sqlalchemy import select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of, pieces
from steel_inventory.ledger.books import BookLine
from steel_inventory.ledger.catalogue import Article, Catalogue
from steel_inventory.ledger.importing.numbers import Numbers
from steel_inventory.ledger.importing.sheets import Layout, Row, read_rows, refuse
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.schema import book_tables

_PIECES = {"", "pc", "pcs", "pce", "piece", "pieces", "ea", "each", "st", "stk", "un", "unit", "bar", "bars"}
_BOXES = {"box", "boxes", "bx", "carton", "cartons", "ctn"}
_KILOGRAMS = {"kg": 1, "kgs": 1, "kilogram": 1, "kilograms": 1, "t": 1000, "tonne": 1000, "tonnes": 1000}
_LAYOUT = Layout(
    {
        "location": "location, loc, location code, bin, bin code, storage bin, storage location",
        "item": "item, code, item code, item no, item number, sku, article, material, part number",
        "quantity": "quantity, qty, on hand, qty on hand, quantity on hand, stock, book quantity",
        "unit": "unit, units, uom, unit of measure, base unit, base unit of measure",
    },
    required=("location", "item", "quantity"),
    words={"unit": {*_PIECES, *_BOXES, *_KILOGRAMS, "m", "lb", "lbs", "pal", "pallet"} - {"", "bar", "bars"}},
)
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class BookOptions:
    is_partial: bool = False  # it speaks only of the locations that it names
    add_repeats: bool = False  # rows for the same item and location are batches
    decimal_mark: str | None = None
    encoding: str | None = None


def import_book(
    ledger: Ledger, content: bytes, file: str, author: str, as_of_ns: int, options: BookOptions
) -> list[BookLine]:
    rows = [row for row in read_rows(content, _LAYOUT, options.encoding) if not _is_total(row)]
    numbers = Numbers((row.cells["quantity"] for row in rows), options.decimal_mark)
    with ledger.reading() as connection:
        catalogue = Catalogue.of(connection)
    lines: dict[tuple[str, str], BookLine] = {}
    first_rows: dict[tuple[str, str], int] = {}
    faults = []
    for row in rows:
        try:
            line = _line(row, numbers, catalogue)
            key = line.location, line.code
            if first_rows.setdefault(key, row.number) != row.number:
                if not options.add_repeats:
                    raise InputError(
                        f"{line.code} at {line.location} is also in row {first_rows[key]}; "
                        "remove one, or have repeats added up (--add-repeats)"
                    )
                converted = " + ".join(filter(None, [lines[key].converted_from, line.converted_from]))
                line = replace(line, quantity=line.quantity + lines[key].quantity, converted_from=converted)
            lines[key] = line
        except InputError as error:
            faults.append((row.number, str(error)))
    refuse(faults)
    if not lines:
        raise InputError("no rows below the header")

    book = {"id": str(uuid.uuid4()), "as_of_ns": as_of_ns, "is_partial": options.is_partial}
    origin = {"author": name_of("author", author), "file": "".join(filter(str.isprintable, file))}
    with ledger.entering() as connection:
        connection.execute(book_tables.books.insert().values(imported_ns=time.time_ns(), **book, **origin))
        connection.execute(
            book_tables.book_lines.insert(),
            [{"book_id": book["id"], **asdict(line)} for line in lines.values()],
        )
    return list(lines.values())


def withdraw_book(ledger: Ledger, id_or_start: str, author: str) -> None:
    """For a book that was wrong. It is kept, but nothing is compared with it any more."""
    with ledger.entering() as connection:
        known = set(
            connection.scalars(
                select(book_tables.books.c.id).except_(select(book_tables.withdrawals.c.book_id))
            )
        )
        found = [each for each in known if each.startswith(id_or_start)]
        if len(found) != 1 or len(id_or_start) < 6:
            raise InputError(f"{id_or_start} is not the id of a book that is in use")
        values = {"book_id": found[0], "author": name_of("author", author), "made_ns": time.time_ns()}
        connection.execute(book_tables.withdrawals.insert().values(values))


def _is_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(f"{row.cells['location']}{row.cells['item']}"))


def _line(row: Row, numbers: Numbers, catalogue: Catalogue) -> BookLine:
    if row.fault:
        raise InputError(row.fault)
    location, code = name_of("location", row.text("location")), row.text("item")
    if not code and row.cells["quantity"] == "":
        if " " in location or not any(map(str.isalnum, location)):
            raise InputError(f"'{location}' has no quantity; remove the row, or give an empty location a 0")
        return BookLine(location, "", 0)
    amount, unit = numbers.read("quantity", row.cells["quantity"]), row.text("unit").lower().rstrip(".")
    if not amount:
        return BookLine(location, code, 0)
    article = catalogue.articles.get(name_of("item", code), Article(code, ""))
    converted_from = "" if unit in _PIECES else f"{amount.normalize():f} {unit}"
    return BookLine(location, code, pieces(_in_pieces(amount, unit, article)), converted_from)


def _in_pieces(amount: Decimal, unit: str, article: Article) -> int:
    if unit in _KILOGRAMS:
        if not article.piece_kg:
            raise InputError(f"{article.code} is in {unit}, but the catalogue gives no weight of a piece")
        whole = round(float(amount) * _KILOGRAMS[unit] / article.piece_kg)
        if not whole:
            raise InputError(f"{amount} {unit} of {article.code} is less than half a piece")
        return whole
    if unit in _BOXES:
        if not article.pieces_per_box:
            raise InputError(f"{article.code} is in boxes, but the catalogue gives no pieces_per_box")
        amount *= article.pieces_per_box
    elif unit not in _PIECES:
        raise InputError(f"the unit '{unit}' is not one of pcs, box, kg and t")
    if amount % 1:
        raise InputError(f"{amount.normalize():f} is not a whole number of pieces")
    return int(amount)
