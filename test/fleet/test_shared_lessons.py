"""What one rig is taught reaches the others, through a real central ledger."""

import copy
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.fleet import lessons
from steel_inventory.ledger.storage import backup
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.site import PICTURE, Reference, Site, Summary
from steel_inventory.perception.items.teaching import teach_sweep
from steel_inventory.services import upkeep
from steel_inventory.services.fleet.learning import RigLearning
from steel_inventory.services.fleet.lessons import Exchanged, LessonExchange
from steel_inventory.services.ledger_store import LedgerStore
from support.reporting import report
from support.warehouse import Warehouse

pytest.importorskip("mujoco", reason="generated loads need the simulation extra")
from support.confirmed import store_sweep
from support.stock_items import swept


class Peer:
    def __init__(self, folder, practice=False, **more):
        self.site = Site(folder)
        self.once = LessonExchange(self.site, folder.name, practice, **more).once

    def teach(self, name, added_ns=1, simulated=False, confirmed=False):
        reference = Reference(name, "hook", 5, "a folder", "clerk", added_ns, simulated, True, confirmed)
        self.site.add(
            reference, {PICTURE: name.encode(), "more": b"\0\xff"}, [Summary(name, "window", "n", b"1")]
        )

    @property
    def in_use(self):
        return [each.id for each in self.site.references()]


@pytest.fixture
def peers(tmp_path):
    return [Peer(tmp_path / name) for name in ("one", "two", "three")]


def test_lessons_and_their_taking_back_reach_every_rig_however_late(ledger, peers):
    one, two, offline = peers
    one.teach("later", added_ns=2)
    two.teach("earlier", added_ns=1)
    offline.teach("taught offline", added_ns=3)
    assert [each.once(ledger) for each in (one, two, one)] == [
        Exchanged(1, 0),
        Exchanged(1, 1),
        Exchanged(0, 1),
    ]
    assert one.in_use == two.in_use == ["earlier", "later"]
    assert two.site.stored("later") == one.site.stored("later")

    two.site.take_back("later", "controller")
    for each in (two, offline, one, two):
        each.once(ledger)
    assert one.in_use == two.in_use == offline.in_use == ["earlier", "taught offline"]
    takers = {each.site.references(taken_back_too=True)[1].taken_back_by for each in peers}
    assert (takers, offline.site.picture("later")) == ({"controller"}, b"later")
    assert [each.once(ledger) for each in peers] == [Exchanged()] * 3


def test_the_latest_approval_or_withdrawal_stands_everywhere(ledger, peers):
    one, two, offline = peers
    offline.site.approve({"insulator": "passed long ago"}, "networks")
    one.site.approve({"insulator": "passed", "bars": "passed"}, "networks")
    one.site.approve({"bars": "passed too"}, "other networks")
    one.once(ledger), two.once(ledger)
    assert two.site.approvals("networks") == {"insulator": "passed", "bars": "passed"}
    two.site.approve({"insulator": ""}, "networks")
    for each in (two, offline, one):
        each.once(ledger)
    assert [each.site.approvals("networks") for each in peers] == [{"insulator": "", "bars": "passed"}] * 3
    assert offline.site.approvals("other networks") == {"bars": "passed too"}


def test_rigs_fill_in_what_a_restored_backup_lacks(central, peers, tmp_path):
    one, two, _ = peers
    Warehouse(central)
    one.teach("wrong")
    one.once(central)
    backup.back_up(central, tmp_path / "monday.db")
    one.teach("right")
    one.site.take_back("wrong", "controller")
    one.once(central), one.once(central)
    with closing(Ledger(tmp_path / "restored.db")) as restored:
        backup.restore(tmp_path / "monday.db", restored)
        two.once(restored)
        assert two.in_use == ["wrong"]
        one.once(restored), two.once(restored)
    assert two.in_use == ["right"]


@pytest.mark.parametrize("ledger", ["postgresql"], indirect=True)
def test_a_rig_that_sends_a_lesson_over_a_poor_network_holds_nobody_up(ledger, peers, monkeypatch):
    one, add, saved = peers[0], lessons.add, []

    def slowly(*arguments):
        add(*arguments)
        saved.append(people.submit(Warehouse, ledger).exception(10))

    one.teach("large")
    monkeypatch.setattr(lessons, "add", slowly)
    with ThreadPoolExecutor() as people:
        assert (one.once(ledger), saved) == (Exchanged(sent=1), [None])


def test_of_two_rigs_that_send_one_lesson_at_once_the_first_is_kept(ledger, peers):
    one, two, third = peers
    one.teach("same", added_ns=1), two.teach("same", added_ns=2)
    two.once(ledger, go_on=lambda: bool(one.once(ledger)))
    third.once(ledger)
    assert [each.added_ns for each in third.site.references()] == [1]


def test_a_backup_is_restored_though_rigs_have_already_found_the_new_ledger(central, peers, ledger, tmp_path):
    one, two, _ = peers
    Warehouse(central)
    one.teach("old")
    one.once(central), report(central, "agv")
    backup.back_up(central, tmp_path / "monday.db")
    one.teach("new")
    one.once(ledger), report(ledger, "agv")
    backup.restore(tmp_path / "monday.db", ledger)
    one.once(ledger), two.once(ledger)
    assert sorted(two.in_use) == ["new", "old"]


def test_simulated_lessons_never_reach_a_real_rig(central, peers, tmp_path):
    real, other, _ = peers
    simulated = Peer(tmp_path / "simulated", practice=True)
    simulated.teach("rendered", simulated=True)
    with pytest.raises(InputError, match="only one is for practice"):
        simulated.once(central)
    real.teach("rendered here", simulated=True)  # a practice rig may use the same site folder
    real.teach("real")
    real.once(central), other.once(central)
    assert other.in_use == ["real"]
    with closing(Ledger(tmp_path / "practice.db")) as practice:
        upkeep.prepare(practice, for_practice=True)
        simulated.once(practice)
        with pytest.raises(InputError, match="only one is for practice"):
            other.once(practice)


def test_a_rig_that_does_not_learn_from_people_takes_only_what_was_taught(central, peers, tmp_path):
    one, aloof = peers[0], Peer(tmp_path / "aloof", with_confirmed=False)
    one.teach("taught"), one.teach("confirmed", confirmed=True)
    one.once(central), aloof.once(central)
    assert aloof.in_use == ["taught"]


def test_an_exchange_that_was_cut_off_goes_on(central, peers):
    one, two, _ = peers
    one.teach("a"), one.teach("b")
    one.once(central, go_on=iter([True, False]).__next__)
    two.once(central)
    assert two.in_use == ["a"]
    one.once(central), two.once(central)
    assert two.in_use == ["a", "b"]


def test_an_office_shares_from_the_command_line(central, peers, cli, site_data, tmp_path):
    Peer(site_data / "classifier").teach("from the office")
    assert "--ledger" in cli("references", "share").err
    rigs_own = LedgerStore(tmp_path / "own.db", "agv", central=central.name).ledger
    assert "only feeds" in cli("references", "share", "--ledger", rigs_own.name).err
    assert "sent: 1" in cli("references", "share", "--ledger", central.name).err
    peers[0].once(central)
    assert peers[0].in_use == ["from the office"]


def test_rigs_name_what_another_was_taught_and_learn_a_confirmed_count_once(central, tmp_path):
    first = Classifier()
    second = copy.copy(first)
    first.site, second.site = Site(tmp_path / "one"), Site(tmp_path / "two")
    sweep, load = swept("brick", real=True)
    teach_sweep(first, "brick", sweep, 5, load=load)
    site = Warehouse(central, "code,item\nN-1,nut")
    settled = site.settle(store_sweep(central, "A-01", swept("nut", real=True)[0]), "N-1", 5)

    # Both learn the count before either hears of the other.
    for classifier in (first, second):
        assert len(RigLearning(classifier, "rig", practice=False, shares=False).catch_up(central)) == 1
    rigs = [RigLearning(classifier, "rig", practice=False) for classifier in (first, second)]
    assert [rig.catch_up(central) for rig in rigs] == [[], []]
    assert [each.item for each in second.site.references()] == ["brick", "nut"]
    answer = second.identify(*swept("brick", count=4, seed=1, real=True))
    assert (answer.status, answer.item, answer.model_hash) == ("identified", "brick", first.model_hash)

    site.settle(settled, void=True)
    rigs[0].catch_up(central)
    LessonExchange(second.site, "rig", practice=False).once(central)
    assert [each.item for each in second.site.references()] == ["brick"]


def test_a_lesson_that_arrives_while_a_rig_learns_it_itself_is_kept_once(central, peers):
    one, two, _ = peers
    one.teach("learnt by both", added_ns=1)
    one.once(central), two.once(central)
    two.teach("learnt by both", added_ns=2)
    assert two.site.references() == one.site.references()
