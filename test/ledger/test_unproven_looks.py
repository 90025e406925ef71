"""A rig that read no label may have stood at the next bay, so it cannot overrule one that did."""

import pytest

from steel_inventory.ledger.storage.database import Ledger
from support.warehouse import Warehouse

UNPROVEN = {"location_read": "", "size_mm": 12}


@pytest.fixture
def site(tmp_path):
    site = Warehouse(Ledger(tmp_path / "stock.db"))
    site.book("A,R12,5")
    site.take()
    return site


@pytest.mark.parametrize(
    "proven",
    [
        {"quantity": 4},
        {"quantity": 5, "status": "review"},
        {"status": "empty"},
        {"quantity": 2, "status": "estimated", "between": (1, 3)},
        {"quantity": 5, "item": "insulator"},
    ],
    ids=str,
)
def test_agreeing_without_a_label_does_not_close_what_a_proven_look_questioned(site, proven):
    witness = site.sweep("A", 1, **proven)
    before = site.lines()
    for at in (2, 3):
        site.sweep("A", at, 5, **UNPROVEN)
        assert site.lines() == before and not any(line.final for line in before)
    assert site.queue()[0].case.entry.id == witness.id
    site.sweep("A", 4, 5)
    assert (site.findings(), site.cases()) == ([("A", "R12", 5, 5, "agrees", True)], [])


@pytest.mark.parametrize("status", ["counted", "review"])
def test_the_proven_look_is_still_listed_for_review(site, status):
    witness = site.sweep("A", 1, 4, status)
    site.sweep("A", 2, 5, **UNPROVEN)
    assert [case.entry.id for case in site.cases()] == [witness.id]


def test_another_unproven_difference_in_between_does_not_make_it_forget(site):
    site.sweep("A", 1, 4)
    site.sweep("A", 2, 3, **UNPROVEN)
    site.sweep("A", 3, 5, **UNPROVEN)
    assert [line.final for line in site.lines()] == [False]


@pytest.mark.parametrize(
    "first", [{"quantity": 4, **UNPROVEN}, {"status": "manual_check", "item": None}], ids=str
)
def test_it_closes_the_line_where_no_proven_look_says_otherwise(site, first):
    site.sweep("A", 1, **first)
    site.sweep("A", 2, 5, **UNPROVEN)
    assert site.findings() == [("A", "R12", 5, 5, "agrees", True)]


def test_once_a_person_has_counted_it_is_weighed_as_ever(site):
    site.sweep("A", 1, 4)
    site.enter("count", 2, "A", "R12", 4)
    site.sweep("A", 3, 5, **UNPROVEN)
    assert [task.need for task in site.queue()] == ["dispute"]
