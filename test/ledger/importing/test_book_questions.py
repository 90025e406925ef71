"""What is ambiguous in a book is asked about."""

import pytest

from steel_inventory.domain.errors import InputError
from support.book_files import HEADER, PLAIN, STOCK, read, stock
from support.workbooks import workbook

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
