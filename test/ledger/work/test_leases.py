import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from steel_inventory.domain.errors import InputError, NotFound
from steel_inventory.domain.locations import Location
from steel_inventory.domain.visits import ParkingPose, PlaceState, VisitOutcome
from steel_inventory.ledger.storage import backup, forwarding
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import location_list, stock_takes, work
from steel_inventory.services.ledger_store import LedgerStore
from support.warehouse import CONTROLLER, now_in_hours
from support.work import Site, racks, sweep_of


def test_rigs_that_ask_at_once_see_each_location_once(ledger):
    site = Site(ledger, racks(3, 4))

    def drive(rig):
        seen = []
        while visit := site.ask(rig).visit:
            seen.append(site.see(visit).location)
        return seen

    with ThreadPoolExecutor(4) as rigs:
        seen = [location for each in rigs.map(drive, "abcd") for location in each]
    assert sorted(seen) == [each.name for each in racks(3, 4)]
    assert site.ask("a").is_all_done
    progress = work.progress(ledger)
    assert (progress.by_state[PlaceState.AGREES], progress.done, progress.locations) == (12, 12, 12)


def test_a_dead_rigs_location_goes_to_another_and_its_late_record_counts(ledger):
    site = Site(ledger, racks(1, 1))
    first = site.ask("agv1").visit
    assert first.pose == ParkingPose(0, 0, 90, 0)
    assert site.ask("agv1").visit == first
    assert work.holders(ledger) == {"1-1": "agv1"}
    site.wait(100)
    work.renew(ledger, first.id)
    site.wait(100)
    meanwhile = site.ask("agv2")
    assert (meanwhile.visit, meanwhile.is_all_done) == (None, False)

    site.wait(21)
    second = site.ask("agv2").visit
    assert (second.location, second.attempt, second.reasons[0].cause.code) == ("1-1", 1, "lease_lapsed")
    with pytest.raises(work.LeaseLost, match="agv2 has taken 1-1"):
        work.renew(ledger, first.id)
    site.see(first)
    work.release(ledger, second.id)
    assert site.states() == {"1-1": "agrees"}


def test_a_lapsed_lease_is_the_last_to_be_given_away_and_may_be_renewed(sqlite):
    site = Site(sqlite, racks(1, 2))
    out_of_range = site.ask("agv1").visit
    site.wait(121)
    assert site.ask("agv2", at=(0, 0)).visit.location == "1-2"
    work.renew(sqlite, out_of_range.id)
    assert site.ask("agv3").visit is None


def test_a_record_in_an_outbox_causes_no_revisit_and_arrives_once(ledger, tmp_path):
    site = Site(ledger, racks(1, 1))
    store = LedgerStore(tmp_path / "rig.db", "agv1", central=ledger.name)
    visit = site.ask().visit
    store.finish(record := sweep_of(visit, 48))
    for _ in range(2):
        work.finish(ledger, visit.id, VisitOutcome.SEEN, record.id)
    site.wait(1000)
    assert site.ask("agv2").visit is None
    assert site.why() == ("record_awaited", None)
    with pytest.raises(InputError, match="only feeds the central ledger"):
        work.take_next(store.ledger, "agv1")

    assert [forwarding.forward(store.ledger, ledger) for _ in range(2)] == [1, 0]
    assert site.ask("agv2").visit.attempt == 2


def test_a_record_that_never_comes_uses_up_no_look(sqlite):
    site = Site(sqlite, racks(1, 1), most_looks=1)
    work.finish(sqlite, site.ask().visit.id, VisitOutcome.SEEN, str(uuid.uuid4()))
    assert site.ask().visit is None
    site.wait(1801)
    again = site.ask().visit
    assert (again.attempt, again.reasons[0].cause.code) == (1, "record_never_came")


def test_a_step_of_a_rigs_clock_takes_no_lease_and_loses_no_stock_take(postgresql, monkeypatch):
    with closing(Ledger(postgresql.empty_database())) as ledger:
        site = Site(ledger, racks(1, 2))
        held = site.ask("agv1").visit
        true_time_ns = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: true_time_ns() + 30 * 86_400 * 10**9)
        assert site.ask("agv2").visit.location == "1-2"
        assert site.ask("agv3").visit is None
        monkeypatch.setattr(time, "time_ns", lambda: 10**9)
        work.renew(ledger, held.id)
        assert work.holders(ledger) == {"1-1": "agv1", "1-2": "agv2"}


def test_a_visit_that_is_given_back_counts_against_nothing(sqlite):
    site = Site(sqlite, racks(1, 1), most_failures=1)
    for _ in range(2):
        work.release(sqlite, site.ask().visit.id)
    assert work.progress(sqlite).rigs == {}
    assert site.why() == ("waiting", None)


def test_reports_that_cannot_be_right_are_refused(sqlite):
    site = Site(sqlite, racks(1, 2))
    earlier, visit = site.see(site.ask().visit), site.ask().visit
    with pytest.raises(InputError, match="needs its record's id"):
        work.finish(sqlite, visit.id, VisitOutcome.SEEN)
    with pytest.raises(InputError, match="is not of 1-2"):
        work.finish(sqlite, visit.id, VisitOutcome.SEEN, earlier.id)
    with pytest.raises(InputError, match="its whole id"):
        work.finish(sqlite, visit.id, VisitOutcome.SEEN, earlier.id[:8])
    with pytest.raises(NotFound):
        work.renew(sqlite, "none")
    work.finish(sqlite, visit.id, VisitOutcome.BLOCKED)
    with pytest.raises(work.ReportedOtherwise, match="as blocked"):
        work.finish(sqlite, visit.id, VisitOutcome.FAILED)
    for most_looks in (0, 10**400):
        with pytest.raises(InputError, match="most_looks must be from 1"):
            work.change_settings(sqlite, CONTROLLER, most_looks=most_looks)


def test_one_record_cannot_end_two_visits(sqlite):
    """The second would count neither as a look nor as a failure, and the rig would be sent for ever."""
    site = Site(sqlite, racks(1, 1))
    first = site.see(site.ask().visit, 48)
    with pytest.raises(InputError, match="of an earlier visit"):
        work.finish(sqlite, site.ask().visit.id, VisitOutcome.SEEN, first.id)


def test_any_position_gives_a_visit_or_a_clear_refusal(ledger):
    site = Site(ledger, racks(1, 2))
    assert site.ask(at=(1e-200, 0)).visit.location == "1-1"
    for far in (1e200, float("nan")):
        with pytest.raises(InputError, match="cannot stand at"):
            site.ask("agv2", at=(far, 0))


def test_a_location_without_a_pose_is_only_for_a_rig_that_drives_by_name(sqlite):
    site = Site(sqlite, [Location("Yard"), Location("Dock", x_m=1, y_m=1)])
    assert site.ask().is_all_done
    assert {place.why.cause.code for place in work.places(sqlite)} == {"no_parking_pose"}
    assert work.progress(sqlite).without_pose == 2
    assert site.ask(drives_by_name=True).visit.pose is None
    location_list.import_list(sqlite, CONTROLLER, b"location,x,y,heading\nYard,5,6,180\nDock,1,1,0")
    assert site.ask("agv2").visit.pose == ParkingPose(5, 6, 180)


def test_the_list_follows_people_books_and_the_stock_take(ledger):
    site = Site(ledger, racks(1, 3))
    record = site.see(site.ask().visit)
    site.enter("count", now_in_hours(), "1-2", "R12", 47)
    site.visit()
    assert site.states() == {"1-1": "agrees", "1-2": "differs", "1-3": "agrees"}

    site.settle(record, void=True)
    site.book("1-1,R12,50,pcs", "1-2,R12,47,pcs", "1-3,R12,51,pcs", at=1)
    assert site.states() == {"1-1": "look_again", "1-2": "agrees", "1-3": "look_again"}
    site.enter("receipt", now_in_hours(), "New", "R12", 5, is_new=True)
    assert site.states()["New"] == "waiting"

    stock_takes.change(ledger, CONTROLLER, "January", locations=["1-3"])
    visit = site.ask("agv2").visit
    assert visit.location == "1-3"
    stock_takes.sign(ledger, CONTROLLER, "January")
    with pytest.raises(work.LeaseLost, match="January is over"):
        work.renew(ledger, visit.id)
    assert site.ask("agv2", take="January").is_all_done


def test_two_stock_takes_share_their_looks(sqlite):
    site = Site(sqlite, racks(1, 2))
    site.take(starts=1, ends=now_in_hours() + 1, locations=["1-2"], name="Spot check")
    first, second = site.ask("agv1").visit, site.ask("agv2").visit
    assert [(each.take, each.location) for each in (first, second)] == [
        ("Spot check", "1-2"),
        ("January", "1-1"),
    ]
    assert site.ask("agv3").visit is None
    site.see(first)
    site.see(second)
    assert site.ask("agv3").is_all_done


def test_two_stock_takes_share_what_became_of_a_visit(sqlite, cli):
    site = Site(sqlite, racks(1, 2))
    assert site.states() == {"1-1": "waiting", "1-2": "waiting"}
    assert "Also running: January" in cli("stock", "cycle-count", 2, "--ledger", sqlite.name).err
    work.finish(sqlite, site.ask().visit.id, VisitOutcome.BLOCKED)
    work.finish(sqlite, site.ask().visit.id, VisitOutcome.SEEN, str(uuid.uuid4()))
    assert site.ask().visit is None
    assert [place.state for place in work.places(sqlite, "January")] == ["look_again", "record_awaited"]


def test_progress_names_a_rig_that_holds_a_location_for_another_stock_take(sqlite):
    site = Site(sqlite, racks(1, 1))
    site.take(ends=now_in_hours() + 1, name="Also")
    site.ask(take="Also")
    assert work.progress(sqlite, "January").rigs == {"agv1": "1-1"}


def test_a_stock_take_that_is_started_anew_forgets_the_cancelled_ones_visits(sqlite):
    site = Site(sqlite, racks(1, 1), most_failures=1)
    work.finish(sqlite, site.ask().visit.id, VisitOutcome.BLOCKED)
    site.wait(5)
    stock_takes.cancel(sqlite, CONTROLLER, "January")
    stock_takes.start(sqlite, CONTROLLER, "January", None, None, [])
    assert site.why() == ("waiting", None)


def test_a_restored_backup_goes_on_with_the_same_leases(ledger, tmp_path):
    site = Site(ledger, racks(1, 2))
    site.visit()
    held = site.ask().visit
    backup.back_up(ledger, tmp_path / "backup.db")
    with closing(Ledger(tmp_path / "restored.db")) as restored:
        backup.restore(tmp_path / "backup.db", restored)
        assert work.take_next(restored, "agv1").visit == held
        assert work.progress(restored).done == 1
