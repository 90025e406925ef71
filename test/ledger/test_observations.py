"""Several things in one place, estimates, and the order of records."""

import itertools
import json

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.schema import book_tables
from steel_inventory.services import reviews
from support.warehouse import CONTROLLER, Warehouse, observed

THIN = observed(92, size_mm=12.1, size_uncertainty_mm=1.3)
THICK = observed(92, size_mm=24.6, size_uncertainty_mm=2.5)


@pytest.fixture
def site(tmp_path):
    warehouse = Warehouse(Ledger(tmp_path / "stock.db"))
    warehouse.take()
    return warehouse


def test_two_sizes_in_one_place_are_two_lines_and_one_size_is_summed(site):
    site.book("A,R12,92", "A,R25,92", "B,R12,184", "C,R12,184")
    assert site.look("A", 1, THIN, THICK).count is None
    site.look("B", 1, THIN, THICK)
    assert site.look("C", 1, THIN, THIN).count == 184
    assert site.findings() == [
        ("A", "R12", 92, 92, "agrees", True),
        ("A", "R25", 92, 92, "agrees", True),
        ("B", "R12", 184, 92, "short", False),
        ("B", "R25", 0, 92, "unexpected", False),
        ("C", "R12", 184, 184, "agrees", True),
    ]


def test_two_sizes_are_not_added_up_under_a_code_without_a_size(tmp_path):
    site = Warehouse(Ledger(tmp_path / "stock.db"), "code,item\nBAR,bars")
    site.take()
    site.book("A,BAR,184")
    site.look("A", 1, THIN, THICK)
    assert site.findings() == [("A", "BAR", 184, None, "not_counted", False)]
    assert not site.cases()[0].agrees_with_the_book


def test_a_mixed_location_is_never_confirmed_in_bulk_and_is_settled_item_by_item(site, cli):
    site.book("A,R12,50")
    mixed = RigReason.MIXED(items=["bars", "insulator"])
    entry = site.look("A", 1, observed(50), observed(None, "insulator"), status="review", reasons=(mixed,))
    assert reviews.confirm_agreeing(site.ledger, CONTROLLER, [entry.id]) == []

    def settle(*options):
        return cli("stock", "settle", entry.id, *options, "--ledger", site.ledger.name)

    assert "the quantity is missing" in settle().err
    assert "once for each item" in settle("--quantity", 50).err
    assert "50 R12 + 6 0042" in settle("--quantity", 50, "--quantity", 6).out
    assert site.findings() == [("A", "R12", 50, 50, "agrees", True), ("A", "0042", 0, 6, "unexpected", True)]


def test_of_counts_with_one_time_the_later_entry_wins(ledger):
    site = Warehouse(ledger)
    site.take()
    for quantity in range(1, 13):
        site.enter("count", 1, "A", "R12", quantity)
        assert site.lines()[0].quantity == quantity


def test_a_count_typed_to_the_minute_corrects_one_of_that_minute(site):
    site.enter("count", 1 + 32.5 / 3600, "A", "R12", 7)
    site.enter("count", 1, "A", "R12", 8)
    assert site.lines()[0].quantity == 8


@pytest.mark.parametrize("typed_sec", [0, 32], ids=["to the minute", "to the second"])
def test_a_books_correction_wins_when_its_time_is_typed(site, typed_sec):
    site.book("A,R12,500", at=1 + 32.5 / 3600)
    site.sweep("A", 2, 50)
    site.book("A,R12,50", at=1 + typed_sec / 3600)
    assert (site.stock(), site.lines()[0].finding) == ({("A", "R12"): 50}, "agrees")
    site.book("A,R12,1", at=0.5)
    assert site.stock() == {("A", "R12"): 50}


def lorry(site, bundles, first_at=1):
    photos = []
    for number, bars in enumerate(bundles):
        draft = site.sweep("", first_at + number / 100, bars, status="draft", kind="photo")
        photos.append(site.settle(draft, "R12", bars, "Lorry", earlier_count="add"))
    return photos


def test_each_photo_of_a_lorry_can_be_corrected_or_voided_and_the_sum_follows(site):
    site.enter("count", -20, "Lorry", "R12", 5)
    photos = lorry(site, [92, 95, 90, 99, 101, 110, 105, 45])

    def totals():
        return {line.item: line.quantity for line in site.lines()}

    assert totals() == {"R12": 737}
    site.settle(photos[7], "R12", 46)
    assert totals() == {"R12": 738}
    site.settle(photos[0], void=True)
    assert totals() == {"R12": 646}
    site.settle(photos[3], "R25", 99)
    assert totals() == {"R12": 547, "R25": 99}
    with pytest.raises(InputError, match="has counted 99 R25"):
        site.settle(photos[1], "R25", 95)
    site.settle(photos[1], "R25", 95, earlier_count="add")
    assert totals() == {"R12": 452, "R25": 194}
    site.settle(site.now(photos[0]), "R12", 92)
    assert totals() == {"R12": 544, "R25": 194}


@pytest.mark.parametrize("first_at", [-0.015, 39.985], ids=["at the start", "at the end"])
def test_a_count_of_several_bundles_is_not_cut_by_the_period(site, first_at):
    lorry(site, [10, 20, 30, 40], first_at)
    assert site.lines()[0].quantity == 100


def test_a_passage_is_counted_once_when_a_partial_book_includes_it(site):
    site.book("A,0042,10", "B,0042,5", "C,BAND,100")
    for at in (1, 2, 3):
        site.passage(at)
    site.passage(3, "out", item="brace_band")
    site.book("A,0042,12", at=4, is_partial=True)
    assert site.stock() == {
        ("A", "0042"): 12,
        ("B", "0042"): 5,
        ("C", "BAND"): 100,
        (None, "0042"): 1,
        (None, "BAND"): -50,
    }
    site.book("C,BAND,50", "D,0042,1", at=5, is_partial=True)
    site.passage(6)
    assert {key: pieces for key, pieces in site.stock().items() if key[0] is None} == {(None, "0042"): 1}


@pytest.mark.parametrize(
    ("book", "tolerance", "expected"),
    [
        (100, 5, ("agrees", True, 0)),
        (100, 4, ("not_counted", False, None)),
        (100, 0, ("not_counted", False, None)),
        (110, 50, ("short", False, None)),
        (90, 50, ("over", False, None)),
    ],
)
def test_an_estimate_closes_a_line_only_within_the_tolerance_and_posts_no_difference(
    site, book, tolerance, expected
):
    articles = [{"code": "0042", "item": "insulator", "tolerance_percent": tolerance}]
    with site.ledger.writing() as connection:
        connection.execute(
            book_tables.catalogues.insert().values(imported_ns=2**62, author="a", articles=articles)
        )
    site.book(f"A,0042,{book}")
    for at in (1, 2):
        site.sweep("A", at, 101, status="estimated", item="insulator", between=(97, 105))
    (line,) = site.lines()
    assert (line.finding, line.final, line.difference) == expected
    assert (line.quantity, line.low, line.high, len(site.cases())) == (101, 97, 105, not line.final)


@pytest.mark.parametrize("found", [{"quantity": 50}, {"quantity": 47}, {"status": "empty"}])
def test_a_rig_never_overrules_a_person_however_often_it_looks(site, found):
    site.book("A,R12,50")
    site.enter("count", 1, "A", "R12", 48)
    site.enter("issue", 2, "A", "R12", 10)
    site.sweep("A", 3, 38)
    assert (site.findings(), site.cases()) == ([("A", "R12", 50, 48, "short", True)], [])
    for at in (4, 5):
        later = site.sweep("A", at, **found)
    assert site.findings() == [("A", "R12", 50, 48, "short", False)]
    assert [(case.entry.id, case.reasons[-1].cause) for case in site.cases()] == [
        (later.id, LineReason.RIG_DISAGREES)
    ]


def test_a_failed_look_does_not_hide_an_earlier_doubt(site):
    site.book("A,R12,50")
    site.sweep("A", 1, 50)
    site.sweep("A", 2, 20, status="review")
    site.sweep("A", 3, status="manual_check", item=None)
    assert not site.lines()[0].final


def test_any_order_of_arrival_gives_the_same_lines(tmp_path):
    looks = [(1, 48, "counted"), (2, 20, "review"), (3, 48, "counted"), (4, None, "identified")]
    site = Warehouse(Ledger(tmp_path / "stock.db"))
    site.take()
    orders = list(itertools.permutations(looks))
    site.book(*(f"P{number},R12,50" for number in range(len(orders))))
    for number, order in enumerate(orders):
        for at, quantity, status in order:
            site.sweep(f"P{number}", at, quantity, status)
    assert {finding[1:] for finding in site.findings()} == {("R12", 50, 48, "short", True)}


def test_a_damaged_ledger_is_named_with_the_way_to_restore_it(site, cli):
    site.book(*(f"P{number},R12,50" for number in range(2000)))
    site.ledger.close()
    content = site.ledger.file.read_bytes()
    for damaged in (
        content[: len(content) // 2],
        content[:8192] + b"\xa5" * (len(content) - 8192),
        b"x" * 5000,
    ):
        site.ledger.file.write_bytes(damaged)
        result = cli("stock", "list", "--ledger", site.ledger.name)
        assert (result.status, "is damaged" in result.err, "ledger restore BACKUP" in result.err) == (
            1,
            True,
            True,
        )


def test_the_command_line_gives_codes_beside_the_sentences(site, cli):
    site.book("A,R12,50")
    site.sweep("A", 1, 48)
    for command in (["reviews"], ["differences", "--take", "January"]):
        (row,) = cli("stock", *command, "--ledger", site.ledger.name, "--json").rows
        assert (row["reason_codes"], row["item"], row["quantity"]) == (["needs_second_look"], "R12", 48)
        assert json.dumps(row["reasons"]).count("recount") == 1
