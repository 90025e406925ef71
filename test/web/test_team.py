"""A team at work in Chromium. Screenshots stay in each test's folder: see pytest's --basetemp."""

import csv
import io
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

from steel_inventory.domain.bars import Bar, BarCount, Bundle, Region
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Marker
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.ledger.storage import entries
from steel_inventory.perception.bars.observations import bundles_observed
from steel_inventory.services import stock
from steel_inventory.services.evidence import with_files
from support.browsing import choose_files, doubtful_sweep, log_in, ready, tap
from support.pictures import bundle
from support.warehouse import hour, observed, typed

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def opens(page, heading):
    expect(page.locator("h1")).to_have_text(re.compile(rf"^\s*{heading}\b"))
    ready(page)


def count(page, item, pieces):
    ready(page)
    page.fill("[name=item]", item)
    page.fill("[name=quantity]", str(pieces))
    page.click("button[value=confirm]")


def two_hundred_locations(site):
    """The book and the rigs' sweeps. Returns what really lies there, which only the people get to see."""
    booked = {
        f"{zone}-{bay}": 700 + 50 * row + bay for row, zone in enumerate("ABCD") for bay in range(1, 51)
    }
    truth = {(place, "R12"): pieces for place, pieces in booked.items()}
    truth |= {
        ("A-7", "R12"): 704,
        ("A-9", "R12"): 711,
        ("D-2", "R12"): 0,
        ("D-2", "R25"): 9,
        ("D-10", "R12"): 0,
    }
    site.book(*(f"{place},R12,{pieces}" for place, pieces in booked.items()))
    for number, place in enumerate(booked):
        if place not in ("D-1", "D-2", "D-3", "D-10"):
            site.sweep(place, 1, truth[place, "R12"], "review" if 50 <= number < 110 else "counted")
    return truth


def test_two_people_take_stock_of_200_locations(site, person, look_at):
    truth = two_hundred_locations(site)
    desk, phone = person("controller", "controller"), person("counter", "counter", "phone")
    desk.click("text=Start a stock-take")
    opens(desk, "Start")
    desk.fill("[name=zone]", "Asia/Tokyo")
    desk.click("text=Set the time zone")
    expect(desk.locator(".notice.good")).to_contain_text("Asia/Tokyo")
    opens(desk, "Start")
    desk.fill("[name=name]", "January")
    desk.fill("[name=from]", "2020-01-01T09:00")
    desk.click("#start button")
    expect(desk.locator(".heading")).to_contain_text("2020-01-01 09:00")
    expect(desk.locator(".tiles .figure")).to_have_text(
        ["136 of 200", "134 of 200", "67 % of lines", "66 of 200"]
    )
    look_at(desk, "overview")

    # The controller hands out what no rig saw, and the counter sets off, blind.
    desk.goto("/lists?reason=not_seen")
    desk.fill("[name=counter]", "Counter")
    desk.click("#hand-out button")
    expect(desk.locator(".notice.good")).to_have_text("counter has list 1, with 4 locations.")
    look_at(desk, "lists")
    for closed in ("/", "/stock", "/reviews", "/history?location=D-1", "/takes/export.csv"):
        assert phone.request.get(closed).url.endswith("/lists")
    phone.goto("/lists/1/next")
    opens(phone, "D-1")
    assert str(truth["D-1", "R12"]) not in phone.inner_text("body")
    assert phone.input_value("[name=item]") == ""
    look_at(phone, "blind count")
    count(phone, "R12", 85)  # a wrong number: the last digit is missing
    opens(phone, "D-2")

    # Meanwhile the controller confirms all 60 that agree, though a page shows 40.
    desk.goto("/reviews")
    look_at(desk, "queue")
    desk.check("text=Select all 60")
    desk.click("button:text-is('Confirm')")
    expect(desk.locator(".notice.good")).to_have_text(
        "Confirmed 60. Left 5 that cannot be confirmed without a look."
    )

    # A wrong item lies at D-2. The booked one gets a count of its own.
    count(phone, "R25", 9)
    expect(phone.locator("#count")).to_contain_text("Look for R12 here too")
    count(phone, "R12", 0)

    # The network drops at D-3, while the controller counts that very place.
    opens(phone, "D-3")
    phone.context.set_offline(True)
    count(phone, "R12", truth["D-3", "R12"])
    expect(phone.get_by_role("alert")).to_contain_text("kept on this device")
    desk.goto("/lines?location=D-3")
    desk.fill("[name=quantity]", "800")
    phone.context.set_offline(False)
    opens(phone, "D-10")
    desk.click("button[value=confirm]")
    expect(desk.get_by_role("alert")).to_contain_text("counter has counted 853 R12 at D-3 meanwhile")
    look_at(desk, "conflict")
    desk.click("text=Discard mine")
    expect(desk.locator(".lines .state")).to_contain_text("Final counter")
    phone.click("text=The location is empty")
    expect(phone.locator("main")).to_contain_text("You have no list to count")

    # The two differences take only the keyboard, and saving opens the next.
    desk.goto("/reviews")
    desk.keyboard.press("w")
    for place in ("A-7", "A-9"):
        opens(desk, place)
        desk.keyboard.press("Enter")
    expect(desk.locator(".blank")).to_contain_text("Nothing waits")

    # The wrong number stands out, and its line leads to its record.
    desk.goto("/")
    desk.click("tbody >> text='D-1'")
    desk.click(".records a")
    expect(desk.locator("#settle [name=quantity]")).to_have_value("85")
    count(desk, "R12", truth["D-1", "R12"])
    expect(desk.locator(".lines .badge")).to_have_text("agrees")

    # The counter is still at a recount when the controller signs.
    phone.goto("/lines?location=A-1&take=January")
    phone.fill("[name=quantity]", "5")
    desk.goto("/takes/sign")
    expect(desk.locator(".checks")).to_contain_text("All 201 lines are final")
    desk.check("text=I have read the differences")
    desk.click("text=Sign as controller")
    expect(desk.locator(".notice.good")).to_have_text("Signed, with every line final.")
    phone.click("button[value=confirm]")
    expect(phone.locator(".notice.doubt")).to_have_text("Note: January is signed; this count is not in it.")
    phone.goto("/?take=January")
    expect(phone.locator("#left-out tbody tr")).to_have_text(re.compile(r"A-1.*5 × R12\s*counter", re.S))
    look_at(phone, "signed")

    export = desk.request.get("/takes/export.csv?take=January").body().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(export)))
    assert {(row["location"], row["item"]): int(row["quantity"]) for row in rows} == truth
    assert {(row["final"], row["counted_at"][-6:]) for row in rows} == {("yes", "+09:00")}


def test_marker_edits_outlast_a_reload_a_refusal_and_an_ended_login(site, person, look_at):
    site.book("A-01,R12,50")
    sweep, labels = doubtful_sweep(site, "A-01")
    page = person("controller", "controller", "phone")
    page.goto(f"/records/{sweep.id}")
    expect(page.locator("#total")).to_have_text(str(sweep.count))
    for label in labels[2:5]:
        tap(page, *label[:2])
    page.fill("[name=item]", "R13")
    page.click("button[value=confirm]")
    expect(page.get_by_role("alert")).to_contain_text("R13 is not known")
    page.reload()
    expect(page.locator("#total")).to_have_text(str(sweep.count - 3))
    look_at(page, "restored")
    page.click("text=Undo")
    page.fill("[name=item]", "R12")
    page.context.clear_cookies()
    page.click("button[value=confirm]")
    page.click("text=Log in again")
    log_in(page, "controller")
    expect(page.locator("#total")).to_have_text(str(sweep.count - 2))
    page.click("button[value=confirm]")
    expect(page.locator(".notice.good")).to_contain_text("Confirmed")
    with site.ledger.reading() as connection:
        (saved,) = entries.revisions_of(connection, sweep.id)[0].inspection.observations
    assert saved.count == len(saved.markers) == sweep.count - 2
    assert page.evaluate("localStorage.length") == 0


def test_an_upload_outlasts_a_lost_answer_and_its_two_piles_go_to_two_places(site, person, look_at, tmp_path):
    site.take(ends=100)
    site.book("A-01,R12,50", "A-02,R25,25")
    site.enter("count", 47, "A-02", "R25", 5)
    (left, ours), (right, theirs) = bundle(), bundle(count=25, seed=2)
    cv2.imwrite(str(tmp_path / "yard.png"), np.hstack([left, right]))
    page = person("counter", "counter", "phone")
    page.goto("/count")
    page.route("/count", lambda sent: sent.abort(), times=1)
    choose_files(page, "#choose", tmp_path / "yard.png")
    expect(page.get_by_role("alert")).to_contain_text("yard.png is kept on this device")
    look_at(page, "kept photo")
    page.evaluate("() => { const real = fetch; fetch = (...a) => real(...a).then(() => Promise.reject()); }")
    with page.expect_response("/count"):
        page.click("text=Send it now")
    page.reload()
    expect(page.locator("#total")).to_have_text(str(len(ours) + len(theirs)))
    assert len(stock.history(site.ledger, "counter", limit=9)) == 1

    page.fill("[name=location]", "A-01")
    for field, code in zip(ready(page).locator("[name=item]").all(), ("R12", "R25"), strict=True):
        field.fill(code)
    page.get_by_label("Its location").fill("A-02")
    page.click("button[value=confirm]")
    expect(page.get_by_role("alert")).to_contain_text("clerk has counted 5 R25 at A-02")
    look_at(page, "two piles")
    page.click("text=Add this bundle")
    expect(page.locator(".notice.good")).to_contain_text("at A-02")
    assert [(line.item, line.quantity) for line in site.lines()] == [
        ("R12", len(ours)),
        ("R25", len(theirs) + 5),
    ]


def test_one_tap_counts_a_stack_behind_or_one_more_piece_of_an_estimate(site, person, look_at):
    picture, labels = bundle()
    ends = tuple(Bar(*at, 0.9, False, int(n < 8), at[2]) for n, at in enumerate(labels[:, :3].tolist()))
    front = Bundle(len(ends) - 8, "round", Region(0, 0, 640, 480))
    stacks = front, Bundle(8, "round", Region(1, 1, 9, 9), in_count=False)
    bars, view = BarCount(Status.REVIEW, (), "round", ends, (), "a", stacks), View.of("top", Frame(picture))
    markers = tuple(Marker(end.x, end.y, end.size, end.narrow) for end in ends[:10])
    heap = observed(101, "insulator", "estimated", (95, 108), view=0, markers=markers)
    bundles = Inspection(Kind.SWEEP, "A", hour(1), "agv", Status.REVIEW, bundles_observed(bars, 0))
    estimate = Inspection(Kind.SWEEP, "B", hour(1), "agv", Status.ESTIMATED, (heap,), (view,))
    with site.ledger.writing() as connection:
        for each in (replace(bundles, views=(replace(view, bars=bars),)), estimate):
            entries.add(connection, *with_files(each))

    page = person("controller", "controller")
    page.goto(f"/records/{bundles.id}")
    for pieces in (front.count + 8, front.count):
        page.click("text=Count the 8 behind too")
        expect(page.locator("[name=quantity]")).to_have_value(str(pieces))
    page.keyboard.press("z")
    expect(page.locator("#behind button")).to_have_attribute("aria-pressed", "true")

    page.goto(f"/records/{estimate.id}")
    expect(page.locator("#settle .figure")).to_have_text("101 pieces")
    expect(page.locator("#settle")).to_contain_text("Estimated at 95 to 108")
    tap(page, markers[0].x, markers[0].y)
    expect(page.locator("[name=quantity]")).to_have_value("100")
    look_at(page, "estimate")


def test_a_stock_take_is_changed_and_cancelled_on_a_phone(site, person, look_at):
    site.book("A-01,R12,50", "A-02,R12,50", "B-01,R25,20")
    site.take(ends=100)
    site.enter("count", 1, "B-01", "R12", 9)
    page = person("controller", "controller", "phone")
    page.goto("/lines?location=B-01&item=R25")
    expect(page.locator("[name=item]")).to_have_value("R25")
    look_at(page, "line")
    page.goto("/lists")
    page.fill("[name=counter]", "night shift")
    page.click("#hand-out button")
    expect(page.locator(".notice.good")).to_contain_text("3 locations")
    look_at(page, "lists")
    page.click("text=See or print")
    look_at(page, "list")
    page.emulate_media(media="print")
    assert page.inner_text("tbody").split() == ["1", "A-01", "2", "A-02", "3", "B-01"]
    page.emulate_media(media="screen")

    page.goto("/takes/plan?take=January")
    page.fill("[name=locations]", "A-01\nA-03")
    page.click("text=Save the change")
    expect(page.get_by_role("alert")).to_contain_text("knows the location A-03")
    look_at(page, "change")
    page.fill("[name=locations]", "A-01\nA-02")
    page.click("text=Save the change")
    expect(page.locator("#left-out")).to_contain_text("January does not cover B-01")
    expect(page.locator(".heading")).to_contain_text(typed(0)[:16])
    look_at(page, "overview")
    page.click("text='Change'")
    page.click("text=Cancel this stock-take")
    page.click("text=Cancel January")
    opens(page, "The last 24 hours")
    assert len(stock.history(site.ledger, "B-01", limit=9)) == 1


def test_a_further_photo_is_counted_with_the_first_unless_it_shows_another_bundle(person, look_at, tmp_path):
    (picture, ends), (another, _) = bundle(), bundle(count=25, seed=2)
    aside = cv2.warpAffine(picture, cv2.getRotationMatrix2D((320, 240), 6, 0.95), (640, 480))
    for name, each in (("first", picture), ("aside", aside), ("another", another)):
        cv2.imwrite(str(tmp_path / f"{name}.png"), each)
    page = person("counter", "counter", "phone")
    page.goto("/count")
    choose_files(page, "#choose", tmp_path / "first.png")
    expect(page.locator("#total")).to_have_text(str(len(ends)))
    choose_files(page, "#add-photo [name=photo]", tmp_path / "another.png")
    expect(page.get_by_role("alert")).to_contain_text("show different bundles")
    choose_files(page, "#add-photo [name=photo]", tmp_path / "aside.png")
    expect(page.locator("#add-photo")).to_contain_text("Counted from 2 photos")
    expect(page.locator("#total")).to_have_text(str(len(ends)))
    look_at(page, "two photos")
