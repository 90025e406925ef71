import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.services import labels
from support.barcodes import SSCC
from support.warehouse import CONTROLLER, Warehouse

CATALOGUE = "code,item,shape,size_mm,barcodes\nB500,bars,round,12,96385074\nS235,bars,round,12,S235/12\n"


@pytest.fixture
def site(ledger):
    site = Warehouse(ledger, CATALOGUE)
    site.book("A-01,B500,48", "A-02,B500,10")
    site.take()
    return site


def outcomes(site):
    return [
        (a.location, a.item, a.difference, a.final, *(r.cause.code for r in a.reasons)) for a in site.lines()
    ]


def test_without_a_label_a_rig_may_agree_but_its_difference_needs_a_person(site):
    site.sweep("A-02", 1, 10, location_read="")
    looks = [site.sweep("A-01", at, status="empty", location_read="") for at in (1, 2, 3)]
    assert outcomes(site) == [("A-01", "B500", -48, False, "no_label_read"), ("A-02", "B500", 0, True)]
    assert [case.entry.id for case in site.cases()] == [looks[-1].id]
    site.sweep("A-01", 4, status="empty")
    assert outcomes(site)[0] == ("A-01", "B500", -48, False, "needs_second_look")
    site.sweep("A-01", 5, status="empty")
    assert outcomes(site)[0] == ("A-01", "B500", -48, True, "recount_agrees")


def test_a_load_that_is_counted_in_two_places_is_booked_once(site):
    site.sweep("A-01", 1, 48, labels=(SSCC,))
    for at in (2, 3):
        site.sweep("A-02", at, 58, labels=(f"{SSCC}(37)999",))
    assert outcomes(site) == [
        ("A-01", "B500", 0, False, "load_moved"),
        ("A-02", "B500", 48, False, "load_moved", "recount_agrees"),
    ]
    for at in (4, 5):
        site.sweep("A-01", at, status="empty")
    assert [line[2:4] for line in outcomes(site)] == [(-48, True), (48, True)]


def test_entering_the_move_settles_it(site):
    site.sweep("A-01", 1, 48, labels=(SSCC,))
    site.sweep("A-02", 3, 58, labels=(SSCC,))
    site.enter("move", 2, "A-01", "B500", 48, to="A-02")
    assert outcomes(site) == [("A-01", "B500", 0, True), ("A-02", "B500", 0, True)]


def test_a_text_is_a_bundle_number_only_if_the_site_says_so(site):
    site.sweep("A-01", 1, 48, labels=("BN-17",))
    site.sweep("A-02", 2, 10, labels=("BN-17",))
    assert all(line.final for line in site.lines())
    labels.set_serial_patterns(site.ledger, CONTROLLER, ["BN-*"])
    assert not any(line.final for line in site.lines())
    with pytest.raises(InputError, match="every label"):
        labels.set_serial_patterns(site.ledger, CONTROLLER, ["*"])


def test_a_load_that_passes_twice_in_one_direction_came_once(site):
    def passes(at, direction, *tags):
        site.passage(at, direction, "counted", "bars", quantity=30, labels=tags)
        return {code: pieces for (place, code), pieces in site.stock().items() if place is None}

    assert passes(1, "in", "S235/12", SSCC) == passes(2, "in", "S235/12", SSCC) == {"S235": 30}
    assert passes(3, "in", "96385074") == {"S235": 30, "B500": 30}
    assert passes(4, "in", "96385074") == {"S235": 30, "B500": 60}
    assert passes(5, "out", "S235/12", SSCC) == passes(6, "out", "S235/12", SSCC) == {"B500": 60}
    assert passes(7, "in", "S235/12", SSCC) == {"S235": 30, "B500": 60}
