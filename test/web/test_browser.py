"""The page in Chromium. Screenshots stay in each test's folder: see pytest's --basetemp."""

import zipfile
from dataclasses import asdict

import cv2
import numpy as np
import pytest

from steel_inventory.domain.bars import Bar, Suspect
from steel_inventory.imaging.encoding import jpeg
from steel_inventory.learning.evaluation.coco import read_coco
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import Entry
from support.pictures import bundle
from support.warehouse import hour

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture
def shoot(page, tmp_path):
    def shoot(name):
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        page.screenshot(path=tmp_path / f"{name}.png")

    return shoot


def on_screen(page, x, y):
    svg = page.locator("#editor svg")
    svg.scroll_into_view_if_needed()
    return svg.evaluate(
        "(svg, xy) => (p => [p.x, p.y])(new DOMPoint(...xy).matrixTransform(svg.getScreenCTM()))",
        [float(x), float(y)],
    )


def tap(page, x, y):
    (page.touchscreen.tap if page.viewport_size["width"] < 500 else page.mouse.click)(*on_screen(page, x, y))


def test_count_a_photo_box_it_correct_it_and_learn_from_it(page, site, shoot, tmp_path):
    (left, ours), (right, theirs) = bundle(), bundle(count=25, seed=2)
    cv2.imwrite(str(tmp_path / "yard.png"), np.hstack([left, right]))
    (tmp_path / "notes.jpg").write_text("no picture")
    page.click("nav >> text=Count")
    page.set_input_files("#choose", tmp_path / "notes.jpg")
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg: not a JPEG")
    shoot("upload")
    page.set_input_files("#choose", tmp_path / "yard.png")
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


def doubtful_sweep(site, location):
    picture, labels = bundle()
    marks = [(x, y, size) for x, y, size in labels[:, :3].tolist()]
    bars = [asdict(Bar(*mark, 0.6, index == 1, 0, mark[2])) for index, mark in enumerate(marks)][1:]
    counted = {
        "bars": bars,
        "suspects": [asdict(Suspect(*marks[0], marks[0][2]))],
        "bundles": [],
        "model_hash": "a",
    }
    view = {
        "camera": "front",
        "picture": "front.jpg",
        "marked": "front.jpg",
        "area": {"region": None},
        "bars": counted,
    }
    view |= {"classification": None, "gate": {"accepted": True}}
    reasons = ("doubtful bars: 1", "places where a bar may be hiding: 1")
    entry = Entry(
        "sweep", "agv", "review", hour(47), location, item="bars", quantity=len(bars), reasons=reasons
    )
    with site.ledger.writing() as connection:
        details = {"views": [view], "status": "review", "item": "bars", "count": len(bars)}
        entries.add(connection, entry, details, {"front.jpg": jpeg(picture)})
    return entry, labels


def test_import_review_and_sign_a_stock_take(page, site, shoot, tmp_path):
    (short, labels), _, _ = (doubtful_sweep(site, location) for location in ("A-01", "A-02", "A-03"))
    site.sweep("B-01", 47, status="manual_check", item=None, reasons=("front: too dark",))
    seen = len(labels) - 1
    book = f"Location;Item;Quantity\nA-01;R12;{seen + 3}\nA-02;R12;{seen}\nA-03;R25;{seen}\n"
    book += "B-01;0042;24\nB-02;BAND;1.000"
    (tmp_path / "book.csv").write_text(book)
    page.click("nav >> text='Stock'")
    page.set_input_files("#book [name=file]", tmp_path / "book.csv")
    page.click("#book button")
    expect(page.get_by_role("alert")).to_contain_text("row 6: the quantity 1.000 could be 1 or 1000")
    page.select_option("#book [name=decimal]", "comma")
    page.click("#book button")
    expect(page.locator(".notice.good")).to_contain_text("Imported 5 lines")
    shoot("stock")
    page.click("nav >> text=Stock-take")
    page.fill("#start [name=name]", "January")
    page.fill("#start [name=from]", "2020-01-01T00:00")
    page.click("#start button")
    expect(page.locator("h1")).to_have_text("January")

    page.click("nav >> text=Review")
    expect(page.locator(".cases strong")).to_have_text(["B-01", "A-01", "A-02", "A-03"])
    page.click("text=Select all")
    shoot("queue")
    page.click("text=Confirm selected")
    expect(page.locator(".cases strong")).to_have_text(["B-01", "A-01"])
    page.click(".cases >> text=B-01")
    page.fill("[name=quantity]", "24")
    page.click("button[value=confirm]")
    expect(page.locator(".cases strong")).to_have_text(["A-01"])

    page.click(".cases >> text=A-01")
    page.click("text=2 doubts")
    expect(page.locator("[data-tool=next]")).to_contain_text("1 of 2")
    shoot("doubt")
    page.click("text=Fit")
    tap(page, *labels[0, :2])
    expect(page.locator("[name=quantity]")).to_have_value(str(seen + 1))
    site.settle(short, "R12", seen + 2, by="second controller")
    page.click("button[value=confirm]")
    expect(page.get_by_role("alert")).to_contain_text("second controller has settled this meanwhile")
    assert site.now(short).quantity == seen + 2

    page.click("nav >> text=Stock-take")
    expect(page.locator("tbody .badge:not([title])")).to_have_text(["short", "not seen"])
    shoot("take")
    page.click("text=Sign off")
    page.check("text=I have read the differences")
    page.click("text=Sign as controller")
    expect(page.locator(".notice.good")).to_have_text("Signed, with 1 of 5 lines unresolved.")
    with page.expect_download() as download:
        page.click("text=Export csv")
    assert f"A-01,R12,{seen + 3},{seen + 2},-1,short,yes" in download.value.path().read_text()
    page.click("tbody >> text=A-01")
    page.click("text=Enter a count")
    page.fill("[name=quantity]", "2")
    page.select_option("[name=kind]", "issue")
    page.click("button:text-is('Enter')")
    expect(page.locator(".heading")).to_contain_text(f"Expected now: {seen + 1} × R12")
    shoot("history")
