"""A book that cannot be read is refused, with the cause."""

import datetime

import pytest

from steel_inventory.domain.errors import InputError
from support.book_files import FORMULA, HEADER, PLAIN, stock
from support.workbooks import with_formula_results, workbook


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B;R10;2,5", "not a whole number"),
        ("B;R10;", "quantity is missing"),
        ('B;R10;3;"\nC;R10;3;"', "stray quotation mark"),
        ("B;R10;many", "not a number"),
        ("B;R10;9e15", "at most"),
        (";R10;7", "location is missing"),
        ("B;;3", "item is missing"),
        ("A;R10;3", "also in row 2"),
        ("B;1,23457E+11;3", "mangled"),
        ("B;BAND;3;m", "no length_m"),
        ("B;BAND;3;kg", "no weight"),
        ("B;R10;3;box", "no pieces_per_box"),
        ("B;007;0,5;kg", "less than half a piece"),
        ("B;007;4 kg;pcs", "in pcs and in kg"),
        ("B;R10;3;pcs;5", "more cells"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        stock(f"location;item;quantity;unit\nA;R10;7;\n{row}")


REFUSED = {
    "no header row": "",
    "no rows": "location,item,quantity",
    "could each be the item": "location,item code,item,qty\nA,B,C,1",
    "'Item' and 'Produto' could": "Item;Produto;Local;Saldo\n1;X;A;5\n2;Y;B;6",
    "row 3: R16 has no unit": "bin,item,qty,unit\nA,R10,74,kg\nB,R16,95,",
    "row 2: .*above the header": "Hylly,Nimike,Määrä\nK-9,R10,5\n" + PLAIN,
    "not an .xlsx": b"PK\x03\x04cut",
    "row 2: .*mangled": workbook([HEADER, [datetime.date(2027, 1, 2), "B", 1]]),
    "row 3: the quantity is a formula that was never calculated": FORMULA,
    "formula that was never": with_formula_results(FORMULA, 0),
    "larger than 20 MB": b" " * 20_000_001,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_file_that_cannot_be_read_is_refused(message):
    with pytest.raises(InputError, match=message):
        stock(REFUSED[message])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("quantity=Menge", "no column 'Menge'"),
        ("amount=quantity", "has no 'amount'"),
        ("encoding=klingon", "not an encoding"),
        ("quantity", "is not like"),
    ],
)
def test_a_wrong_answer_is_refused(answer, message):
    with pytest.raises(InputError, match=message):
        stock(PLAIN, answer)
