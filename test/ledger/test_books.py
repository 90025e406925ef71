import datetime
import io

import pytest
from openpyxl import Workbook

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.books import BookOptions, import_book
from steel_inventory.ledger.storage.database import Ledger
from support.warehouse import Warehouse, hour

STOCK = {("A-01", "R12"): 1250, ("Süd 2", "0042"): 18}


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(Ledger(tmp_path / "stock.db"))


def load(warehouse, content, **options):
    content = content.encode() if isinstance(content, str) else content
    import_book(warehouse.ledger, content, "book", "clerk", hour(0), BookOptions(**options))
    return warehouse.stock()


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value == 42):
            cell.number_format = "0000"
    book.save(file := io.BytesIO())
    return file.getvalue()


PLAIN = "location,item,quantity\nA-01,R12,1250\nSüd 2,0042,18\n"
SAVED_AS = {
    "plain": PLAIN,
    "with a BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": "Location;Item;Quantity\nA-01;R12;1.250,00\nSüd 2;0042;18,0",
    "a report": "Stock, 1 January\n\nQTY,Text,Item Code, Bin\n"
    '"1,250.0",a,R12,A-01\n,,,\n18,b,="0042",Süd 2\n1268,,,Total',
    "kilograms and boxes": "location;item;quantity;unit\nA-01;R12;6658,6;KG\nSüd 2;0042;3;Box",
    "a unit column of any name": "location,item,quantity,BUn\nA-01,R12,6658.6,KG\nSüd 2,0042,18,ST",
    "a note of three lines": 'location,item,quantity,note\nA-01,R12,1250,"a,\nb,\nc"\nSüd 2,0042,18,',
    "a workbook": workbook(
        [["Notes"]],
        [["Stock"], [], ["ITEM", "Quantity", "Location"], ["R12", 1250.0, "A-01"], [42, "18", "Süd 2"]],
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_book_gives_the_same_stock_however_it_was_saved(warehouse, form):
    assert load(warehouse, SAVED_AS[form]) == STOCK


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B;R12;1.250", "could be 1.25 or 1250"),
        ("B;R12;2,5", "not a whole number"),
        ("B;R12;", "quantity is missing"),
        ("B;R12;-3", "negative"),
        ("Page 1", "no quantity"),
        ('B;R12;3;"\nC;R12;3;"', "stray quotation mark"),
        ("B;R12;many", "not a number"),
        (";R12;3", "location is missing"),
        ("B;;3", "item is missing"),
        ("A;R12;3", "also in row 2"),
        ("B;1,23457E+11;3", "mangled"),
        ("B;R12;3;m", "unit 'm'"),
        ("B;BAND;3;kg", "no weight"),
        ("B;R12;3;box", "no pieces_per_box"),
        ("B;R12;3;pcs;5", "more cells"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(warehouse, row, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        load(warehouse, f"location;item;quantity;unit\nA;R12;7;\n{row}")
    assert warehouse.stock() == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("location,item,quantity", "no rows"),
        ("location,item,qty,stock\nA,B,1,2", "'qty' and 'stock' could each be"),
        ("location,item code,item,qty\nA,B,C,1", "could each be the item"),
        ("location,item,qty,Base UoM,Weight unit\nA,R12,100,pcs,kg", "'Weight unit' may not be"),
        (b"PK\x03\x04cut", "not an .xlsx"),
        (workbook(*[[["location", "item", "quantity"], ["A", "B", 1]]] * 2), "both hold"),
        (
            workbook([["location", "item", "quantity"], [datetime.date(2027, 1, 2), "B", 1]]),
            "row 2: .*mangled",
        ),
        (b" " * 20_000_001, "larger than 20 MB"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_book_is_refused(warehouse, content, message):
    with pytest.raises(InputError, match=message):
        load(warehouse, content)


def test_options_settle_what_is_ambiguous(warehouse):
    content = "location;item;quantity\nA;R12;1.000\nA;R12;2.000"
    assert load(warehouse, content, decimal_mark=",", add_repeats=True) == {("A", "R12"): 3000}
    assert load(warehouse, content, decimal_mark=".", add_repeats=True) == {("A", "R12"): 3}


def test_a_whole_book_replaces_everything_and_a_partial_one_its_locations(ledger):
    warehouse = Warehouse(ledger)
    warehouse.book("A,R12,1", "B,R12,2", "C,R12,3")
    warehouse.book("A,R25,5", "B,,", at=1, is_partial=True)
    assert warehouse.stock() == {("A", "R25"): 5, ("B", None): 0, ("C", "R12"): 3}
    warehouse.book("C,R12,4", at=2)
    assert warehouse.stock() == {("C", "R12"): 4}
    assert warehouse.stock(at=0.5) == {("A", "R12"): 1, ("B", "R12"): 2, ("C", "R12"): 3}


def test_a_catalogue_with_a_fault_is_refused_by_its_row(warehouse):
    with pytest.raises(InputError, match=r"row 2: the shape 'oval'.*\n.*row 4: B is listed twice"):
        Warehouse(warehouse.ledger, "code,item,shape\nA,bars,oval\nB,bars,round\nB,bars,square")
