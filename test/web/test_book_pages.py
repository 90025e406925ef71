"""Importing a book, postings and accounts in Chromium."""

import pytest

from steel_inventory.services import accounts, books, location_list, stock_takes
from support.browsing import choose_files, doubtful_sweep, ready
from support.warehouse import CONTROLLER

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

EXPORT = """Bestandsliste
Werk;Lagerplatz;Material;Kurztext;Bestand;BME
1000;A-01;R12;Betonstahl 12;533;KG
1000;A-02;R25;Betonstahl 25;{bundles};BND
1000;B-01;0042;Isolator;4;KAR
1000;B-02;<b>BAND</b>;Band;3-;ST
;Summe;;;536;
"""


def choose(page, text, name="export.csv"):
    choose_files(page, "[name=file]", {"name": name, "mimeType": "text/csv", "buffer": text.encode()})


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_book_is_previewed_imported_replaced_and_posted_to(person, site, look_at, screen):
    site.book("A-01,R12,90", "C-09,R12,7")
    page = person("controller", "controller", screen)
    page.goto("/stock")
    page.click("text=Import a book")
    choose(page, EXPORT.format(bundles=20))
    expect(page.locator(".asks")).to_contain_text("the unit 'BND'")
    expect(page.locator("#preview button")).to_be_disabled()
    look_at(page, "question")
    page.fill("[name='answer:unit:BND']", "50 pieces")
    page.press("[name='answer:unit:BND']", "Enter")
    for shown in ("Changes against book.csv", "row 7: a total", "a fault of the book: -3 <b>BAND</b>"):
        expect(page.locator("#preview")).to_contain_text(shown)
    look_at(page, "preview")
    assert len(books.every_book(site.ledger)) == 1
    page.click("text=Import the book")
    expect(page.locator(".heading")).to_contain_text("In force: export.csv")
    expect(page.locator("tr", has_text="B-02")).to_contain_text("negative")
    look_at(page, "stock")

    page.click("text=Books and lists")
    page.locator("li", has_text="export.csv").get_by_text("Replace").click()
    choose(page, EXPORT.format(bundles=2), "right.csv")
    expect(page.locator("#preview")).to_contain_text("Kept from an earlier import: unit:BND = 50 pieces")
    page.click("text=Replace the book")
    page.click("text=Books and lists")
    page.locator("li", has_text="book.csv").get_by_text("Withdraw", exact=True).click()
    look_at(page, "books")
    page.locator("li", has_text="book.csv").get_by_text("Yes, withdraw it").click()
    expect(page.locator(".rows .badge")).to_have_text(["in force", "withdrawn", "withdrawn"])

    site.take(ends=60)
    site.settle(doubtful_sweep(site, "A-01")[0], "R12", 38)
    site.enter("count", 47, "A-02", "R25", 100)
    site.enter("count", 47, "B-01", "0042", 18)
    stock_takes.sign(site.ledger, CONTROLLER, "January")
    page.goto("/postings?take=January")
    with page.expect_download() as download:
        page.click("text=Posting file, CSV")
    assert download.value.path().read_text().splitlines()[::2] == [
        "Werk;Lagerplatz;Material;Bestand;BME",
        "1000;B-01;0042;-1;KAR",
    ]
    look_at(page, "postings")
    page.click("text=Not posted")
    expect(page.locator("tbody")).to_contain_text("B-02")
    page.click("text=Auditor's report")
    expect(page.locator("figcaption")).to_contain_text("A-01: -62 R12")
    assert ready(page).locator("img").evaluate("(picture) => picture.naturalWidth") > 0
    if screen == "desktop":  # it is laid out for paper
        look_at(page, "report")


def test_an_admin_imports_the_lists_and_manages_accounts_and_tokens(person, site, look_at):
    page = person("admin", "admin", "phone")
    for table, text, button in (
        ("catalogue", "code,item,Length (mm),barcodes\nR12,bars,6000,0401", "Replace the catalogue"),
        ("locations", "location,zone,x,y\nA-01,Hall,1.5,2", "Replace the list"),
    ):
        page.goto(f"/books/import/{table}")
        choose(page, text)
        expect(page.get_by_text(button)).to_be_enabled()
        look_at(page, table)
        page.click(f"text={button}")
        page.wait_for_url("/books")
    assert books.articles(site.ledger)[0].length_m == 6
    assert location_list.every_location(site.ledger)[0].zone == "Hall"

    page.click("text=Accounts")
    page.click("text=Add an account")
    form = page.locator("form", has_text="Save the account")
    form.locator("[name=name]").fill("yard")
    form.locator("[name=password]").fill("long enough")
    form.locator("select").select_option("counter")
    form.locator("button").click()
    expect(page.get_by_label("The role of yard")).to_have_value("counter")
    page.click("text=Make a token")
    page.get_by_label("The program's name").fill("erp")
    page.click("text=Make the token")
    assert accounts.with_token(site.ledger, page.inner_text("code")).role == "viewer"
    look_at(page, "accounts")
