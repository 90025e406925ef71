import datetime
import io
import json
import zipfile

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing.book_reader import read_book
from steel_inventory.ledger.importing.catalogue_reader import read_catalogue
from steel_inventory.ledger.importing.mapping import answers_from
from support.workbooks import workbook

ARTICLES = {
    "R10": Article("R10", "bars", length_m=12, kg_per_piece=7.4),
    "R16": Article("R16", "bars", length_m=6, kg_per_piece=9.5),
    "007": Article("007", "insulator", kg_per_piece=2, pieces_per_box=8),
    "TOTAL 5W": Article("TOTAL 5W", ""),
    "BAND": Article("BAND", "brace_band"),
}
STOCK = [("K-1", "R10", 1250), ("K-2", "007", 16)]
HEADER = ["location", "item", "quantity"]


def read(content, *answers, kept=(), articles=ARTICLES):
    content = content.encode() if isinstance(content, str) else content
    return read_book(content, articles, answers_from(answers), kept)


def stock(content, *answers, **more):
    reading = read(content, *answers, **more)
    reading.remarks.refuse_if_stopped()
    return [(line.location, line.code, line.quantity) for line in reading.lines]


def with_formula_results(content, result):
    """As a program that stores results would have written it."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(saved, "w") as target:
        for name in source.namelist():
            part = source.read(name).replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
            target.writestr(name, part.replace(b"<v/>", f"<v>{result}</v>".encode()))
    return saved.getvalue()


PLAIN = "location,item,quantity\nK-1,R10,1250\nK-2,007,16\n"
FORMULA = workbook([HEADER, ["K-1", "R10", 1250], ["K-2", "007", "=2*8"]])
CLEAR = {
    "a BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a BOM": PLAIN.encode("utf-16-le"),
    "decimal commas": "Location;Item;Quantity\nK-1;R10;1.250,00\nK-2;007;16,0",
    "exponents and wide digits": "location,item,quantity\nK-1,R10,1.25E+03\nK-2,007,\uff11\uff16",
    "a code fence": f"```csv\n{PLAIN}```",
    "a note of three lines": 'location,item,quantity,note\nK-1,R10,1250,"a,\nb,\nc"\nK-2,007,16,ok',
    "a report": 'Stock, 1 May\n\nQTY,Text,Item Code, Bin\n"1,250.0",a,R10,K-1\nPage 1 of 2\nStock, 1 May\n'
    'QTY,Text,Item Code, Bin\n,,,\n16,b,="007",K-2\n1266,,,Total',
    "Portuguese": "Endereço;Cód. Produto;Qtde;U.M.\nK-1;R10;9,25;T\nK-2;007;2;CX".encode("cp1252"),
    "Spanish": "Almacén;Ubicación;Artículo;Existencias;Ud.\n1;K-1;R10;15000;metros\n1;K-2;007;2;Cajas",
    "German": "Lagerplatz;Artikelnr.;Bestand;ME;Gewicht;Einheit\n"
    "K-1;R10;1250;Stück;9250;kg\nK-2;007;2;KAR;32;kg",
    "SAP's fields": "WERKS;LGPLA;MATNR;GESME;VERME;MEINS;NTGEW;GEWEI\n"
    "1;K-1;R10;9,250;0,5;TO;9250;KG\n1;K-2;007;16;9;ST;32;KG",
    "SAP's list": "-------------\n| |Stor. Bin|Material|Total Stock|BUn|\n|-----------|\n"
    "| |K-1|R10|1250 |PC|\n|*|K-1| |1250|PC|\n| |K-2|007|16|PC|\n|**| | |1266|PC|\n-------------",
    "UN/ECE's codes": "bin,sku,qty,uom\nK-1,R10,9.25,TNE\nK-2,007,16,H87",
    "a unit in the header": "location,item,Quantity (kg)\nK-1,R10,9250\nK-2,007,32",
    "a unit ending the header": "Lagerplatz;Artikel;Menge in kg\nK-1;R10;9250\nK-2;007;32",
    "a unit in a field's name": "location,item,qty_kg\nK-1,R10,9250\nK-2,007,32",
    "a row of units": "location,item,quantity\n,,[kg]\nK-1,R10,9250\nK-2,007,32",
    "units beside the numbers": "location,item,quantity\nK-1,R10,9250 kg\nK-2,007,2 boxes",
    "kg beside pieces": "location,item,Qty (kg),Qty (pcs)\nK-1,R10,9000,1250\nK-2,007,30,16",
    "a weight's unit": "location,item,quantity,Peso líquido,Unidade de peso\n"
    "K-1,R10,1250,9250,KG\nK-2,007,16,32,KG",
    "two columns called unit": "location,item,weight,unit,qty,unit\n"
    "K-1,R10,9250,kg,1250,pcs\nK-2,007,32,kg,2,box",
    "a unit column of any name": "location,item,quantity,Xyz\nK-1,R10,9250,KG\nK-2,007,16,ST",
    "Units as the quantity": "location,item,units\nK-1,R10,1250\nK-2,007,16",
    "a line number called Item": "Item;Código;Local;Saldo\n1;R10;K-1;1250\n2;007;K-2;16",
    "a name beside the code": "Product,SKU,Bin,Qty\nRebar,R10,K-1,1250\nPin,007,K-2,16",
    "a total with a dash": f"{PLAIN}Somme,-,1266",
    "batches": "bin,item,batch,qty,unit\nK-1,R10,H1,4628,kg\nK-1,R10,H2,4622,kg\nK-2,007,,16,pcs",
    "subtotals": "location;item;quantity\nK-1;R10;1250\nSumme K-1;R10;1250\nK-2;007;16\nK-2;Subtotal;16\n"
    "Total hall K;all;1266",
    "a total without a label": f"{PLAIN},,1266",
    "a workbook": workbook(
        [["Notes"], ["Rows", 2]],
        [["Stock"], [], ["ITEM", "Quantity", "Location"], ["R10", 1250.0, "K-1"], [(7, "000"), "16", "K-2"]],
    ),
    "a unit in the cell's format": workbook(
        [HEADER, ["K-1", "R10", (9250, '#,##0 "kg"')], ["K-2", "007", 16]]
    ),
    "a hall on each sheet": workbook(
        [HEADER, ["K-1", "R10", 1250]], [["Menge", "Platz", "Artikel"], [16, "K-2", "007"]]
    ),
    "a calculated formula": with_formula_results(FORMULA, 16),
}


@pytest.mark.parametrize("form", CLEAR)
def test_a_book_gives_the_same_stock_however_it_was_written(form):
    assert stock(CLEAR[form]) == STOCK


# The file, the key that it is asked about, and the answers that settle it.
AMBIGUOUS = {
    "1.250": ("location;item;quantity\nK-1;R10;1.250\nK-2;007;16", "decimal", ["decimal=,"]),
    "two quantities": (
        "location,item,qty,stock\nK-1,R10,1,1250\nK-2,007,1,16",
        "quantity",
        ["quantity=stock"],
    ),
    "unknown headers": (
        "Raport\nMiejsce;Indeks;Ilość;J.m.\nK-1;R10;1250;szt\nK-2;007;2;opak",
        "item",
        ["location=Miejsce", "item=Indeks", "quantity=ilość", "unit:opak=boxes"],
    ),
    "a store beside an unknown bin": (
        "Storage location,Spot,Material,Quantity\n1,K-1,R10,1250\n1,K-2,007,16",
        "location",
        ["location=Spot"],
    ),
    "a warehouse called location": (
        "Location,Shelf no,SKU,Qty\nMain,K-1,R10,1250\nMain,K-2,007,16",
        "location",
        ["location=Shelf no"],
    ),
    "an order's unit": (
        "bin,item,qty,Order unit\nK-1,R10,9250,KG\nK-2,007,16,ST",
        "unit",
        ["unit=Order unit"],
    ),
    "a unit before a weight": (
        "bin,item,qty,unit,weight\nK-1,R10,1250,kg,9250\nK-2,007,16,kg,32",
        "unit",
        ["unit=none"],
    ),
    "an item's total": (f"{PLAIN}All,R10,1250", "row:All R10", ["row:All R10=skip"]),
    "tonnes or metres": ("bin,item,qty,uom\nK-1,R10,9.25,MT\nK-2,007,16,EA", "unit:MT", ["unit:mt=tonnes"]),
    "a unit of the site's": (
        "bin,item,qty,uom\nK-1,R10,25,BDL\nK-2,007,16,EA",
        "unit:BDL",
        ["unit:BDL=50 pieces"],
    ),
    "goods that are not counted": (
        "bin,item,qty,uom\nK-1,R10,1250,EA\nK-2,007,16,EA\nT-1,OIL,20.5,L",
        "unit:L",
        ["unit:L=skip"],
    ),
    "an unknown unit in the header": (
        "bin,item,Qty (pairs)\nK-1,R10,625\nK-2,007,8",
        "unit:pairs",
        ["unit:pairs=2 pcs"],
    ),
    "a unit after a weight": (
        "bin,item,qty,Net weight,Unit\nK-1,R10,1250,9250,KG\nK-2,007,16,32,KG",
        "unit",
        ["unit=none"],
    ),
    "a unit after an unknown number": (
        "bin,item,qty,Waga,Xy\nK-1,R10,1250,9250,KG\nK-2,007,16,32,KG",
        "unit",
        ["unit=pieces"],
    ),
    "unknown words beside the quantity": (
        "bin,item,qty,Yks\nK-1,R10,1250,kpl\nK-2,007,2,ltk",
        "unit",
        ["unit=Yks", "unit:kpl=pieces", "unit:ltk=boxes"],
    ),
    "a unit in the title": (
        "All quantities in kg\nbin,item,qty\nK-1,R10,9250\nK-2,007,32",
        "unit",
        ["unit=kg"],
    ),
    "a weight and no quantity": (
        "bin,item,Weight (t)\nK-1,R10,9.25\nK-2,007,0.032",
        "quantity",
        ["quantity=Weight (t)"],
    ),
    "a total in unknown words": (
        f"{PLAIN}Yhteensä,kaikki,1266",
        "row:Yhteensä kaikki",
        ["row:Yhteensä kaikki=skip"],
    ),
    "a subtotal in unknown words": (
        f"{PLAIN}K-2 yhteensä,007,16",
        "row:K-2 yhteensä 007",
        ["row:K-2 yhteensä 007=skip"],
    ),
    "a foot": (f"{PLAIN}Printed by clerk", "row:Printed by clerk", ["row:Printed by clerk=skip"]),
    "a sheet with other headers": (
        workbook(A=[HEADER, ["K-1", "R10", 1250]], B=[["Hylly", "Nimike", "Määrä"], ["K-2", "007", 16]]),
        "sheet:B",
        ["B!location=Hylly", "item=Nimike", "quantity=Määrä"],
    ),
    "a sheet without headers": (
        workbook(A=[HEADER, *STOCK], B=[["K-3", "R10", 5]]),
        "sheet:B",
        ["sheet:B=skip"],
    ),
    "a month on each sheet": (
        workbook(April=[HEADER, ["K-1", "R16", 9]], May=[HEADER, *STOCK]),
        "sheet:April",
        ["sheet:April=skip"],
    ),
}


@pytest.mark.parametrize("form", AMBIGUOUS)
def test_what_is_ambiguous_is_asked_once_and_the_answer_is_kept(form):
    content, key, answers = AMBIGUOUS[form]
    assert key in [question.key for question in read(content).remarks.questions]
    assert stock(content, *answers) == STOCK
    assert stock(content, kept=[read(content, *answers).mapping]) == STOCK


def test_a_kept_mapping_holds_for_its_layout_alone_and_can_be_taken_back():
    kept = [read("bin,item,qty\nK-1,R10,74", "unit=kg").mapping]
    assert stock("qty;bin;item\n740;K-1;R10", kept=kept) == [("K-1", "R10", 100)]
    assert stock("bin,item,qty\nK-1,R10,740", "unit=auto", kept=kept) == [("K-1", "R10", 740)]
    assert stock(PLAIN, kept=kept) == STOCK


def test_the_numbers_in_a_file_overrule_a_kept_decimal_mark():
    kept = [read("bin;item;qty\nK-1;R10;1.000", "decimal=,").mapping]
    assert stock("bin;item;qty\nK-1;R10;1,250\nK-2;007;16.0", kept=kept) == STOCK


def test_one_bin_name_in_two_stores_is_not_taken_for_one_place():
    content = "LGORT;LGPLA;MATNR;LABST\n01;K-1;R10;5\n02;K-1;R16;6"
    assert [question.key for question in read(content).remarks.questions] == ["store"]
    assert stock(content, "store=LGORT") == [("01/K-1", "R10", 5), ("02/K-1", "R16", 6)]
    assert stock(content, "store=none") == [("K-1", "R10", 5), ("K-1", "R16", 6)]


def test_a_name_that_only_sounds_like_a_total_is_never_dropped():
    assert stock("bin,item,qty\nK-1,R10,4\nK-2,TOTAL 5W,4") == [("K-1", "R10", 4), ("K-2", "TOTAL 5W", 4)]
    content = "bin,item,qty\nK-1,R10,4\nTotal Garage,R10,9"
    with pytest.raises(InputError, match="row 3: 'Total Garage R10' may be a total"):
        stock(content)
    assert stock(content, "row:Total Garage R10=read")[1] == ("Total Garage", "R10", 9)


def test_what_was_skipped_is_listed_and_a_total_that_disagrees_is_noted():
    content = workbook(Stock=[HEADER, *STOCK, ["Total", None, 2000]], Old=[HEADER, *STOCK], hidden=["Old"])
    remarks = read(content).remarks
    assert [(each.where, each.why) for each in remarks.skipped] == [
        ("sheet Old", "it is hidden"),
        ("sheet Stock, row 4", "a total"),
    ]
    assert remarks.notes == ["sheet Stock, row 4 gives a total of 2000, but the rows add up to 1266"]


@pytest.mark.parametrize("written", ["-3", "3-", "(3)", "\N{MINUS SIGN}3", "-22.2 kg"])
def test_negative_stock_is_read(written):
    assert stock(f"bin,item,qty\nK-1,R10,{written}") == [("K-1", "R10", -3)]


@pytest.mark.parametrize("name", ["Süd 2", "Galpão 1", "Cañón 3", "Étagère 2", "Kjølerom"])
def test_western_text_needs_no_encoding(name):
    assert stock(f"bin,item,qty\n{name},R10,1".encode("cp1252")) == [(name, "R10", 1)]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Plac składowy", "cp1250"),
        ("Plac zewnętrzny", "cp1250"),
        ("Polička 1", "cp1250"),
        ("Склад 1", "cp1251"),
        ("A\u00e7\u0131k saha", "cp1254"),
        ("Süd 2", "cp850"),
        ("倉庫1", "cp932"),
    ],
)
def test_other_text_is_never_stored_garbled(name, encoding):
    content = f"bin,item,qty\n{name},R10,1".encode(encoding)
    with pytest.raises(InputError, match="choose the encoding"):
        stock(content)
    kept = [read(content, f"encoding={encoding}").mapping]
    assert stock(content, kept=kept) == stock(content.decode(encoding), kept=kept) == [(name, "R10", 1)]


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


def test_exports_of_real_systems_give_their_stock_or_name_the_cause(data):
    folder = data.parent / "cases" / "books"
    if not folder.is_dir():
        pytest.skip("needs the book exports")
    articles = {
        each.code: each for each in read_catalogue((folder / "catalogue.csv").read_bytes(), {}).articles
    }
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        try:
            found = stock((folder / name).read_bytes(), articles=articles)
        except InputError as error:
            assert expected["or_refused_naming"] and expected["or_refused_naming"] in str(error), name
        else:
            assert found == [tuple(line) for line in expected["stock"]], name
