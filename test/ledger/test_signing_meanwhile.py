"""A signature freezes one moment. Others go on writing while it is being made, and nothing is lost."""

import csv
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.reconciliation import signatures_under_way, signing, workbooks
from steel_inventory.ledger.reconciliation.exports import Export
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.forwarding import forward
from steel_inventory.services import postings, repeated_writes, stock_takes
from support.warehouse import CONTROLLER, Warehouse, hour, typed


@pytest.fixture
def site(ledger):
    site = Warehouse(ledger)
    site.book("A,R12,5", "B,R12,5")
    site.take()
    site.enter("count", 1, "A", "R12", 4)
    return site


@pytest.fixture
def sign(site, monkeypatch):
    """Signs what was just read. `meanwhile` happens once the signer has begun, and would wait for a lock."""

    def signing_with(meanwhile):
        read, result, pending = stock_takes.report(site.ledger, "January"), signing.Result, [meanwhile]

        def interrupted(*arguments):
            while pending:
                pending.pop()()
            return result(*arguments)

        monkeypatch.setattr(signing, "Result", interrupted)
        assert stock_takes.sign(site.ledger, CONTROLLER, "January", read.fingerprint) == read.lines
        assert site.lines() == read.lines
        return stock_takes.report(site.ledger, "January")

    return signing_with


def test_what_is_written_meanwhile_is_reported_beside_the_signature(site, sign):
    def meanwhile():
        site.enter("count", 2, "B", "R12", 3)
        site.sweep("A", 3, 9)
        site.book("A,R12,50", at=0.5)

    report = sign(meanwhile)
    assert (report.late, [each.reason.cause.code for each in report.left_out]) == (2, ["after_signing"])
    assert [each.amount for each in postings.postings(site.ledger, "January").postings] == [-1]


def test_whoever_saves_meanwhile_is_told_at_once(site, sign):
    earlier, told = site.enter("count", 1.5, "A", "R12", 3), []

    def meanwhile():
        saved = site.enter("count", 2, "B", "R12", 3), site.enter("issue", 0.5, "A", "R12", 1), earlier
        told.extend(map(site.remarks, saved))

    sign(meanwhile)
    assert told == [
        ["January is being signed; this count came too late for that signature"],
        ["January is being signed; this issue came too late for that signature"],
        [],
    ]


def test_nobody_is_told_of_a_signature_that_was_refused_or_whose_process_died(site, sign, monkeypatch):
    with pytest.raises(InputError, match="check it again"):
        stock_takes.sign(site.ledger, CONTROLLER, "January", "what was read long ago")
    assert site.remarks(site.enter("count", 2, "B", "R12", 3)) == []
    with site.ledger.writing() as connection:
        signatures_under_way.begin(connection, "January", hour(3))
    assert site.remarks(site.enter("count", 3, "B", "R12", 3)) == []


def test_a_sweep_is_reported_though_its_rigs_clock_is_behind(site, sign, tmp_path, monkeypatch):
    rig = Warehouse(Ledger(tmp_path / "rig.db"))
    sweep = rig.sweep("B", 2, 5)
    with rig.ledger.writing() as connection:
        entries.queue_for_forwarding(connection, sweep.id)

    def meanwhile():
        with monkeypatch.context() as patch:
            patch.setattr(time, "time_ns", lambda: hour(3))
            forward(rig.ledger, site.ledger)

    assert sign(meanwhile).late == 1


def test_a_count_never_seems_to_be_from_before_the_signature_if_the_clock_goes_back(site, sign, monkeypatch):
    def count_by_a_slow_clock():
        with monkeypatch.context() as patch:
            patch.setattr(time, "time_ns", lambda: hour(3))
            return site.enter("count", 2, "B", "R12", 3)

    with pytest.raises(InputError, match="check it again"):
        sign(count_by_a_slow_clock)
    sign(lambda: None)
    assert (count_by_a_slow_clock().id, "after_signing") in site.left_out()


@pytest.mark.parametrize(
    ("act", "arguments", "message", "signed_by"),
    [
        (stock_takes.change, [typed(2)], "check it again", None),
        (stock_takes.cancel, [], "check it again", None),
        (stock_takes.sign, [], "controller signed January", "controller"),
    ],
)
def test_it_is_refused_if_the_stock_take_itself_changes_meanwhile(
    site, sign, act, arguments, message, signed_by
):
    with pytest.raises(InputError, match=message):
        sign(lambda: act(site.ledger, CONTROLLER, "January", *arguments))
    assert stock_takes.find(site.ledger, "January").signed_by == signed_by


def test_the_workbook_has_the_cells_of_the_csv_file_with_all_text_as_text(monkeypatch):
    monkeypatch.setattr(workbooks, "_ROWS_AT_ONCE", 2)
    names = ["0042", "<b>&amp;\"'", " Pátio 倉庫 ", "1e5", "]]>"]
    lines = [Line(name, name, -3, 0, Finding.OVER, final=name != "1e5") for name in names]
    files = Export(lines, SiteClock())
    workbook = load_workbook(io.BytesIO(files.as_xlsx(["=About"])))
    shown = [["" if cell is None else str(cell) for cell in row] for row in workbook["Stock-take"].values]
    assert shown == list(csv.reader(io.StringIO(files.as_csv().decode("utf-8-sig"))))
    location, _, expected, *_ = workbook["Unresolved"][2]
    assert (location.value, location.number_format, expected.value) == ("1e5", "@", -3)
    assert list(workbook["About"].values) == [("=About",), ("1 of 5 lines are unresolved",)]


def test_text_that_looks_like_an_escape_or_cannot_be_in_xml_does_not_spoil_the_workbook():
    lines = [
        Line(name, None, 0, 0, Finding.AGREES) for name in ("_x000D_x0041_", "a\x01\ud800b", "c" * 40_000)
    ]
    sheet = load_workbook(io.BytesIO(Export(lines, SiteClock()).as_xlsx([])))["Stock-take"]
    assert [unescape(cell.value) for cell in sheet["A"][1:]] == ["_x000D_x0041_", "ab", "c" * 32_767]


@pytest.mark.parametrize("ledger", ["sqlite"], indirect=True)
def test_a_write_with_another_key_does_not_wait_for_a_keyed_signature(ledger):
    def write(key, meanwhile):
        return repeated_writes.once(ledger, CONTROLLER, key, "", lambda: (meanwhile(), 200))[0]

    with ThreadPoolExecutor() as others:
        assert write("signing", lambda: others.submit(write, "count", lambda: "saved").result(20)) == "saved"
