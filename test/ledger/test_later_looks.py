"""What a later look does to a line that was final."""

import pytest

from steel_inventory.ledger.reconciliation.manual_entries import Correction
from steel_inventory.services import records
from support.warehouse import CONTROLLER, Warehouse, observed

CATALOGUE = """code,item,shape,size_mm,length_m,barcodes,tolerance_percent
R12,bars,round,12,6,R12,
R12L,bars,round,12,12,R12L,
R25,bars,round,25,12,,
0042,insulator,,,,,
"""
THIN, THICK = {"size_mm": 12, "size_uncertainty_mm": 1}, {"size_mm": 25, "size_uncertainty_mm": 1}


@pytest.fixture
def site(ledger):
    warehouse = Warehouse(ledger, CATALOGUE)
    warehouse.take()
    return warehouse


def final_lines(site):
    return {line.item: line.quantity for line in site.lines() if line.final}


def test_a_bundle_that_a_later_sweep_does_not_find_is_open_again(site):
    site.book("A,R12,46", "A,R25,20")
    site.look("A", 1, observed(46, **THIN), observed(20, **THICK))
    assert final_lines(site) == {"R12": 46, "R25": 20}
    site.look("A", 2, observed(46, **THIN))
    assert final_lines(site) == {"R12": 46}
    assert [task.location for task in site.queue()] == ["A"]
    site.look("A", 3, observed(46, **THIN), observed(20, **THICK))
    assert final_lines(site) == {"R12": 46, "R25": 20}


def test_a_settled_sweep_withdraws_the_rigs_counts_that_it_leaves_out(site):
    site.book("A,R12,46")
    site.sweep("A", 1, 46, **THIN)
    site.settle(site.sweep("A", 2, 46, status="review", **THIN), "R12L", 46)
    assert final_lines(site) == {"R12L": 46}


def test_a_rig_that_assumes_the_booked_code_does_not_double_a_persons_count(site):
    site.book("A,R12,46")
    site.settle(site.sweep("A", 1, 46, status="review", **THIN), "R12L", 46)
    site.sweep("A", 2, 46, **THIN)
    assert sum(final_lines(site).values()) == 46
    assert [task.location for task in site.queue()] == ["A"]


def test_a_wide_estimate_does_not_clear_a_doubt_about_an_earlier_count(site):
    site.book("A,0042,100")
    site.sweep("A", 1, 100, item="insulator")
    site.sweep("A", 2, 85, "review", "insulator")
    site.sweep("A", 3, 90, "estimated", "insulator", between=(78, 102))
    assert final_lines(site) == {}
    assert [case.entry.location for case in site.cases()] == ["A"]


def test_an_estimate_does_not_end_a_dispute(site):
    site.book("A,0042,100")
    site.enter("count", 1, "A", "0042", 100)
    site.sweep("A", 2, 85, item="insulator")
    site.sweep("A", 3, 90, "estimated", "insulator", between=(78, 102))
    assert final_lines(site) == {}


def test_counting_the_booked_item_does_not_answer_for_a_second_one_that_the_rig_saw(site):
    site.book("A,0042,12")
    site.look("A", 1, observed(12, "insulator", "review"), observed(46, status="review"), status="review")
    site.enter("count", 2, "A", "0042", 12)
    assert [case.entry.location for case in site.cases()] == ["A"]


def test_a_difference_still_waits_after_an_estimate_that_bears_it_out(site):
    site.book("A,0042,100")
    counted = site.sweep("A", 1, 90, item="insulator")
    site.sweep("A", 2, 90, "estimated", "insulator", between=(80, 99))
    assert [case.entry.id for case in site.cases()] == [counted.id]


def test_quantities_alone_keep_each_bundles_own_code(site):
    site.book("A,R12,40", "A,R12L,50")
    bundles = (
        observed(n, status="review", labels=(code,), **THIN) for n, code in ((40, "R12"), (49, "R12L"))
    )
    look = site.look("A", 1, *bundles, status="review")
    told = records.as_told(records.open_record(site.ledger, look.id), [], [40, 50])
    records.settle(site.ledger, CONTROLLER, look.id, look.revision, Correction(told))
    assert final_lines(site) == {"R12": 40, "R12L": 50}
