import io

import pytest
from openpyxl import load_workbook

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import OWNER, Actor, Role
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import accounts, books, postings, stock_takes
from support.warehouse import CLERK, CONTROLLER, Warehouse, hour

CATALOGUE = """code,item,shape,kg_per_piece,pieces_per_box,tolerance_percent
R12,bars,round,5.33,,5
S20,bars,square,20,,
0042,insulator,,1.5,6,
BAND,brace_band,,,,
"""
SAP = """Werk;LGORT;Lagerplatz;Material;Kurztext;Bestand;BME
1000;01;A;R12;Betonstahl;0,533;TO
1000;01;B;0042;Isolator;4;KAR
1000;02;Süd;S20;Vierkant;205;KG
1000;02;D;BAND;Band;7;ST
1000;02;E;R12;Betonstahl;10;ST
"""
FILL_FORMAT_1 = r"""
import sys
from steel_inventory.ledger import users
from steel_inventory.ledger.books import BookOptions, import_book
from steel_inventory.ledger.catalogue import import_catalogue
from steel_inventory.ledger.database import Ledger
ledger = Ledger(sys.argv[1])
import_catalogue(ledger, sys.argv[2].encode(), "clerk")
book = b"location,item,quantity,unit\nA,R12,533,KG\nB,0042,4,"
import_book(ledger, book, "book.csv", "clerk", int(sys.argv[3]), BookOptions())
users.set_password(ledger, "clerk", "long enough")
"""


@pytest.fixture
def site(tmp_path):
    return Warehouse(Ledger(tmp_path / "stock.db"), CATALOGUE)


def load(site, content, at=0, **options):
    content = content.encode() if isinstance(content, str) else content
    return books.import_book(site.ledger, CLERK, content, "book", hour(at), BookOptions(**options)).book


def signed(site, *counts, name="January"):
    site.take(name=name)
    for location, code, pieces in counts:
        site.enter("count", 2, location, code, pieces, is_new=True)
    stock_takes.sign(site.ledger, CONTROLLER, name)
    return postings.postings(site.ledger, name)


def as_csv(found, encoding="utf-8"):
    return postings.FILE_WRITERS["csv"](found).decode(encoding).splitlines()


def test_postings_are_the_final_differences_in_the_books_own_terms(ledger):
    site = Warehouse(ledger, CATALOGUE)
    load(site, SAP.encode("cp1252"))
    site.sweep("E", 1, 9)
    found = signed(
        site, ("A", "R12", 98), ("B", "0042", 22), ("Süd", "S20", 0), ("Süd", "0042", 3), ("D", "BAND", 7)
    )
    assert as_csv(found, "cp1252") == [
        "Werk;LGORT;Lagerplatz;Material;Bestand;BME",
        "1000;01;A;R12;-0,01066;TO",
        "1000;01;B;0042;-0,333;KAR",
        "1000;02;Süd;S20;-205;KG",  # all of it, though it was rounded to 10 pieces of 20 kg
        "1000;02;Süd;0042;0,5;KAR",
    ]
    assert [(line.location, line.difference) for line in found.not_posted] == [("E", -1)]


def test_a_book_with_the_postings_applied_agrees_with_the_counts(site):
    load(site, SAP)
    amounts = [each.amount for each in signed(site, ("A", "R12", 98), ("B", "0042", 22)).postings]
    tonnes, boxes = 0.533 + float(amounts[0]), 4 + float(amounts[1])
    load(site, f"bin,item,qty,uom\nA,R12,{tonnes:.5f},TO\nB,0042,{boxes:.3f},KAR", at=3)
    assert site.stock() == {("A", "R12"): 98, ("B", "0042"): 22}


def test_an_estimate_posts_nothing(site):
    load(site, "bin,item,qty\nA,R12,100\nB,R12,100")
    site.sweep("A", 1, 98, "estimated", between=(97, 102))
    site.sweep("B", 1, 80, "estimated", between=(78, 82))
    found = signed(site)
    assert (found.postings, [line.location for line in found.not_posted]) == ([], ["B"])


def test_what_cannot_be_given_in_the_books_one_unit_is_listed_apart(site):
    load(site, "Bin,SKU,Quantity (kg)\nA,R12,533")
    found = signed(site, ("A", "R12", 100), ("A", "0042", 2), ("A", "BAND", 5))
    assert as_csv(found) == ["Bin,SKU,Quantity (kg)", "A,0042,3"]
    assert "post it by hand" in found.not_posted[0].note


def test_units_beside_the_numbers_get_a_column_and_batches_are_left_open(site):
    load(site, "bin,item,batch,qty\nA,R12,H1,266.5 kg\nA,R12,H2,266.5 kg\nB,BAND,H3,-2")
    found = signed(site, ("A", "R12", 99), ("B", "BAND", 1))
    assert as_csv(found) == ["bin,item,batch,qty,unit", "A,R12,,-5.33,kg", "B,BAND,H3,3,pcs"]


def test_postings_do_not_change_with_later_books_and_catalogues(site):
    book = load(site, SAP)
    before = as_csv(signed(site, ("A", "R12", 98), ("A", "S20", 1)))
    Warehouse(site.ledger, "code,item,kg_per_piece\nR12,bars,9")
    load(site, "location,item,quantity\nA,R12,5", replaces=book.id)
    assert as_csv(postings.postings(site.ledger, "January")) == before


def test_a_difference_that_two_stock_takes_found_against_one_book_is_pointed_out(site):
    load(site, SAP)
    assert signed(site, ("A", "R12", 98)).cautions == []
    assert "January was counted against the same book" in signed(site, name="Again").cautions[0]


def test_no_code_becomes_a_formula(site):
    load(site, "bin,item,qty\nA,=1+1,5")
    found = signed(site, ("A", "=1+1", 3))
    assert as_csv(found)[1] == "A,'=1+1,-2"
    cells = list(load_workbook(io.BytesIO(postings.FILE_WRITERS["xlsx"](found))).active)[1]
    assert [(cell.value, cell.data_type) for cell in cells] == [("A", "s"), ("=1+1", "s"), (-2, "n")]


def test_an_unsigned_stock_take_has_no_postings(site):
    site.take()
    with pytest.raises(InputError, match="January is not signed"):
        postings.postings(site.ledger, "January")


def test_the_audit_names_who_settled_what_up_to_the_signature(site):
    load(site, SAP)
    settled = site.settle(site.sweep("A", 1, 97, "review"), "R12", 96, by="night shift")
    signed(site, ("D", "BAND", 7))
    site.settle(settled, "R12", 50)
    decisions = postings.audit(site.ledger, None).decisions
    assert [(each.author, each.before and each.before.count, each.after.count) for each in decisions] == [
        ("night shift", 97, 96),
        ("clerk", None, 7),
    ]


def test_a_file_is_written_whole_or_not_at_all(site, cli, tmp_path, monkeypatch):
    load(site, SAP)
    signed(site, ("A", "R12", 98))
    (folder := tmp_path / "out").mkdir()
    commands = [
        ("stock", action, folder / name, "--take", "January", "--ledger", site.ledger.name)
        for action, name in (("postings", "postings.csv"), ("report", "report.html"), ("export", "lines.csv"))
    ]

    def disk_is_full(descriptor):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", disk_is_full)
        assert [cli(*command).status for command in commands] == [1, 1, 1]
    assert list(folder.iterdir()) == []
    assert [cli(*command).status for command in commands] == [0, 0, 0]
    assert "exists" in cli(*commands[0]).err
    assert "-0.01066 TO" in (folder / "report.html").read_text()


def test_a_ledger_of_the_last_release_posts_in_its_books_units_and_its_accounts_are_admins(release, tmp_path):
    release.run("-c", FILL_FORMAT_1, tmp_path / "old.db", CATALOGUE, hour(0))
    site = Warehouse(Ledger(tmp_path / "old.db"), catalogue=None)
    assert as_csv(signed(site, ("A", "R12", 98), ("B", "0042", 5)))[1:] == ["A,R12,-10.66,kg", "B,0042,1,pcs"]
    assert accounts.everyone(site.ledger, OWNER) == [Actor("clerk", Role.ADMIN)]
