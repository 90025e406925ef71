import cv2
import numpy as np
import pytest

from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.labels.reader import read_labels
from support.barcodes import barcode, photo_of, stuck_on
from support.browsing import choose_files, ready
from support.pictures import bundle
from support.warehouse import Warehouse

MARKUP = "<img src=x onerror=alert(1)>"
CATALOGUE = "code,item,shape,barcodes\nB500,bars,round,96385074\nS235,bars,round,S235/12\n"


@pytest.fixture
def site(tmp_path):
    site = Warehouse(Ledger(tmp_path / "stock.db"), CATALOGUE)
    site.book("A-01,B500,40", "A-02,B500,10", "Hof <Süd>,S235,1")
    return site


def upload(photo):
    return {"name": "photo.png", "mimeType": "image/png", "buffer": cv2.imencode(".png", photo)[1].tobytes()}


def test_labels_fill_in_the_location_and_the_item(person, look_at):
    page = person("ana", "counter", "phone")
    photo = np.pad(bundle()[0], ((0, 0), (0, 300), (0, 0)), "edge")
    for text, x, y in (("S235/12", 320, 170), (MARKUP, 320, 310), ("LOC:A-01", 830, 240)):
        photo = stuck_on(photo, barcode(text, module_px=2), x, y)
    page.goto("/count")
    choose_files(page, "#choose", upload(photo))
    page.wait_for_url("**/records/*")
    assert page.input_value("input[name=location]") == "A-01"
    assert page.locator("input[name=item]").first.input_value() == "S235"
    assert f"Its tag: {MARKUP}" in page.locator(".tag").all_inner_texts()

    choose_files(page, "[data-scan] + input", upload(photo_of("LOC:A-02")))
    page.wait_for_selector("text=Location A-02.")
    assert page.input_value("input[name=location]") == "A-02"
    choose_files(page, "[data-scan] + input", upload(photo_of(MARKUP)))
    assert MARKUP in page.inner_text(".scanned.doubt")
    look_at(page, "scanned")

    page.goto("/history?location=A-02")
    page.click("text=Enter a count")
    choose_files(page, "[data-scan] + input", upload(photo_of("S235/12", "LOC:A-01")))
    assert page.inner_text(".scanned.bad") == "This is A-01, not A-02."
    assert page.input_value("input[name=item]") == "S235"


def test_printed_labels_read_back(person, look_at, cli, site, tmp_path):
    page = person("ben", "viewer")
    page.goto("/stock")
    page.click("text=Print location labels")
    look_at(page, "choose")
    page.click("text=Show the labels")
    page.wait_for_selector("svg")
    printed = cv2.imdecode(np.frombuffer(ready(page).screenshot(full_page=True), np.uint8), cv2.IMREAD_COLOR)
    assert sorted(label.text for label in read_labels(printed)) == ["LOC:A-01", "LOC:A-02", "LOC:Hof <Süd>"]
    assert page.locator("text").all_text_contents() == ["A-01", "A-02", "Hof <Süd>"]

    out = tmp_path / "labels.html"
    assert cli("labelling", "print", "--out", out, "--ledger", site.ledger.name).status == 0
    assert out.read_bytes() == page.request.get(page.url).body()
    assert "is like Z-*" in cli("labelling", "print", "Z-*", "--out", out, "--ledger", site.ledger.name).err
