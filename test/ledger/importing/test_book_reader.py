"""A book gives the same stock however it was written."""

import json

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.catalogue_reader import read_catalogue
from support.book_files import FORMULA, HEADER, PLAIN, STOCK, read, stock
from support.workbooks import with_formula_results, workbook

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
