"""What a process remembers never gives another answer than working everything out afresh."""

import random
import time
from contextlib import closing, suppress

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.locations import Location
from steel_inventory.domain.status import Status
from steel_inventory.ledger import locations
from steel_inventory.ledger.reconciliation import results, reviews, stock_takes
from steel_inventory.ledger.reconciliation.queue import tasks_of
from steel_inventory.ledger.reconciliation.stock import holdings
from steel_inventory.ledger.serial_labels import SerialLabels
from steel_inventory.ledger.storage import entries, memory
from steel_inventory.ledger.storage.backup import back_up
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.memory import Memory
from steel_inventory.ledger.work.cycle_choice import picks
from steel_inventory.services import books
from steel_inventory.services import stock_takes as stock_take_service
from support.warehouse import CATALOGUE, CLERK, CONTROLLER, Warehouse, hour, observed, typed

PLACES, CODES = ["A1", "A2", "A10", "B1", "B2", "C1"], ["R12", "R25", "0042"]


class RandomSite:
    """Anything may happen at any moment around now, and the clock goes forward and back."""

    def __init__(self, ledger, seed, monkeypatch):
        self.site, self.random, self.records, self.hours = Warehouse(ledger), random.Random(seed), [], 20
        ticks = iter(range(10**9))
        monkeypatch.setattr(time, "time_ns", lambda: hour(self.hours) + 1000 * next(ticks))
        self.site.book("A1,R12,5", "A2,R12,5", "A10,0042,6")
        self.site.take(ends=30)
        self.site.take(starts=10, ends=60, locations=["A1", "A2"], name="Hall")
        with ledger.writing() as connection:
            SerialLabels(["BN-*"]).save(connection)

    def step(self):
        often = [self.sweep, self.sweep, self.sweep, self.enter, self.settle, self.let_time_pass]
        seldom = [self.book, self.catalogue, self.list_locations, self.change_the_period, self.withdraw]
        with suppress(InputError):
            self.random.choice(5 * often + seldom + [self.passage])()

    def moment(self):
        return self.hours + self.random.uniform(-25, 6)

    def sweep(self):
        pick = self.random.choice
        status = pick(["counted", "counted", "counted", "review", "empty", "estimated", "manual_check"])
        load = {"size_mm": pick([12, 25]), "labels": pick([(), ("BN-1",), ("BN-2",)])}
        load |= pick([{}, {}, {"location_read": ""}])
        self.records.append(self.site.sweep(pick(PLACES), self.moment(), pick([4, 5]), status, **load))

    def passage(self):
        self.records.append(self.site.passage(self.moment(), self.random.choice(["in", "out"])))

    def enter(self):
        kind, places = (
            self.random.choice(["count", "receipt", "issue", "move"]),
            self.random.sample(PLACES, 2),
        )
        code = self.random.choice(CODES)
        self.records.append(self.site.enter(kind, self.moment(), places[0], code, 1, places[1], is_new=True))

    def settle(self):
        if self.records:
            pick, record = self.random.choice, self.site.now(self.random.choice(self.records))
            more = {"void": pick([False, False, True]), "to_location": pick(["", *PLACES]), "is_new": True}
            self.site.settle(record, pick(CODES), pick([1, 5]), pick(["", *PLACES]), **more)

    def let_time_pass(self):
        self.hours += self.random.uniform(-4, 7)

    def book(self):
        lines = [f"{place},{self.random.choice(CODES)},5" for place in self.random.sample(PLACES, 2)]
        self.site.book(*lines, at=self.moment(), is_partial=self.random.random() < 0.5, adds_locations=True)

    def withdraw(self):
        books.withdraw(
            self.site.ledger, CLERK, self.random.choice(books.every_book(self.site.ledger)).book.id
        )

    def catalogue(self):
        changed = CATALOGUE.replace("round,12", self.random.choice(["round,12", "round,25"]))
        books.import_catalogue(self.site.ledger, CLERK, changed.encode())

    def list_locations(self):
        with self.site.ledger.writing() as connection:
            locations.replace_list(connection, list(map(Location, self.random.sample([*PLACES, "D"], 5))))

    def change_the_period(self):
        name, starts = self.random.choice(["January", "Hall"]), self.random.uniform(0, 20)
        scope = self.random.choice([None, None, [], ["A1", "A10"]])
        stock_take_service.change(
            self.site.ledger, CONTROLLER, name, typed(starts), typed(starts + 25), scope
        )


def answers(connection, now_ns):
    last_day = stock_takes.StockTake("", now_ns - (hour(24) - hour(0)), now_ns)
    every = [*stock_takes.every_stock_take(connection), last_day]
    return {
        "lines": [results.lines_of(connection, each) for each in every],
        "queue": tasks_of(connection, every[1]),
        "cases": reviews.open_cases(connection),
        "listed": locations.listed(connection),
        "cycle count": picks(connection, 9, now_ns),
        "stock": holdings(connection, now_ns),
    }


def test_any_events_give_the_answers_of_a_fresh_process(ledger, monkeypatch):
    events = RandomSite(ledger, int(ledger.file is None), monkeypatch)
    for _ in range(40):
        events.step()
        events.step()
        with ledger.reading() as connection:
            now_ns, january = hour(events.hours), stock_takes.find(connection, "January")
            remembered = answers(connection, now_ns)
            connection.execution_options(memory=Memory())
            assert remembered == answers(connection, now_ns)
            place = events.random.choice(PLACES)
            there = [line for line in results.lines_of(connection, january) if line.location == place]
            assert not there or there == results.lines_of(connection, january, [place])


@pytest.fixture
def site(ledger):
    site = Warehouse(ledger)
    site.book("A,R12,5", "B,R12,5", "C,R12,5")
    site.take()
    return site


def counted(connection):
    lines = results.lines_of(connection, stock_takes.find(connection, "January"))
    return {line.location for line in lines if line.quantity}


def counted_now(ledger):
    with ledger.reading() as connection:
        return counted(connection)


def add_a_sweep(connection, location):
    sweep = Inspection(Kind.SWEEP, location, hour(1), "agv", Status.COUNTED, (observed(5),))
    entries.add(connection, sweep)


def test_only_what_has_changed_is_compared_again(site, monkeypatch):
    compared, compare = [], results.compare
    monkeypatch.setattr(results, "compare", lambda *all: compared.append(all[0]) or compare(*all))
    site.lines()
    site.sweep("B", 1, 5)
    site.lines()
    site.lines()
    assert compared == ["A", "B", "C", "B"]


def test_a_slow_reader_keeps_its_own_snapshot(site):
    site.lines()
    with site.ledger.reading() as slow:
        stock_takes.find(slow, "January")
        site.sweep("A", 1, 5)
        assert (counted_now(site.ledger), counted(slow), counted_now(site.ledger)) == ({"A"}, set(), {"A"})


def test_a_writer_sees_its_own_work_and_leaves_nothing_if_it_rolls_back(site):
    site.lines()
    with pytest.raises(KeyError), site.ledger.writing() as connection:
        add_a_sweep(connection, "A")
        assert counted(connection) == {"A"}
        raise KeyError
    site.sweep("B", 1, 5)
    assert counted_now(site.ledger) == {"B"}


@pytest.mark.parametrize("ledger", ["postgresql"], indirect=True)
def test_a_rig_that_began_first_and_finishes_last_is_not_missed(site):
    with site.ledger.writing(alone=False) as slow_rig:
        add_a_sweep(slow_rig, "A")
        site.sweep("B", 1, 5)
        assert counted_now(site.ledger) == {"B"}
    assert counted_now(site.ledger) == {"A", "B"}


@pytest.mark.parametrize("ledger", ["sqlite"], indirect=True)
def test_a_ledger_that_was_restored_in_anothers_place_is_read_afresh(site, tmp_path):
    back_up(site.ledger, tmp_path / "backup")
    site.sweep("A", 1, 5)
    assert counted_now(site.ledger) == {"A"}
    with closing(Ledger(tmp_path / "backup")) as restored:
        Warehouse(restored, catalogue=None).sweep("B", 1, 5)
    site.ledger.close()
    (tmp_path / "backup").replace(site.ledger.file)
    assert counted_now(site.ledger) == {"B"}


def test_a_record_that_is_put_elsewhere_leaves_its_first_location(site):
    sweep = site.sweep("A", 1, 5)
    assert counted_now(site.ledger) == {"A"}
    site.settle(sweep, "R12", 5, "B")
    assert counted_now(site.ledger) == {"B"}


def test_a_new_catalogue_changes_lines_and_cases_whose_records_have_not_changed(site):
    site.sweep("A", 1, 5, size_mm=12)
    assert (site.lines()[0].final, site.cases()) == (True, [])
    books.import_catalogue(site.ledger, CLERK, CATALOGUE.replace("round,12", "round,16").encode())
    assert (site.lines()[0].final, len(site.cases())) == (False, 1)


def test_a_book_and_a_movement_take_effect_when_their_moments_come(site, monkeypatch):
    site.enter("receipt", 10, "A", "R12", 1)
    site.book("A,R12,9", at=20)
    for hours, expected in ((5, 5), (15, 6), (25, 9), (15, 6)):
        monkeypatch.setattr(time, "time_ns", lambda hours=hours: hour(hours))
        assert site.lines()[0].expected == site.stock(hours)["A", "R12"] == expected


@pytest.mark.parametrize("ledger", ["sqlite"], indirect=True)
def test_memory_is_bounded_and_small_answers_do_not_push_out_a_large_one(ledger):
    worked_out = []

    def ask(connection, key, size):
        memory.constant(connection, "topic", key, lambda: worked_out.append(key) or [0] * size)

    with ledger.reading() as connection:
        for key, size in [("site", 5000), *((n, 1) for n in range(20)), ("site", 5000)]:
            ask(connection, key, size)
        assert worked_out.count("site") == 1
        for key in (*"abcde", "site"):
            ask(connection, key, 5000)
        assert worked_out.count("site") == 2
