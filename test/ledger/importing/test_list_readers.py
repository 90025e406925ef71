"""The catalogue and the list of locations."""

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing.catalogue_reader import read_catalogue
from steel_inventory.ledger.importing.location_reader import read_locations
from support.workbooks import workbook

REBAR = Article("R10", "bars", "", "round", 10, 12, 7.4, tolerance_percent=2, barcodes=("0401", "R10-A"))
HEADER = "code,item,shape,size_mm,length_m,kg_per_piece,tolerance_percent,barcodes"
CATALOGUES = {
    "plain": f"{HEADER}\nR10,bars,round,10,12,7.4,2,0401 R10-A",
    "typed": f'{HEADER}\nR10,Bars.,ROUND,10 mm,12m,7400 g,2 %,"0401, R10-A"\nTotal,,,10,12,7.4,2,',
    "a row of units": f"{HEADER}\n,,,mm,m,-,%,\nR10,bars,round,10,12,7.4,2,0401|R10-A",
    "German": "Artikelnr;item;Form;Durchmesser (mm);Länge [mm];Stückgewicht (kg);Toleranz;EAN\n"
    "R10;bars;round;10;12000;7,4;2;0401 R10-A",
    "a workbook": workbook(
        [HEADER.split(","), ["R10", "bars", "round", 10, 12, 7.4, (0.02, "0%"), "0401;R10-A"]]
    ),
}


def catalogue(content, **answers):
    reading = read_catalogue(content.encode() if isinstance(content, str) else content, answers, (), ["bars"])
    reading.remarks.refuse_if_stopped()
    return reading


def locations(text):
    reading = read_locations(text.encode(), {})
    reading.remarks.refuse_if_stopped()
    return reading.locations


@pytest.mark.parametrize("form", CATALOGUES)
def test_a_catalogue_is_the_same_however_it_was_written(form):
    assert catalogue(CATALOGUES[form]).articles == [REBAR]


def test_a_length_without_a_unit_is_read_only_when_it_is_mapped():
    content = "code,item,Length\nR10,bars,12"
    assert catalogue(content).articles[0].length_m is None
    assert catalogue(content).remarks.notes == ["not read: 'Length'"]
    assert catalogue(content, length_m="Length").articles[0].length_m == 12


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,bars,oval", "the shape 'oval'"),
        ("A,bars,square", "A is listed twice"),
        ("B,bars,,0", "size_mm cannot be 0"),
        ("B,bars,,3 kg", "cannot be converted to mm"),
        ("B,bars,,,,,120", "tolerance_percent cannot be 120"),
        ("B,bars,,,,,,77", "77 is also that of A"),
        ("B,bars,,,,,,4.00638E+12", "mangled"),
    ],
)
def test_a_fault_in_the_catalogue_is_named_by_its_row(row, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        catalogue(f"{HEADER}\nA,bars,round,,,,,77\n{row}")


def test_locations_may_have_a_zone_and_a_position():
    assert locations("location\nK-1\nYard") == [Location("K-1"), Location("Yard")]
    assert locations("Plätze\nLagerplatz;Bereich;x (mm);y_m\nK-1;Halle;1500;-2,5\nK-2;;;") == [
        Location("K-1", "Halle", 1.5, -2.5),
        Location("K-2"),
    ]
    with pytest.raises(InputError, match="row 2: K-1 needs both x and y"):
        locations("location,x,y\nK-1,3,")


def test_a_label_is_text_and_belongs_to_one_location():
    assert locations("location,barcode\nT,0017") == [Location("T", label="0017")]
    with pytest.raises(InputError, match="row 3: K-2 has the label of K-1"):
        locations("location,label\nK-1,17\nK-2,17")


def test_a_first_row_whose_names_are_unit_words_is_not_a_row_of_units():
    assert catalogue("code,item\nBAR,bars").articles == [Article("BAR", "bars")]
