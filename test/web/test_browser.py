"""The page in Chromium. Screenshots stay in each test's folder: see pytest's --basetemp."""

import zipfile

import cv2
import numpy as np
import pytest

from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.learning.evaluation.coco import read_coco
from support.browsing import choose_files, doubtful_sweep, on_screen, ready, tap
from support.pictures import bundle
from support.warehouse import observed

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture
def shoot(page, look_at):
    return lambda name: look_at(page, name)


def test_count_a_photo_box_it_correct_it_and_learn_from_it(page, site, shoot, tmp_path):
    (left, ours), (right, theirs) = bundle(), bundle(count=25, seed=2)
    cv2.imwrite(str(tmp_path / "yard.png"), np.hstack([left, right]))
    (tmp_path / "notes.jpg").write_text("no picture")
    page.click("nav >> text=Photo")
    choose_files(page, "#choose", tmp_path / "notes.jpg")
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg: not a JPEG")
    shoot("upload")
    choose_files(page, "#choose", tmp_path / "yard.png")
    total = page.locator("#total")
    expect(total).to_have_text(str(len(ours) + len(theirs)))

    page.click("text=Box the pile")
    page.mouse.move(*on_screen(page, 10, 10))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 630, 470), steps=3)
    page.mouse.up()
    expect(total).to_have_text(str(len(ours)))
    tap(page, *ours[0, :2])
    tap(page, *ours[1, :2])
    expect(total).to_have_text(str(len(ours) - 2))
    page.click("text=Undo")
    page.get_by_label("Zoom in").click()
    page.click("text=Fit")
    tap(page, 40, 40)
    tap(page, 40, 440)
    expect(total).to_have_text(str(len(ours) + 1))
    shoot("count")
    page.fill("[name=location]", "<b>Yard</b>")
    page.fill("[name=item]", "R12")
    page.click("button[value=confirm]")
    expect(page.locator(".notice.good")).to_have_text(f"Confirmed: {len(ours) + 1} × R12 at <b>Yard</b>.")

    with page.expect_download() as download:
        page.click("text=Download every confirmed photo")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "labels")
    (photo,) = read_coco(tmp_path / "labels")
    assert len(photo.bars) == len(ours) + 1
    assert photo.read()[:, 700:].max() < 5


def test_import_review_and_sign_a_stock_take(page, site, shoot, tmp_path):
    (short, labels), _, _ = (doubtful_sweep(site, location) for location in ("A-01", "A-02", "A-03"))
    site.sweep(
        "B-01",
        47,
        status="manual_check",
        item=None,
        reasons=(RigReason.VIEW_REJECTED(camera="front", why="too dark"),),
    )
    seen = len(labels) - 1
    book = f"Location;Item;Quantity\nA-01;R12;{seen + 3}\nA-02;R12;{seen}\nA-03;R25;{seen}\n"
    book += "B-01;0042;24\nB-02;BAND;1.000"
    (tmp_path / "book.csv").write_text(book)
    page.click("nav >> text='Stock'")
    page.click("text=Import a book")
    choose_files(page, "[name=file]", tmp_path / "book.csv")
    expect(page.locator(".asks")).to_contain_text("Row 6: the quantity 1.000 could be 1 or 1000")
    shoot("import")
    page.select_option("[name='answer:decimal']", ",")
    page.click("#preview button:enabled")
    expect(page.locator(".notice.good")).to_contain_text("Imported 5 lines")
    shoot("stock")
    page.click("nav >> text=Stock-take")
    page.click("text=Start a stock-take")
    shoot("start")
    page.fill("#start [name=name]", "January")
    page.fill("#start [name=from]", "2020-01-01T00:00")
    page.click("#start button")
    expect(page.locator("h1")).to_have_text("January")

    page.click("nav >> text=Queue")
    expect(page.locator(".cases strong")).to_have_text(["B-02", "B-01", "A-01", "A-02", "A-03"])
    page.click("text=Select all")
    shoot("queue")
    page.click("button:text-is('Confirm')")
    expect(page.locator(".cases strong")).to_have_text(["B-02", "B-01", "A-01"])
    page.click(".cases >> text=B-01")
    page.fill("[name=quantity]", "24")
    page.click("button[value=confirm]")
    expect(page.locator("h1")).to_contain_text("A-01")

    page.click("text=2 doubts")
    expect(page.locator("[data-tool=next]")).to_contain_text("1 of 2")
    shoot("doubt")
    page.click("text=Fit")
    tap(page, *labels[0, :2])
    expect(page.locator("[name=quantity]").first).to_have_value(str(seen + 1))
    site.settle(short, "R12", seen + 2, by="second controller")
    page.click("button[value=confirm]")
    expect(page.get_by_role("alert")).to_contain_text("second controller has settled this meanwhile")
    assert site.now(short).count == seen + 2

    page.click("nav >> text=Stock-take")
    expect(page.locator("tbody .badge:not([title])")).to_have_text(["short", "not seen"])
    shoot("take")
    page.click("a:text-is('Sign')")
    expect(page.locator(".lines td:first-child")).to_have_text(["B-02"])
    shoot("signing")
    page.check("text=Sign although not every line is final")
    page.click("text=Sign as controller")
    expect(page.locator(".notice.good")).to_have_text("Signed, with 1 of 5 lines unresolved.")
    with page.expect_download() as download:
        page.click("a[href*='export.csv']")
    assert f"A-01,R12,{seen + 3},{seen + 2},-1,short,yes" in download.value.path().read_text()
    page.click("tbody >> text=A-01")
    shoot("line")
    page.click("text=The whole history")
    page.click("text=Enter a count")
    page.fill("[name=quantity]", "2")
    page.select_option("[name=kind]", "issue")
    page.click("button:text-is('Enter')")
    expect(page.locator(".heading")).to_contain_text(f"Expected now: {seen + 1} × R12")
    shoot("history")


def test_a_location_with_two_items_shows_and_settles_both(page, site, shoot):
    site.take(ends=100)
    site.book("A-01,R12,50", "A-01,0042,6")
    mixed = RigReason.MIXED(items=["bars", "insulator"])
    both = observed(50, size_mm=12.2, size_uncertainty_mm=1.3), observed(None, "insulator")
    site.look("A-01", 47, *both, status="review", reasons=(mixed,))
    page.click("nav >> text=Queue")
    expect(page.locator(".cases")).to_contain_text("50 × bars of 12 mm + insulator")
    page.click(".cases >> text=A-01")
    expect(page.locator("[name=item]")).to_have_count(2)
    assert [field.input_value() for field in ready(page).locator("[name=item]").all()] == ["R12", "0042"]
    page.locator("[name=quantity]").nth(1).fill("6")
    shoot("two items")
    page.click("button[value=confirm]")
    expect(page.locator(".notice.good")).to_have_text("Confirmed: 50 × R12 + 6 × 0042 at A-01.")
    assert site.findings() == [
        ("A-01", "R12", 50, 50, "agrees", True),
        ("A-01", "0042", 6, 6, "agrees", True),
    ]


def test_a_photo_that_is_chosen_before_the_pages_script_has_arrived_is_not_lost(person, tmp_path):
    cv2.imwrite(str(tmp_path / "bundle.png"), bundle()[0])
    page, held = person("ana", "counter", "phone"), []
    page.route("**/uploads.js*", lambda route: held.append(route), times=1)
    page.goto("/count", wait_until="commit")
    page.set_input_files("#choose", tmp_path / "bundle.png")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#total")).to_have_text(str(len(bundle()[1])))
