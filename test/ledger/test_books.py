"""Books in the ledger. How their files are read is tested in importing/."""

import threading
from contextlib import closing

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location, UnlistedLocation
from steel_inventory.domain.roles import Actor, NotAllowed, Role
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import books, location_list
from support.warehouse import CLERK, Warehouse, hour

LOCATIONS = b"location,zone,x,y\nA,Hall,1.5,2\nB,Yard,,"


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(Ledger(tmp_path / "stock.db"))


@pytest.fixture
def stock_command(cli, warehouse, tmp_path):
    def run(action, *arguments, file=None):
        if file is not None:
            (tmp_path / "export.csv").write_text(file)
            arguments = (tmp_path / "export.csv", *arguments)
        return cli("stock", action, *arguments, "--ledger", warehouse.ledger.name)

    return run


def states(warehouse):
    return [each.state for each in books.every_book(warehouse.ledger)]


def test_a_whole_book_replaces_everything_and_a_partial_one_its_locations(ledger):
    warehouse = Warehouse(ledger)
    warehouse.book("A,R12,1", "B,R12,2", "C,R12,3")
    warehouse.book("A,R25,5", "B,,", at=1, is_partial=True)
    assert warehouse.stock() == {("A", "R25"): 5, ("B", None): 0, ("C", "R12"): 3}
    assert states(warehouse) == ["in_force", "in_force"]
    warehouse.book("C,R12,4", at=2)
    assert warehouse.stock() == {("C", "R12"): 4}
    assert warehouse.stock(at=0.5) == {("A", "R12"): 1, ("B", "R12"): 2, ("C", "R12"): 3}
    assert states(warehouse) == ["in_force", "earlier", "earlier"]


def test_one_bad_row_keeps_the_whole_book_out(warehouse):
    with pytest.raises(InputError, match="row 3: the quantity 'many'"):
        warehouse.book("A,R12,1", "B,R12,many")
    assert warehouse.stock() == {}


def test_repeats_are_added_before_they_are_rounded(warehouse):
    warehouse.book("A,0042,2.1,kg", "A,0042,2.1,kg", add_repeats=True)
    assert warehouse.stock() == {("A", "0042"): 3}


def test_a_replacement_takes_the_wrong_books_moment(warehouse):
    warehouse.book("A,R12,533", at=1)
    wrong = books.every_book(warehouse.ledger)[0].book
    warehouse.enter("issue", 2, "A", "R12", 10)
    warehouse.book("A,R12,533,kg", at=9, replaces=wrong.id[:8])
    assert warehouse.stock() == {("A", "R12"): 90}
    assert states(warehouse) == ["in_force", "withdrawn"]


def test_a_book_that_reads_differently_than_its_preview_is_refused(warehouse):
    content = b"location,item,quantity,unit\nA,0042,3,box"
    seen = books.preview_book(warehouse.ledger, CLERK, content, hour(0), BookOptions())
    Warehouse(warehouse.ledger, "code,item,pieces_per_box\n0042,insulator,10")
    with pytest.raises(InputError, match="differently than in its preview"):
        books.import_book(warehouse.ledger, CLERK, content, "b", hour(0), BookOptions(), seen.fingerprint)


def test_a_dry_run_shows_what_would_change_and_stores_nothing(warehouse, stock_command):
    warehouse.book("A,R12,90", "B,R25,4")
    shown = stock_command(
        "import", "--dry-run", file="Lagerplatz;Artikel;Menge;ME\nA;R12;533;KG\nSumme;;533;"
    )
    assert shown.out.split()[-5:] == ["A", "R12", "100", "533", "kg"]
    for told in ("quantity=Menge", "KG=kg", "row 3 (a total)", "R12 at A: 90 to 100", "empty from now on: B"):
        assert told in shown.err
    assert warehouse.stock() == {("A", "R12"): 90, ("B", "R25"): 4}


def test_a_mapping_is_kept_by_an_import_and_not_by_a_dry_run(stock_command):
    export, answer = "bin,item,qty,uom\nA,R12,{},BDL", ("--map", "unit:BDL=50 pieces")
    assert stock_command("import", *answer, "--dry-run", file=export.format(2)).status == 0
    assert "--map 'unit:BDL=" in stock_command("import", file=export.format(2)).err
    assert stock_command("import", *answer, file=export.format(2)).status == 0
    next_one = stock_command("import", "--json", file=export.format(3))
    assert next_one.rows == [{"location": "A", "item": "R12", "quantity": 150}]
    assert "Kept from an earlier import: unit:BDL=50 pieces" in next_one.err


def test_negative_stock_is_imported_and_shown_as_a_fault(stock_command):
    assert "a fault of the book: -4 R12 at A" in stock_command("import", file="bin,item,qty\nA,R12,4-").err
    assert stock_command("list", "--json").rows == [
        {"location": "A", "item": "R12", "quantity": -4, "book": -4, "fault": "negative_book"}
    ]


def test_with_a_list_a_book_row_for_an_unlisted_location_is_refused_by_name(warehouse, stock_command):
    assert stock_command("locations", file=LOCATIONS.decode()).status == 0
    export = "bin,item,qty\na,R12,4\nC,R12,5"
    assert "the location C is not in the site's list" in stock_command("import", file=export).err
    assert warehouse.stock() == {}
    assert stock_command("import", "--new", file=export).status == 0
    assert stock_command("list", "--json").rows[0]["location"] == "A"
    not_given = {"label": "", "heading_deg": None, "shelf_height_m": None}
    assert stock_command("locations", "--json").rows[::2] == [
        {"name": "A", "zone": "Hall", "x_m": 1.5, "y_m": 2, **not_given},
        {"name": "C", "zone": "", "x_m": None, "y_m": None, **not_given},
    ]


def test_with_a_list_an_entry_for_an_unlisted_location_is_refused_by_name(warehouse):
    location_list.import_list(warehouse.ledger, CLERK, LOCATIONS)
    with pytest.raises(UnlistedLocation, match="the location C"):
        warehouse.enter("move", 1, "A", "R12", 5, to="C")
    assert warehouse.enter("receipt", 1, "b", "R12", 5).location == "B"


def test_a_rig_gets_the_list_from_the_central_ledger_and_keeps_it_offline(ledger, tmp_path):
    location_list.import_list(ledger, CLERK, LOCATIONS)
    with closing(Ledger(tmp_path / "rig.db")) as rigs:
        assert location_list.goal_location(rigs, "C") == "C"
        Housekeeping(rigs, ledger.name).once(threading.Event())
        Housekeeping(rigs, str(tmp_path / "out of reach.db")).once(threading.Event())
        assert location_list.every_location(rigs)[0] == Location("A", "Hall", 1.5, 2)
        with pytest.raises(UnlistedLocation, match="the location C"):
            location_list.goal_location(rigs, "C")


def test_a_counter_changes_no_book_catalogue_or_list(warehouse):
    warehouse.book("A,R12,1")
    site, counter = warehouse.ledger, Actor("yard", Role.COUNTER)
    for attempt in (
        lambda: books.import_book(site, counter, b"bin,item,qty\nA,R12,2", "b", hour(1), BookOptions()),
        lambda: books.withdraw(site, counter, books.every_book(site)[0].book.id),
        lambda: books.import_catalogue(site, counter, b"code,item\nA,bars"),
        lambda: location_list.import_list(site, counter, LOCATIONS),
        lambda: location_list.remove_list(site, counter),
    ):
        with pytest.raises(NotAllowed):
            attempt()


def test_an_entry_that_says_new_adds_its_location_to_the_list(warehouse):
    location_list.import_list(warehouse.ledger, CLERK, LOCATIONS)
    warehouse.enter("count", 1, "C", "R12", 5, is_new=True)
    assert [each.name for each in location_list.every_location(warehouse.ledger)] == ["A", "B", "C"]
