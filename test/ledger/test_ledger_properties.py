"""What must hold for any history of a ledger. The examples are seeded."""

import shutil
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.status import Status
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.forwarding import forward
from steel_inventory.services import records, stock_takes
from support.warehouse import CLERK, CONTROLLER, Warehouse, hour, observed, typed

CODES = {"insulator": "0042", "brace_band": "BAND"}
places, items, pieces = st.sampled_from("AB"), st.sampled_from(list(CODES)), st.sampled_from([9, 10, 11])


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """Opens copies of one ledger with a book and a running stock-take."""
    folder = tmp_path_factory.mktemp("histories")
    with closing(Ledger(folder / "start.db")) as ledger:
        site = Warehouse(ledger)
        site.book("A,0042,10", "B,0042,10", "B,BAND,10", "C,BAND,10")
        site.take(starts=2, ends=30, locations=("A", "B"))

    @contextmanager
    def copies(how_many):
        with ExitStack() as opened:
            files = [shutil.copy(folder / "start.db", folder / f"{number}.db") for number in range(how_many)]
            yield [Warehouse(opened.enter_context(closing(Ledger(file))), None) for file in files]

    return copies


@st.composite
def by_a_rig(draw):
    status = draw(st.sampled_from(["counted", "counted", "estimated", "review", "empty", "manual_check"]))
    found = observed(draw(pieces), draw(items), status, (9, 11) if status == "estimated" else None)
    observations = () if status in ("empty", "manual_check") else (found,)
    place, at = draw(places), hour(draw(st.integers(1, 6)))  # few moments, so that some coincide
    look = Inspection(Kind.SWEEP, place, at, "agv", Status(status), observations, location_read=place)
    passage = replace(look, kind=Kind.PASSAGE, location_read="", direction=Direction.OUT)
    return draw(st.sampled_from([look, look, look, replace(look, location_read=""), passage]))


@st.composite
def by_a_person(draw):
    kind = Kind(draw(st.sampled_from(["count", "count", "receipt", "issue", "move"])))
    here, there = draw(st.permutations("AB"))
    said = stated(CODES[draw(items)], draw(pieces) if kind is Kind.COUNT else 1)
    return Inspection(kind, here, hour(draw(st.integers(1, 6)) + 0.5), observations=said, to_location=there)


@settings(max_examples=30)
@given(
    st.lists(by_a_rig(), min_size=2, max_size=7),
    st.lists(by_a_person(), max_size=3, unique_by=lambda each: each.stamp_ns),
    st.data(),
)
def test_any_order_of_arrival_gives_the_same_lines(sites, of_rigs, of_people, data):
    as_made = of_rigs + of_people
    with sites(3) as (rig, one, other):
        with rig.ledger.writing() as connection:
            for record in of_rigs:
                entries.add(connection, record)
        repeated = data.draw(st.lists(st.sampled_from(of_rigs), max_size=2))
        for central, arriving in ((one, as_made), (other, data.draw(st.permutations(as_made + repeated)))):
            for record in arriving:
                if record in of_people:
                    records.enter(central.ledger, CLERK, record, False, None)
                    continue
                with rig.ledger.writing() as connection:
                    entries.queue_for_forwarding(connection, record.id)
                assert forward(rig.ledger, central.ledger) == 1
                if central is other:
                    central.lines()  # as someone who watches the page
        assert list(one.lines()) == list(other.lines())
        assert one.stock() == other.stock()


anywhere, codes = st.sampled_from("AAABBC"), st.sampled_from(list(CODES.values()))
hours, which = st.sampled_from([1, 3, 3, 4, 5, 35]), st.integers(0, 99)
counts = st.tuples(st.just("count"), anywhere, hours, codes, pieces)
moved_to, joining = st.sampled_from(["", "", "A", "B", "C"]), st.sampled_from(["add", "replace"])
corrections = st.tuples(st.just("correct"), which, codes, pieces, moved_to, joining)
steps = st.one_of(
    counts,
    corrections,
    st.tuples(st.just("find_empty"), anywhere, hours),
    st.tuples(st.just("look"), anywhere, hours, st.sampled_from(["sweep", "photo"]), items, pieces),
    st.tuples(st.just("void"), which),
    st.tuples(st.just("start_at"), st.sampled_from([0, 2, 4])),
    st.tuples(st.just("sign")),
)


class Team:
    """Does each step, and notes by itself what people have said."""

    def __init__(self, site):
        self.site, self.records, self.said = site, [], {}

    def count(self, place, at, code, quantity):
        self.records.append(self.site.enter("count", at, place, code, quantity))
        self.said[self.records[-1].id] = (place, code, quantity)

    def find_empty(self, place, at):
        self.count(place, at, None, 0)

    def look(self, place, at, kind, item, quantity):
        status = "counted" if kind == "sweep" else "review"
        self.records.append(self.site.sweep(place, at, quantity, status, item, kind=kind))

    def correct(self, number, code, quantity, place, earlier_count):
        entry = self._now(number)
        self.site.settle(entry, code, quantity, place, earlier_count=earlier_count)
        self.said[entry.id] = (place or entry.location, code, quantity)

    def void(self, number):
        entry = self._now(number)
        self.site.settle(entry, void=True)
        self.said.pop(entry.id, None)

    def start_at(self, at):
        stock_takes.change(self.site.ledger, CONTROLLER, "January", starts=typed(at))

    def sign(self):
        stock_takes.sign(self.site.ledger, CONTROLLER, "January")

    def _now(self, number):
        return self.site.now(self.records[number % len(self.records)])


@settings(max_examples=60)
@example(
    ("count", "A", 3, "0042", 9),
    [("count", "A", 3, "0042", 9), ("sign",), ("correct", 1, "0042", 9, "", "add")],
)
@given(counts, st.lists(steps | corrections, min_size=3, max_size=12))
def test_after_any_corrections_what_a_person_saved_is_in_the_result_or_listed_as_left_out(sites, first, more):
    with sites(1) as (site,):
        team = Team(site)
        for name, *values in [first, *more]:
            with suppress(InputError):  # a refusal saves nothing, and the person is told
                getattr(team, name)(*values)
        lines, left_out = site.lines(), dict(site.left_out())
        for record, (place, code, quantity) in team.said.items():
            if record in left_out:
                continue
            its_lines = [line for line in lines if record in line.records and code in (line.item, None)]
            assert {line.location for line in its_lines} == {place}
            for line in its_lines:
                assert line.quantity == quantity if len(line.records) == 1 else line.quantity >= quantity
