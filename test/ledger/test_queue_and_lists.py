"""The one queue, and the count lists that are handed out from it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.ledger import locations
from steel_inventory.ledger.reconciliation.places import in_walking_order
from steel_inventory.ledger.reconciliation.queue import Filter, Need, task_after
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import count_lists, reviews, stock_takes
from support.warehouse import CONTROLLER, Warehouse, now_in_hours, observed


@pytest.fixture
def site(tmp_path):
    warehouse = Warehouse(Ledger(tmp_path / "stock.db"))
    warehouse.take(ends=100)
    return warehouse


def hand_out(site, counter, most, **wanted):
    return count_lists.hand_out(site.ledger, CONTROLLER, "January", counter, most, Filter(**wanted))


def test_the_queue_holds_all_that_keeps_a_line_open_and_nothing_else(site, cli):
    site.book(*(f"A-{n},R12,50" for n in range(1, 6)), "B-1,0042,12", "B-2,R12,70", "B-3,R25,20", at=-5)
    site.sweep("A-1", 1, 50)
    site.sweep("A-2", 1, 47)
    site.sweep("A-3", 1, 45, status="review")
    site.sweep("A-4", 1, status="manual_check", item=None)
    site.enter("count", 1, "A-5", "R12", 48)
    site.sweep("A-5", 2, 50)
    site.sweep("B-1", 1, status="identified", item="insulator")
    site.enter("count", 1, "B-3", "R12", 9)
    site.passage(3, status="review")
    site.sweep("Yard", -2, 400, status="review")
    tasks = site.queue()
    assert [(task.location, task.need, task.at_stake, task.is_outside) for task in tasks] == [
        ("B-2", "not_seen", 70, False),
        ("A-4", "not_seen", 50, False),
        ("B-3", "not_counted", 20, False),
        ("B-1", "not_counted", 12, False),
        ("A-3", "doubt", 5, False),
        ("A-2", "difference", 3, False),
        ("A-5", "dispute", 2, False),
        ("", "passage", 1, False),
        ("Yard", "doubt", 400, True),
    ]
    assert {line.location for line in site.lines() if not line.final} == {a.location for a in tasks[:-1]}
    assert [task_after(tasks[1:], tasks[at].position).location for at in (0, 1, -1)] == ["A-4", "B-3", "A-4"]

    def filtered(*options):
        rows = cli("stock", "queue", *options, "--ledger", site.ledger.name, "--json").rows
        return [row["location"] for row in rows]

    assert filtered("--zone", "A", "--at-least", 3) == ["A-4", "A-3", "A-2"]
    assert filtered("--reason", "not_seen") == ["B-2", "A-4"]
    assert stock_takes.report(site.ledger, "January").closed_by_rigs == 1


def test_bulk_confirming_neither_overrules_a_person_nor_makes_an_estimate_exact(site, cli):
    site.book("A,R12,50", "B,0042,50", "C,R12,50", "D,R12,50")
    site.enter("count", 1, "A", "R12", 48)
    doubts = [
        site.sweep("A", 2, 50, status="review"),
        site.sweep("B", 2, 50, status="review", item="insulator", between=(44, 57)),
        site.sweep("C", 2, 50, status="review"),
        site.sweep("D", 2, 50, status="review"),
    ]
    site.enter("count", 3, "D", "R12", 49)
    assert [task.location for task in site.queue() if task.agrees_with_the_book] == ["C"]
    confirmed = reviews.confirm_agreeing(site.ledger, CONTROLLER, [each.id for each in doubts])
    assert [each.location for each in confirmed] == ["C"]
    assert "is an estimate" in cli("stock", "settle", doubts[1].id, "--ledger", site.ledger.name).err


def test_peoples_counts_answer_a_rig_that_could_not_tell_two_codes_apart(site):
    site.book("A,R12,5", "A,R25,5")
    site.sweep("A", 1, 10)
    site.enter("count", 2, "A", "R12", 5)
    assert [task.location for task in site.queue()] == ["A"]
    site.enter("count", 3, "A", "R25", 5)
    assert (site.queue(), [line.item for line in site.lines()]) == ([], ["R12", "R25"])


def test_something_unknown_beside_a_counted_item_is_never_dropped_or_final(site):
    site.book("A,R12,50")
    for at in (1, 2):
        site.look("A", at, observed(50), observed(1, item=None))
    assert [(line.item, line.final) for line in site.lines()] == [("R12", True), (None, False)]


def test_an_estimate_does_not_replace_a_count_that_it_bears_out(site):
    site.book("A,0042,50")
    for at in (1, 2):
        site.sweep("A", at, 48, item="insulator")
    final = site.findings()
    site.sweep("A", 3, 49, status="estimated", item="insulator", between=(46, 52))
    assert site.findings() == final


def test_walking_order_follows_zones_then_the_map_then_names():
    assert list(in_walking_order(["B-1", "A-10", "A-2"], {})) == ["A-2", "A-10", "B-1"]
    two_aisles = [
        Location(f"{aisle}{bay}", "Hall", x, 3 * bay)
        for aisle, x in (("L", 0), ("R", 5))
        for bay in (1, 2, 3)
    ]
    listed = {each.name: each for each in [*two_aisles, Location("Floor", "Hall"), Location("Z", "Dock")]}
    assert list(in_walking_order(listed, listed)) == ["Z", "L1", "L2", "L3", "R3", "R2", "R1", "Floor"]


def test_a_listed_location_that_no_book_names_must_be_seen_too(site):
    with site.ledger.writing() as connection:
        locations.add(connection, [Location("A", "Hall"), Location("Spare", "Yard")])
    site.book("A,R12,50")
    assert [(task.location, task.zone) for task in site.queue()] == [("A", "Hall"), ("Spare", "Yard")]


def test_two_people_are_never_sent_to_one_place(ledger):
    site = Warehouse(ledger)
    site.take(ends=100)
    site.book(*(f"A-{n},R12,50" for n in range(1, 12)))
    site.sweep("A-2", 1, 50)
    with ThreadPoolExecutor(3) as pool:
        lists = sorted(pool.map(lambda name: hand_out(site, name, 4), "xyz"), key=lambda each: each.number)
    assert [each.locations for each in lists] == [
        ["A-1", "A-3", "A-4", "A-5"],
        ["A-6", "A-7", "A-8", "A-9"],
        ["A-10", "A-11"],
    ]
    assert task_after(site.queue(), None) is None
    site.take(ends=100, name="Another")
    with pytest.raises(InputError, match="final, or is already on a list"):
        count_lists.hand_out(ledger, CONTROLLER, "Another", "w", 5, Filter())
    site.enter("count", now_in_hours(), "A-3", "R12", 49)
    count_lists.take_back(ledger, CONTROLLER, 1)
    assert hand_out(site, "w", 9).locations == ["A-1", "A-4", "A-5"]
    stock_takes.cancel(ledger, CONTROLLER, "January")
    assert count_lists.unfinished(ledger) == []


def test_a_list_asks_for_what_was_not_named_and_ends_for_good(site):
    site.book("A,R25,20", "B,R12,50", "C,R12,50")
    site.sweep("A", 1, 7, shape="square")
    site.sweep("B", 1, 47)
    number = hand_out(site, "x", 9, need=Need.DIFFERENCE).number

    def to_do():
        return [(a.location, a.still_to_look_for) for a in count_lists.walk(site.ledger, number).to_do]

    assert to_do() == [("A", ()), ("B", ())]
    site.enter("count", now_in_hours(), "A", "R12", 9)
    assert to_do() == [("A", ("S20", "R25")), ("B", ())]
    for place, code, pieces in (("A", "S20", 0), ("A", "R25", 0), ("B", "R12", 47)):
        site.enter("count", now_in_hours(), place, code, pieces)
    site.sweep("B", now_in_hours(), 40)
    assert (to_do(), [(task.location, task.count_list) for task in site.queue()]) == (
        [],
        [("C", None), ("B", None)],
    )


def test_no_list_is_handed_out_whose_counts_would_be_left_out(site):
    site.book("A,R12,50")
    stock_takes.change(site.ledger, CONTROLLER, "January", "2020-01-01", "2020-01-02")
    with pytest.raises(InputError, match="would not be in January"):
        hand_out(site, "x", 5)
