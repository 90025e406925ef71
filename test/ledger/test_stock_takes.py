import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import load_workbook

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.ledger.reconciliation.lines import Coverage
from steel_inventory.ledger.reconciliation.manual_entries import AlreadySettled
from steel_inventory.ledger.storage import entries
from steel_inventory.services import stock_takes
from support.warehouse import CONTROLLER, Warehouse


@pytest.fixture
def site(ledger):
    warehouse = Warehouse(ledger)
    warehouse.take()
    return warehouse


def test_every_kind_of_difference(site):
    site.book(*(f"{place},R12,50" for place in "ABCDGH"), "F,0042,12", "I,R12,50")
    for place, count in zip("ABC", (50, 48, 53), strict=True):
        site.sweep(place, 1, count)
    site.sweep("D", 1, 20, shape="square")
    site.sweep("E", 1, 7, shape="square")
    site.sweep("F", 1, status="identified", item="insulator")
    site.sweep("H", 1, status="manual_check", item=None)
    site.sweep("I", 1, 0, status="empty", item="empty")
    assert site.findings() == [
        ("A", "R12", 50, 50, "agrees", True),
        ("B", "R12", 50, 48, "short", False),
        ("C", "R12", 50, 53, "over", False),
        ("D", "S20", 0, 20, "wrong_item", False),
        ("D", "R12", 50, None, "wrong_item", False),
        ("E", "S20", 0, 7, "unexpected", False),
        ("F", "0042", 12, None, "not_counted", False),
        ("G", "R12", 50, None, "not_seen", False),
        ("H", "R12", 50, None, "not_seen", False),
        ("I", "R12", 50, 0, "short", False),
    ]
    assert Coverage.of(site.lines()) == Coverage(locations=9, seen=7, final=1)
    assert [case.entry.location for case in site.cases()] == ["D", "H", "I", "F", "E", "C", "B"]


def test_a_difference_is_final_after_a_recount_that_agrees_or_a_persons_word(site):
    site.book("A,R12,50", "B,R12,50")
    site.sweep("A", 1, 48)
    site.sweep("A", 2, 47)
    site.settle(site.sweep("B", 1, 48), "R12", 49)
    assert site.findings() == [("A", "R12", 50, 47, "short", False), ("B", "R12", 50, 49, "short", True)]
    site.sweep("A", 3, 47)
    assert (site.findings()[0], site.cases()) == (("A", "R12", 50, 47, "short", True), [])


def test_a_doubt_changes_no_stock_and_keeps_a_line_open(site):
    site.book("A,R12,50", "B,R12,50")
    site.sweep("A", 1, 50, status="review")
    site.sweep("B", 1, 50)
    site.sweep("B", 2, status="manual_check", item=None)
    assert site.findings() == [
        ("A", "R12", 50, None, "not_seen", False),
        ("B", "R12", 50, 50, "agrees", True),
    ]
    later = site.sweep("B", 3, 20, status="review")
    assert site.findings()[1] == ("B", "R12", 50, 50, "agrees", False)
    assert [case.agrees_with_the_book for case in site.cases()] == [False, False, True]
    site.settle(later, void=True)
    assert site.findings()[1][-1]


def test_last_months_count_never_passes_for_todays(site):
    site.book("A,R12,50", "B,R12,50", at=-800)
    site.sweep("A", -700, 50)
    site.sweep("B", -1, 48)
    site.sweep("B", 1, 48)
    site.sweep("A", 41, 50)
    assert site.findings() == [
        ("A", "R12", 50, None, "not_seen", False),
        ("B", "R12", 50, 48, "short", False),
    ]


def test_a_count_is_compared_with_the_stock_at_its_own_moment(site):
    site.book("A,R12,50")
    site.enter("move", 3, "A", "R12", 10, to="B", is_new=True)
    site.book("A,R12,40", "B,R12,10", at=4)
    site.enter("issue", 6, "A", "R12", 5)
    site.sweep("B", 5, 10)
    site.sweep("A", 2, 57)  # forwarded late
    assert site.findings()[0] == ("A", "R12", 50, 57, "over", False)
    site.enter("receipt", 1, "A", "R12", 7)  # entered late
    assert site.findings() == [("A", "R12", 57, 57, "agrees", True), ("B", "R12", 10, 10, "agrees", True)]
    assert site.stock() == {("A", "R12"): 35, ("B", "R12"): 10}
    site.book("A,R12,51")  # a correction, as of the same moment
    assert site.findings()[0] == ("A", "R12", 58, 57, "short", False)


def test_a_first_book_that_is_younger_than_the_count_is_rolled_back(site):
    site.sweep("A", 1, 50)
    site.enter("issue", 2, "A", "R12", 5)
    site.book("A,R12,45", at=3)
    assert site.findings() == [("A", "R12", 50, 50, "agrees", True)]


def test_where_several_codes_fit_the_booked_one_is_assumed_or_a_person_is_asked(site):
    site.book("A,R12,5", "B,R12,5", "B,R25,5", "C,R12,5", "D,R12,5")
    site.sweep("A", 1, 5)
    site.sweep("B", 1, 5)
    site.sweep("C", 1, 5, size_mm=26.0, size_uncertainty_mm=2.6)
    site.sweep("D", 1, 5, size_mm=12.4, size_uncertainty_mm=1.3)
    final = [(line.location, line.item, line.assumed) for line in site.lines() if line.final]
    assert final == [("A", "R12", True), ("D", "R12", False)]
    assert ("C", "R25", 0, 5, "wrong_item", False) in site.findings()
    assert {case.entry.location: sentences(case.reasons) for case in site.cases()}["B"] == [
        "it could be one of R12, R25"
    ]


def test_without_a_catalogue_codes_are_the_classifiers_names(ledger):
    site = Warehouse(ledger, catalogue=None)
    site.take()
    site.book("A,bars,5", "B,R12,5")
    for at in (1, 2):
        site.sweep("A", at, 5)
        site.sweep("B", at, 5)
    assert [(line.location, line.final) for line in site.lines()] == [("A", True), ("B", False), ("B", False)]


def test_peoples_counts_of_a_shared_location_outlast_a_sweep_that_counts_nothing(site):
    site.book("A,0042,12", "A,BAND,100")
    site.enter("count", 1, "A", "0042", 11)
    assert [line.finding for line in site.lines()] == ["short", "not_seen"]
    site.enter("count", 2, "A", "BAND", 100)
    site.sweep("A", 3, status="identified", item="insulator")
    assert site.findings() == [("A", "0042", 12, 11, "short", True), ("A", "BAND", 100, 100, "agrees", True)]


def test_passages_change_the_site_total_until_they_get_a_location(site):
    site.passage(-1)
    site.book("A,0042,10")
    first, _ = site.passage(1), site.passage(2)
    site.passage(3, "out", item="brace_band")
    asking = [
        site.passage(4, status="review"),
        site.passage(5, is_load=True),
        site.passage(6, status="counted", item="bars", quantity=9),
    ]
    assert site.stock() == {("A", "0042"): 10, (None, "0042"): 2, (None, "BAND"): -50}
    assert {case.entry.id for case in site.cases()} == {entry.id for entry in asking}
    site.settle(first, "0042", 1, location="A")
    site.settle(asking[2], "R25", 9)
    assert site.stock() == {("A", "0042"): 11, (None, "0042"): 1, (None, "BAND"): -50, (None, "R25"): 9}


def test_a_correction_keeps_what_the_machine_said_and_two_people_do_not_overwrite_each_other(site):
    sweep = site.sweep("A", 1, 48, status="review")

    def settle(quantity):
        try:
            return site.settle(sweep, "R12", quantity).count
        except AlreadySettled:
            return None

    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(settle, (49, 50, 51, 52)))
    assert site.settle(site.now(sweep), "R12", 60).revision == 2
    with site.ledger.reading() as connection:
        assert entries.as_recorded(connection, sweep.id).count == 48
        assert [each.inspection.count for each in entries.revisions_of(connection, sweep.id)] == [winner, 60]


def test_signing_freezes_the_export_in_which_text_stays_text(site):
    site.book("=1+1,0042,5", "A,R12,50")
    site.sweep("A", 1, 50)
    with pytest.raises(InputError, match="changed while"):
        stock_takes.sign(site.ledger, CONTROLLER, "January", fingerprint="older")
    stock_takes.sign(site.ledger, CONTROLLER, "January")

    def frozen():
        files = [stock_takes.export(site.ledger, "January", ending)[1] for ending in ("csv", "xlsx")]
        return site.lines(), *files, stock_takes.report(site.ledger, "January").late

    lines, csv, xlsx, _ = frozen()
    site.sweep("A", 2, 3)
    site.book("A,R12,1")
    assert frozen() == (lines, csv, xlsx, 1)
    assert csv.decode().splitlines()[1].startswith("'=1+1,0042,5,,,not_seen,no")
    (unresolved,) = list(load_workbook(io.BytesIO(xlsx))["Unresolved"].rows)[1:]
    assert [(cell.value, cell.data_type) for cell in unresolved[:3]] == [
        ("=1+1", "s"),
        ("0042", "s"),
        (5, "n"),
    ]
    with pytest.raises(InputError, match="controller signed January"):
        stock_takes.sign(site.ledger, CONTROLLER, "January")


def test_a_stock_take_on_the_command_line(ledger, cli, tmp_path):
    def stock(*arguments):
        result = cli("stock", *arguments, "--ledger", ledger.name, "--json")
        assert result.status == 0, result.err
        return result.rows

    (tmp_path / "book.csv").write_text("Location;Item;Quantity\nA;bars;50\nB;007;3\n")
    stock("import", tmp_path / "book.csv", "--as-of", "2020-01-01 08:00")
    assert [(row["location"], row["item"], row["quantity"]) for row in stock("list")] == [
        ("A", "bars", 50),
        ("B", "007", 3),
    ]
    stock("start", "Q1", "--from", "2020-01-02")
    Warehouse(ledger, catalogue=None).sweep("A", 1, 48, pictures={"front.jpg": b"picture"})
    (case,) = stock("reviews")
    assert stock("settle", case["record"][:8], "--by", "controller")[0]["quantity"] == 48
    assert "controller has settled" in cli("stock", "settle", case["record"], "--ledger", ledger.name).err
    stock("show", case["record"], "--out", tmp_path / "pictures")
    assert (tmp_path / "pictures/front.jpg").read_bytes() == b"picture"
    assert [(row["finding"], row["final"]) for row in stock("differences")] == [
        ("short", True),
        ("not_seen", False),
    ]
    assert [row["location"] for row in stock("sign", "Q1")] == ["B"]
    stock("export", tmp_path / "q1.xlsx", "--take", "Q1")
    assert load_workbook(tmp_path / "q1.xlsx")["Stock-take"]["E2"].value == -2
    assert "no ledger file" in cli("stock", "list", "--ledger", tmp_path / "misspelt.db").err


def test_counting_the_booked_item_keeps_the_stranger_and_other_items_doubts(site):
    site.book("A,R12,50", "B,R12,50", "B,0042,6")
    site.sweep("A", 1, 20, shape="square")
    site.enter("count", 2, "A", "R12", 0)
    site.sweep("B", 1, 50)
    site.sweep("B", 2, 20, status="review")
    site.enter("count", 3, "B", "0042", 6)
    assert [(line.item, line.quantity, line.final) for line in site.lines()] == [
        ("S20", 20, False),
        ("R12", 0, True),
        ("R12", 50, False),
        ("0042", 6, True),
    ]
    assert [case.entry.count for case in site.cases()] == [20, 20]
    site.enter("count", 4, "B", "R12", 50)
    assert [case.entry.location for case in site.cases()] == ["A"]


def test_a_difference_stays_in_the_queue_until_its_own_stock_take_has_an_answer(site):
    site.book("A,R12,50", "B,R12,50", "C,R12,50")
    site.sweep("A", 1, 20)
    site.sweep("A", 2, status="identified")
    site.sweep("B", 1, 20)
    site.sweep("B", 45, 50)
    site.sweep("C", 1, 50, status="review", reasons=(RigReason.MIXED(items=["bars", "insulator"]),))
    assert [(case.entry.location, case.agrees_with_the_book) for case in site.cases()] == [
        ("A", False),
        ("B", False),
        ("C", False),
    ]


def test_a_manual_check_is_counted_when_the_person_counts(site):
    site.take(ends=100, name="Longer")
    site.book("A,R12,50")
    unseen = site.sweep("A", -1, status="manual_check", item=None)
    site.enter("issue", 2, "A", "R12", 10)
    site.settle(unseen, "R12", 40)
    assert [(line.expected, line.finding) for line in site.lines("Longer")] == [(40, "agrees")]


def test_a_wrong_book_can_be_withdrawn(site, cli):
    site.book("A,R12,500")
    site.sweep("A", 1, 50)
    site.book("A,R12,50", at=2)
    wrong = cli("stock", "books", "--ledger", site.ledger.name, "--json").rows[0]["record"]
    assert site.lines()[0].finding == "short"
    assert cli("stock", "withdraw", wrong, "--ledger", site.ledger.name).status == 0
    assert site.lines()[0].finding == "agrees"


def test_a_slip_of_the_finger_makes_no_new_item_or_location(site):
    site.book("A-01,R12,50")
    site.enter("issue", 1, "a-01", "r12", 10)
    with pytest.raises(InputError, match="location A-1 is not known; did you mean A-01"):
        site.enter("count", 2, "A-1", "R12", 40)
    with pytest.raises(InputError, match="item R13 is not known"):
        site.enter("count", 2, "A-01", "R13", 40)
    assert site.stock() == {("A-01", "R12"): 40}


def test_a_second_photo_of_a_location_replaces_or_adds_as_the_person_says(site):
    site.book("A,R12,100")
    first, second = (site.sweep("", at, 50, status="draft", kind="photo") for at in (1, 2))
    site.settle(first, "R12", 50, "A")
    with pytest.raises(InputError, match="replaces that count or adds"):
        site.settle(second, "R12", 50, "A")
    site.settle(second, "R12", 50, "A", earlier_count="add")
    assert site.findings() == [("A", "R12", 100, 100, "agrees", True)]
    site.settle(site.sweep("", 3, 70, status="draft", kind="photo"), "R12", 70, "A", earlier_count="replace")
    assert site.findings() == [("A", "R12", 100, 70, "short", True)]


def test_passages_show_beside_the_differences_that_they_may_explain(site):
    site.book("A,0042,10")
    site.passage(1, "out")
    site.passage(1, "out", status="review")
    site.enter("count", 2, "A", "0042", 8)
    assert [line.note for line in site.lines()] == [
        "1 came out through gateways and have no location",
        "a passage at agv awaits review",
    ]
