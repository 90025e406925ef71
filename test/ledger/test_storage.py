import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.ledger.pruning import prune
from steel_inventory.ledger.storage import entries, pictures, schema
from steel_inventory.ledger.storage.backup import back_up, restore
from steel_inventory.ledger.storage.database import Ledger, LedgerError, set_setting
from steel_inventory.ledger.storage.forwarding import forward
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.services import stock_takes
from steel_inventory.services.ledger_store import LedgerStore
from support.warehouse import CONTROLLER, Warehouse

RIG = """
import resource, sys
from dataclasses import replace
from pathlib import Path
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.view import View
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.quality.gate import GateLimits, judge
import numpy as np

store = LedgerStore(Path(sys.argv[1]), "agv")
store.close_interrupted()
color = np.random.default_rng(0).integers(0, 255, (200, 300, 3), np.uint8)
view = View.of("front", Frame(color), judge(color, GateLimits()))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
while True:
    store.begin(subject := Inspection(Kind.SWEEP, "A"))
    store.finish(replace(subject, views=(view,) * 3))
    print(subject.id, flush=True)
"""


def everything(ledger):
    with ledger.reading() as connection:
        return {
            name: sorted(map(repr, connection.execute(select(table))))
            for name, table in schema.metadata.tables.items()
            if table is not record_tables.touched_locations
        }


def pictured(ledger):
    with ledger.reading() as connection:
        return {entry.id: len(pictures.names(connection, entry.id)) for entry in entries.find(connection)}


def record(store, location="A"):
    store.finish(unseen := Inspection(Kind.SWEEP, location, time.time_ns()))
    with store.ledger.writing() as connection:
        pictures.add(connection, unseen, {"front.jpg": b"x" * 100})
    return unseen.id


def test_the_migrations_build_the_schema_and_records_cannot_be_changed(ledger):
    Warehouse(ledger).sweep("A", 1, 5)
    with ledger.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    for change in ("DELETE FROM records", "UPDATE records SET content = '{}'"):
        with pytest.raises(LedgerError, match="append-only"), ledger.writing() as connection:
            connection.execute(text(change))


def test_a_newer_ledger_and_other_files_are_refused(ledger, tmp_path):
    with ledger.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(InputError, match="needs a newer"):
        Ledger(ledger.name)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE wages (name)")
    with pytest.raises(InputError, match="not a ledger"):
        Ledger(tmp_path / "other.db")
    (tmp_path / "book.csv").write_text("location,item,quantity\n" * 50)
    with pytest.raises(LedgerError, match="not a database"):
        Ledger(tmp_path / "book.csv")


def test_kill_9_loses_nothing_that_was_reported_done(tmp_path):
    done, rng = [], random.Random(0)
    for _ in range(3):
        with subprocess.Popen(
            [sys.executable, "-c", RIG, tmp_path / "rig.db", "-1"], stdout=subprocess.PIPE, text=True
        ) as rig:
            done.append(rig.stdout.readline().strip())
            time.sleep(rng.uniform(0, 0.1))
            rig.send_signal(signal.SIGKILL)
            done += rig.stdout.read().split()
    stored = pictured(Ledger(tmp_path / "rig.db"))
    assert [stored[record_id] for record_id in done] == [3] * len(done)
    assert set(stored.values()) <= {0, 3}


def test_a_full_disk_is_an_error_and_stores_no_half(tmp_path):
    rig = subprocess.run(
        [sys.executable, "-c", RIG, tmp_path / "rig.db", "1500000"], capture_output=True, text=True
    )
    assert "LedgerError: ledger" in rig.stderr
    assert pictured(Ledger(tmp_path / "rig.db")) == dict.fromkeys(rig.stdout.split(), 3) != {}


def test_two_rigs_forward_in_any_order_without_duplicates(ledger, tmp_path):
    stores = [LedgerStore(tmp_path / f"{name}.db", name, central=ledger.name) for name in ("agv", "gate")]
    ids = [record(store) for store in stores * 2]
    assert (forward(stores[1].ledger, ledger), forward(stores[0].ledger, ledger)) == (2, 2)
    with stores[0].ledger.writing() as connection:  # as if the answer had been lost
        connection.execute(record_tables.outbox.insert().values(record_id=ids[0]))
    assert (forward(stores[0].ledger, ledger), forward(stores[0].ledger, ledger)) == (1, 0)
    assert list(pictured(ledger).items()) == [(record_id, 1) for record_id in ids]
    with pytest.raises(InputError, match="only feeds the central ledger"):
        Warehouse(stores[0].ledger)


def test_practice_never_reaches_the_real_stock(ledger, tmp_path):
    record(store := LedgerStore(tmp_path / "practice.db", "sim", practice=True))
    with pytest.raises(InputError, match="only one is for practice"):
        forward(store.ledger, ledger)


def test_a_rig_keeps_its_pictures_until_the_central_ledger_is_back(postgresql, tmp_path):
    central = postgresql.empty_database()
    store, stopping = LedgerStore(tmp_path / "rig.db", "agv", central=central), threading.Event()
    with store.ledger.writing() as connection:
        set_setting(connection, "evidence_limit_bytes", 1)
    record_id, housekeeping = record(store), Housekeeping(store.ledger, central)
    postgresql.stop()
    try:
        housekeeping.once(stopping)
    finally:
        postgresql.start()
    assert (housekeeping.waiting, "refused" in housekeeping.problem, pictured(store.ledger)) == (
        1,
        True,
        {record_id: 1},
    )
    housekeeping.once(stopping)
    assert (housekeeping.waiting, prune(store.ledger), pictured(store.ledger)) == (0, 0, {record_id: 0})
    assert pictured(Ledger(central)) == {record_id: 1}


def test_the_oldest_settled_pictures_go_first(ledger):
    site, picture = Warehouse(ledger), {"front.jpg": b"x" * 100}
    site.book("A,R12,5", "B,R12,5", "C,R12,5", "D,R12,5")
    site.take(ends=1.5)
    site.sweep("A", 1, 5, pictures=picture)
    stock_takes.sign(ledger, CONTROLLER, "January")
    site.sweep("B", 2, 5, status="review", pictures=picture)
    site.sweep("C", 3, 4, pictures=picture)
    for at in (4, 5, 6):
        site.sweep("D", at, 5, pictures=picture)
    for limit, excess, kept in ((450, 0, [1, 1, 1, 0, 0, 1]), (50, 250, [1, 1, 1, 0, 0, 0])):
        with ledger.writing() as connection:
            set_setting(connection, "evidence_limit_bytes", limit)
        assert (prune(ledger), list(pictured(ledger).values())) == (excess, kept)


def test_a_backup_restores_records_and_pictures_into_either_database(ledger, tmp_path):
    site = Warehouse(Ledger(tmp_path / "old.db"))
    site.book("A,R12,5")
    site.take()
    site.settle(site.sweep("A", 1, 4, pictures={"front.jpg": b"\0\xff"}), "R12", 5)
    stock_takes.sign(site.ledger, CONTROLLER, "January")
    assert back_up(site.ledger, tmp_path / "first") == restore(tmp_path / "first", ledger) == 1
    back_up(ledger, tmp_path / "second")
    assert everything(Ledger(tmp_path / "second")) == everything(site.ledger)
    with pytest.raises(InputError, match="not empty"):
        restore(tmp_path / "first", ledger)
    with pytest.raises(InputError, match="replaces nothing"):
        back_up(ledger, tmp_path / "first")


def test_a_rig_sends_again_what_a_restored_central_ledger_lacks(ledger, tmp_path, cli):
    rig, lost = Warehouse(Ledger(tmp_path / "rig.db")), Ledger(tmp_path / "lost.db")

    def sweep_and_forward(location):
        sweep = rig.sweep(location, 1, 5)
        with rig.ledger.writing() as connection:
            entries.queue_for_forwarding(connection, sweep.id)
        forward(rig.ledger, lost)

    sweep_and_forward("A")
    back_up(lost, tmp_path / "monday.db")
    sweep_and_forward("B")
    restore(tmp_path / "monday.db", ledger)
    command = "ledger", "forward", "--ledger", rig.ledger.name, "--to", ledger.name
    sent = [cli(*command, *more).err.split()[0] for more in ([], ["--again"], ["--again"])]
    with ledger.reading() as connection:
        assert (sent, [each.location for each in entries.find(connection)]) == (["0", "1", "0"], ["A", "B"])


def test_a_ledger_that_gets_a_central_one_later_forwards_peoples_work_too(ledger, tmp_path):
    store = LedgerStore(tmp_path / "rig.db", "agv")
    site, record_id = Warehouse(store.ledger), record(store)
    with store.ledger.reading() as connection:
        unseen = entries.one(connection, record_id)
    site.settle(unseen, "R12", 25)
    site.enter("receipt", 1, "B", "R12", 5)
    assert forward(store.ledger, ledger) == 2
    assert (Warehouse(ledger).now(unseen).count, Warehouse(ledger).stock()) == (25, {("B", "R12"): 5})
