"""A ledger that release 0.1 wrote, opened by today's code."""

import hashlib
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from steel_inventory.domain.format_1 import upgraded_inspection
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.accounts import users
from steel_inventory.ledger.reconciliation import exports
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.ledger.storage.forwarding import forward
from steel_inventory.services import evidence, records, reviews, stock, stock_takes
from steel_inventory.services.confirmed_photos import coco_files
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.services.marker_editor import marker_editor
from support.warehouse import Warehouse

WRITER = Path(__file__).parents[1] / "support/write_format_1.py"
KILLED_MIDWAY = """
import os, signal, sys
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.migrations.to_format_2 import stock_takes
stock_takes.upgrade = lambda: os.kill(os.getpid(), signal.SIGKILL)
Ledger(sys.argv[1])
"""


@pytest.fixture(scope="module")
def written(release, tmp_path_factory):
    file = tmp_path_factory.mktemp("format_1") / "ledger.db"
    answers = json.loads(release.run(WRITER, file))
    return file, answers


@pytest.fixture
def old(written, tmp_path):
    file, answers = written
    return shutil.copytree(file.parent, tmp_path / "copy") / file.name, answers


def digest(content):
    return hashlib.sha256(content).hexdigest()


def under_the_rule_on_labels(old_line):
    """No rig of that release read a label, so a recount no longer settles its difference."""
    if old_line["note"] != LineReason.NEEDS_SECOND_LOOK.value:
        return old_line
    return old_line | {"note": LabelReason.NO_LABEL_READ.value}


def assert_whole(ledger, before):
    for name, old_lines in before["lines"].items():
        old_lines = old_lines if name == "Signed" else list(map(under_the_rule_on_labels, old_lines))
        new_lines = [exports.as_row(line, SiteClock()) for line in stock_takes.report(ledger, name).lines]
        assert [{key: line[key] for key in old_lines[0]} for line in new_lines] == old_lines
    for ending, expected in before["exports"].items():
        assert digest(stock_takes.export(ledger, "Signed", ending)[1]) == expected
    holdings = stock.stock_at(ledger, before["at_ns"]).holdings
    assert [[row.location, row.item, row.quantity] for row in holdings] == before["stock"]
    assert sorted(case.entry.id for case in reviews.open_cases(ledger)) == before["cases"]
    assert len(before["pictures"]) > 10
    assert {
        path: digest(evidence.picture(ledger, *path.split("/"))) for path in before["pictures"]
    } == before["pictures"]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_every_answer_survives_a_migration_that_was_once_killed(database, request, release, old):
    place, before = old
    if database == "postgresql":
        place = request.getfixturevalue("postgresql").empty_database()
        before = json.loads(release.run(WRITER, place))
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, str(place)]).returncode == -signal.SIGKILL
    listed = release.run("-m", "steel_inventory.cli.main", "stock", "list", "--json", "--ledger", place)
    assert len(listed.splitlines()) == len(before["stock"])

    ledger = Ledger(place)
    assert_whole(ledger, before)
    with ledger.reading() as connection:
        assert users.by_password(connection, "controller", "long enough")
    with pytest.raises(LedgerError, match="append-only"), ledger.writing() as connection:
        connection.exec_driver_sql("DELETE FROM corrections")


def test_views_corrections_and_markers_survive(old):
    ledger, before = Ledger(old[0]), old[1]
    now = to_json(records.open_record(ledger, before["sweep"]["id"]).as_recorded)
    for answer in ("gate", "classification", "bars"):
        then = before["sweep"]["views"][0][answer]
        assert all(now["views"][0][answer][key] == then[key] for key in then.keys() - {"bundles", "bars"})
    assert [bar["x"] for bar in now["views"][0]["bars"]["bars"]] == [10, 16, 22, 28, 34]
    revisions = records.open_record(ledger, before["records"]["doubtful"]).revisions
    assert [(each.inspection.count, each.inspection.note) for each in revisions] == [
        (10, "first try"),
        (9, ""),
    ]
    assert len(marker_editor(records.open_record(ledger, before["records"]["photos"][1])).markers) == 25
    assert len(json.loads(dict(coco_files(ledger))["annotations.json"])["annotations"]) == 60
    assert not records.open_record(ledger, before["records"]["mixed"]).case.agrees_with_the_book


def test_running_totals_become_bundles_that_can_each_be_corrected(old):
    site, photos = Warehouse(Ledger(old[0]), catalogue=None), old[1]["records"]["photos"]
    first, second, third = (records.open_record(site.ledger, each).entry for each in photos)
    assert (first.count, second.count, third.count) == (20, 25, 15)
    site.settle(first, "R12", 21)
    assert [line.quantity for line in site.lines("Open") if line.location == "Lorry"] == [61]


def test_the_outbox_and_a_begun_sweep_go_on(old, tmp_path):
    (file, before), central = old, Ledger(tmp_path / "central.db")
    store = LedgerStore(file, "agv")
    assert [(each.location, each.status) for each in store.close_interrupted()] == [("G", "manual_check")]
    assert forward(store.ledger, central) == before["waiting"] + 1
    assert records.open_record(central, before["records"]["doubtful"]).entry.count == 9


def test_a_record_in_an_old_bag_opens(written):
    row = written[1]["sweep"]
    record = from_json(Inspection, upgraded_inspection(row))
    assert (record.id, record.status, record.count, record.views[0].area.region) == (
        row["id"],
        "counted",
        5,
        None,
    )


def test_restoring_a_backup_of_that_release_leaves_it_as_it_is(old, release, tmp_path, cli):
    file, backup = old[0], tmp_path / "backup"
    release.run("-m", "steel_inventory.cli.main", "ledger", "backup", backup, "--ledger", file)
    before = backup.read_bytes()
    assert cli("ledger", "restore", backup, "--ledger", tmp_path / "new.db").status == 0
    assert backup.read_bytes() == before
    restored, upgraded = (
        cli("stock", "list", "--json", "--ledger", each) for each in (tmp_path / "new.db", file)
    )
    assert restored.rows == upgraded.rows != []
