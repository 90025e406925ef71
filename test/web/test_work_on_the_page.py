from dataclasses import replace

import numpy as np

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.view import View
from steel_inventory.domain.visits import VisitOutcome
from steel_inventory.ledger.storage import entries
from steel_inventory.services import evidence, work
from support.browsing import ready
from support.reporting import report
from support.warehouse import now_in_hours
from support.work import Site, racks, sweep_of


def doubtful_look(site, pieces):
    visit = site.ask().visit
    frame = Frame(np.full((90, 160, 3), 4 * pieces, np.uint8))
    record = replace(sweep_of(visit, pieces, "review"), views=(View.of("front", frame),))
    with site.ledger.writing() as connection:
        entries.add(connection, *evidence.with_files(record))
    work.finish(site.ledger, visit.id, VisitOutcome.SEEN, record.id)


def test_a_doubt_comes_to_people_after_the_rigs_last_look_with_every_looks_pictures(site, person, look_at):
    site, desk = Site(site.ledger, racks(1, 1)), person("clerk", "controller")
    doubtful_look(site, 47)
    desk.goto("/reviews")
    assert "Rigs are still at work on 1 location" in desk.inner_text("main")
    assert "Nothing waits for a person." in desk.inner_text("main")
    look_at(desk, "queue")

    doubtful_look(site, 48)
    doubtful_look(site, 49)
    desk.reload()
    desk.click("a:has-text('rigs have looked 3 times')")
    desk.wait_for_function(
        "() => [...document.querySelectorAll('#other-looks img')].filter((a) => a.naturalWidth).length == 2"
    )
    look_at(desk, "looks")
    desk.click("#other-looks a:has-text('47')")
    assert desk.input_value("[name=quantity]") == "47"


def test_the_share_of_lines_closed_by_rigs_leaves_out_all_that_a_person_touched(site, cli):
    site = Site(site.ledger, racks(1, 5))
    for pieces, place in zip((50, 48, 50, 50), ("1-1", "1-2", "1-3", "1-4"), strict=True):
        for _ in range(2):
            site.sweep(place, now_in_hours(), pieces)
    site.enter("count", now_in_hours(), "1-3", "R12", 50)
    site.settle(site.sweep("1-4", now_in_hours(), 20, "review"), void=True)
    (row,) = cli("stock", "takes", "--json", "--ledger", site.ledger.name).rows
    assert (row["lines"], row["final"], row["closed_by_rigs"], row["by_rigs_percent"]) == (5, 4, 2, 40)


def test_a_controller_sends_the_rigs_back_and_plans_cycle_counts(site, person, look_at):
    site, desk = Site(site.ledger, racks(1, 3), most_looks=1), person("clerk", "controller", "phone")
    report(site.ledger, "agv1")
    site.visit(47)
    desk.goto("/fleet")
    desk.click("text=Send the rigs back")
    desk.wait_for_selector("text=handed back to the rigs: 1")
    assert site.states()["1-1"] == "look_again"

    desk.click("text=Cycle counts")
    desk.fill("[name=locations]", "2")
    desk.fill("[name=days]", "7")
    desk.click("button:text-is('Save')")
    desk.wait_for_selector("#schedule:has-text('2 locations every 7 days')")
    assert ready(desk).locator("tbody td:nth-child(2)").all_inner_texts() == ["It differed", "Unseen longest"]
    look_at(desk, "cycle counts")
    desk.click("text=Remove the schedule")
    desk.wait_for_selector("text=None is scheduled")
    desk.fill("[name=locations]", "1")
    desk.click("text=Start one now")
    desk.wait_for_selector("#progress h1:has-text('Cycle 2')")
    assert ready(desk).locator(".place").count() == 1
