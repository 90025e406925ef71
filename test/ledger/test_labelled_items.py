import pytest

from steel_inventory.domain.observation import Observation
from steel_inventory.ledger.catalogue import Article, Catalogue
from steel_inventory.ledger.reconciliation.naming import name

CATALOGUE = Catalogue(
    [
        Article("R12-B500", "bars", shape="round", size_mm=12, barcodes=("9780201379624",)),
        Article("R12-S235", "bars", shape="round", size_mm=12, barcodes=("S235/12", "96385074")),
        Article("R25", "bars", shape="round", size_mm=25, barcodes=("R25",)),
        Article("0042", "insulator", barcodes=("0042",)),
    ]
)


def named(*labels, booked=("R12-B500",)):
    seen = Observation("bars", shape="round", size_mm=12.2, size_uncertainty_mm=1, labels=labels)
    naming = name(seen, CATALOGUE, booked)
    return naming.code, naming.assumed, naming.question and naming.question.cause.code


@pytest.mark.parametrize("label", ["S235/12", "96385074", "0000096385074", "(01)00000096385074(37)999"])
def test_a_label_chooses_between_look_alikes_even_against_the_book(label):
    assert named(label) == named(label, "heat 7", booked=()) == ("R12-S235", False, None)


def test_a_label_that_the_catalogue_lacks_says_nothing():
    assert named("heat 7") == named() == ("R12-B500", True, None)


@pytest.mark.parametrize("label", ["R25", "0042"])
def test_a_label_that_contradicts_the_cameras_is_a_doubt(label):
    assert named(label) == ("R12-B500", False, "label_contradicts")


def test_the_labels_of_two_codes_are_a_doubt():
    assert named("S235/12", "9780201379624") == ("R12-B500", False, "labels_disagree")


def test_the_command_for_serial_labels(cli):
    assert cli("labelling", "serials", "BN-*", "0182????????").status == 0
    assert cli("labelling", "serials").out == "BN-*\n0182????????\n"
    assert cli("labelling", "serials", "--none").out == cli("labelling", "serials").out == ""
