"""The mission with the real logic of arm and lift. The vehicle, the sweep and the work list are stand-ins."""

import threading
import time
from concurrent.futures import Future, wait
from contextlib import closing

import pytest

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.reasons.missions import MissionReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.visits import Offer, ParkingPose, Visit
from steel_inventory.rigs.arm import Interrupted
from steel_inventory.rigs.mission import runner
from steel_inventory.rigs.mission.interlock import Heartbeat, Interlock
from steel_inventory.rigs.mission.lift import JointLift
from steel_inventory.rigs.mission.nav2 import why_aborted
from steel_inventory.rigs.mission.ports import DriveEnd, SweepEnd
from steel_inventory.rigs.mission.runner import Mission
from steel_inventory.rigs.mission.settings import LiftSettings, MissionSettings
from steel_inventory.rigs.mission.state import KeptOrders, Orders
from steel_inventory.rigs.mission.visiting import Agv
from steel_inventory.rigs.variants import varied_level, varied_stops
from support.hardware import eventually
from support.station import Slide

FRESH_SEC = 1.0
PLACES = {"A": (0, 0.0), "A-up": (0, 1.2), "B": (2, 0.0), "too high": (4, 9.0)}


class Goal(Future):
    is_cancelled, cancels_to_lose = False, 0

    def end_within(self, seconds):
        return self.result() if wait([self], seconds).done else None

    def cancel(self):
        self.is_cancelled = self.cancels_to_lose <= 0
        self.cancels_to_lose -= 1


class Work:
    def __init__(self, *locations):
        self.left, self.reports, self.is_offline, self.lease_s = list(locations), [], False, 60
        self.is_withdrawn = False

    def take_next(self, stock_take):
        self._reach()
        if stock_take == "absent":
            raise InputError("there is no stock-take absent")
        if not self.left:
            return Offer()
        x_m, height_m = PLACES[self.left[0]]
        return Offer(
            Visit("id", "take", self.left[0], "rig", self.lease_s, ParkingPose(x_m, 0, 90, height_m))
        )

    def renew(self, visit):
        if self.is_withdrawn:
            raise InputError("another rig has it")

    def report(self, visit, outcome, record_id, note):
        self._reach()
        self.reports.append((visit.location, outcome))
        if outcome != "given_back":
            self.left.pop(0)

    def progress(self, stock_take):
        return 0, len(self.left)

    def _reach(self):
        if self.is_offline:
            raise OSError("no route to host")


class Port:
    def __init__(self, start):
        self.start, self.cancelled_all = start, 0

    def why_absent(self):
        return None

    def cancel_all(self):
        self.cancelled_all += 1


class Hardware:
    """It notes every time that the vehicle or the lift is asked to move with the arm out."""

    def __init__(self, folder):
        self.folder, self.slide = folder, Slide(folder)
        self.slide.parked = None
        self.interlock = Interlock(FRESH_SEC, True, self.slide.arm.on_parked)
        self.lift_m = self.lift_target_m = 0.0
        self.lift = JointLift(
            LiftSettings(highest_m=2, speed_m_per_sec=10, stall_sec=0.5), self._lift, FRESH_SEC
        )
        self.drive, self.sweeps = Port(self._drive), Port(self._sweep)
        self.drives, self.unsafe = [], []
        self.beats, self.arrives, self.lift_moves, self.drive_end = True, True, True, DriveEnd()
        self.with_arm_out = lambda: None
        self.unseen_for = ()
        self._closed, self._stops = threading.Event(), []
        threading.Thread(target=self._run, daemon=True).start()

    def mission(self, work, **settings):
        settings, stopping = MissionSettings(**settings), threading.Event()
        agv = Agv(settings, self.drive, self.lift, self.sweeps, self.interlock)
        mission = Mission(settings, agv, work, KeptOrders(self.folder), stopping, lambda _: None, print)
        thread = threading.Thread(target=mission.run, daemon=True)
        thread.start()
        self._stops.append(lambda: (stopping.set(), thread.join()))
        return mission

    def stop_missions(self):
        for stop in self._stops:
            stop()

    def close(self):
        self.stop_missions()
        self._closed.set()
        self.slide.close()

    @property
    def is_driving(self):
        return bool(self.drives) and not self.drives[-1].done()

    def _run(self):
        arm = self.slide.arm
        while not self._closed.wait(0.01):
            if self.beats:
                self.interlock.on_heartbeat(Heartbeat(not arm.why_not_stowed(), "", bool(arm.locked)))
            self.interlock.on_vehicle_parked(not self.is_driving)
            self.interlock.repeat_signal()
            if self.lift_moves:
                self.lift_m += max(-0.2, min(0.2, self.lift_target_m - self.lift_m))
            self.lift.on_position(self.lift_m)
            if self.is_driving and self.drives[-1].is_cancelled:
                self.drives[-1].set_result(DriveEnd(MissionReason.DRIVE_CANCELLED()))
            elif self.is_driving and self.arrives:
                self.drives[-1].set_result(self.drive_end)

    def _drive(self, pose):
        if self.slide.position > 0.005 or self.lift_m > 0.005:
            self.unsafe.append("drive")
        self.drives.append(Goal())
        return self.drives[-1]

    def _lift(self, target_m, seconds):
        if self.slide.position > 0.005:
            self.unsafe.append("lift")
        self.lift_target_m = target_m

    def _sweep(self, visit):
        goal, arm = Goal(), self.slide.arm

        def sweep():
            unseen_for = self.unseen_for
            try:
                with arm.extended():
                    arm.move_to(0.3, lambda: None)
                    self.with_arm_out()
                    arm.move_to(0.4, lambda: RigReason.CANCELLED() if goal.is_cancelled else None)
            except Interrupted as interruption:
                unseen_for = (interruption.reason,)
            except DeviceError as error:
                unseen_for = (RigReason.DEVICE_FAULT(fault=str(error)),)
            if not goal.done():
                goal.set_result(SweepEnd("record", unseen_for))

        self.sweep_goal = goal
        threading.Thread(target=sweep, daemon=True).start()
        return goal


@pytest.fixture
def agv(tmp_path, monkeypatch, clock_without_stalls):
    monkeypatch.setattr(runner, "_AFTER_A_FAULT_SEC", 0.05)
    monkeypatch.setattr(runner, "_HELD_AFTER_SEC", 30)  # being held costs one more drive
    with closing(Hardware(tmp_path)) as hardware:
        yield hardware
    assert not hardware.unsafe


def reaches(mission, step, code=None):
    def is_there():
        state = mission.state
        return state.step == step and (code is None or (state.reason and state.reason.cause.code == code))

    eventually(is_there)


def test_it_drives_once_a_bay_skips_what_it_cannot_reach_and_ends_with_the_lift_down(agv):
    work = Work("B", "too high", "A", "A-up")
    end = agv.mission(work).start(Orders()).result(30)
    assert work.reports == [("B", "seen"), ("too high", "failed"), ("A", "seen"), ("A-up", "seen")]
    assert (end.reason, end.sweeps, len(agv.drives)) == (None, 3, 2)
    assert agv.lift_m == pytest.approx(0)
    assert KeptOrders(agv.folder).read() == (None, False)


def test_a_stalled_arm_holds_the_agv_and_no_location_until_it_is_reset(agv, monkeypatch):
    monkeypatch.setattr(runner, "_HELD_AFTER_SEC", 0.3)
    work = Work("A-up", "B")
    agv.with_arm_out = lambda: setattr(agv.slide, "stuck", True)
    mission = agv.mission(work)
    end = mission.start(Orders())
    reaches(mission, "held", "arm_locked")
    assert (work.reports, len(agv.drives), agv.lift_m) == ([("A-up", "seen")], 1, pytest.approx(1.2))
    agv.slide.stuck, agv.with_arm_out = False, lambda: None
    agv.slide.arm.reset()
    assert end.result(30).sweeps == 2


def test_a_sweep_that_is_lost_with_the_arm_out_is_waited_out(agv):
    def lose_the_goal():
        agv.with_arm_out = lambda: None
        agv.sweep_goal.set_exception(DeviceError("sweep was restarted"))
        time.sleep(0.6)

    work, agv.with_arm_out = Work("A-up", "B"), lose_the_goal
    agv.mission(work).start(Orders()).result(30)
    assert work.reports == [("A-up", "failed"), ("B", "seen")]


@pytest.mark.parametrize("fault", ["heartbeat lost", "arm pushed out", "lift rises", "lease lost"])
def test_a_drive_is_cancelled_when_it_is_no_longer_safe_or_wanted(agv, fault):
    work, agv.arrives = Work("A"), False
    work.lease_s = 1 if fault == "lease lost" else 60
    agv.mission(work).start(Orders())
    eventually(lambda: agv.drives)
    agv.drives[0].cancels_to_lose = 1
    work.is_withdrawn = fault == "lease lost"
    agv.beats = fault != "heartbeat lost"
    agv.slide.target = 0.2 * (fault == "arm pushed out")
    agv.lift_target_m = 0.5 * (fault == "lift rises")
    eventually(lambda: work.reports, 20)
    assert agv.drives[0].is_cancelled and work.reports[0] == ("A", "given_back")


def test_the_arm_cannot_go_out_for_another_client_between_two_sweeps(agv):
    agv.arrives = False
    agv.mission(Work("A")).start(Orders())
    eventually(lambda: agv.drives)
    agv.interlock.on_vehicle_parked = lambda _: Interlock.on_vehicle_parked(agv.interlock, True)
    with pytest.raises(DeviceError, match="no fresh AGV parked signal"), agv.slide.arm.extended():
        pass


def test_only_a_heartbeat_from_after_unparking_lets_it_move():
    interlock = Interlock(30, False, lambda _: None)
    interlock.park()
    interlock.on_heartbeat(Heartbeat(True))
    interlock.unpark()
    time.sleep(0.25)
    assert interlock.why_not_move()
    for age_sec, may_move in (5, False), (-60, False), (0, True):
        interlock.on_heartbeat(Heartbeat(True), age_sec)
        assert (interlock.why_not_move() is None) == may_move


def test_a_pause_stops_the_drive_and_outlasts_a_restart(agv):
    work, agv.arrives = Work("A"), False
    mission = agv.mission(work)
    mission.start(Orders(stock_take="take"))
    eventually(lambda: agv.drives)
    mission.pause()
    reaches(mission, "paused")
    assert agv.drives[0].is_cancelled and work.reports == [("A", "given_back")]
    agv.stop_missions()
    mission, agv.arrives = agv.mission(work), True
    reaches(mission, "paused")
    with pytest.raises(InputError, match="another mission"):
        mission.start(Orders())
    end = mission.start(Orders(stock_take="take"))
    mission.resume()
    assert end.result(30).sweeps == 1


@pytest.mark.parametrize("resumes", [True, False])
def test_after_a_crash_it_stops_the_old_drive_and_goes_on_if_it_may(agv, resumes):
    KeptOrders(agv.folder).keep(Orders())
    work = Work("A")
    mission = agv.mission(work, resumes_after_restart=resumes)
    eventually(lambda: not work.left if resumes else mission.state.step == "paused")
    assert (agv.drive.cancelled_all, len(agv.drives)) == (1, resumes)


@pytest.mark.parametrize(("command", "outcome"), [("pause", "seen"), ("cancel", "given_back")])
def test_a_pause_finishes_the_sweep_and_a_cancel_does_not(agv, command, outcome):
    work = Work("A", "B")
    mission = agv.mission(work)

    def give_the_command():
        getattr(mission, command)()
        if command == "cancel":
            eventually(lambda: agv.sweep_goal.is_cancelled)
        else:
            time.sleep(0.2)  # for a cancel that must not come

    agv.with_arm_out = give_the_command
    mission.start(Orders())
    eventually(lambda: work.reports)
    reaches(mission, "paused" if command == "pause" else "idle")
    assert work.reports == [("A", outcome)] and agv.slide.position < 0.005
    assert KeptOrders(agv.folder).read() == ((Orders(), True) if command == "pause" else (None, False))


def test_a_visit_is_reported_once_when_the_network_is_back(agv):
    work = Work("A")
    agv.with_arm_out = lambda: setattr(work, "is_offline", True)
    mission = agv.mission(work)
    end = mission.start(Orders())
    reaches(mission, "held", "no_work_list")
    work.is_offline = False
    end.result(30)
    assert work.reports == [("A", "seen")]


@pytest.mark.parametrize(
    ("code", "outcome"),
    [(0, "blocked"), (105, "blocked"), (208, "blocked"), (202, "given_back"), (9002, "given_back")],
)
def test_only_a_blocked_way_counts_against_the_location(agv, code, outcome):
    work, agv.drive_end = Work("A"), DriveEnd(why_aborted(code))
    agv.mission(work).start(Orders())
    assert eventually(lambda: work.reports)[0] == ("A", outcome)
    assert not agv.slide.commands


@pytest.mark.parametrize("fault", ["camera", "lift", "someone cancels"])
def test_a_broken_rig_pauses_before_it_uses_up_the_list(agv, fault):
    work = Work("A-up", "A-up", "B", "B")
    agv.unseen_for = (RigReason.CAMERA_FAULT(camera="front", fault="unplugged"),)
    agv.lift_moves = fault != "lift"
    agv.drive_end = DriveEnd(MissionReason.DRIVE_CANCELLED() if fault == "someone cancels" else None)
    mission = agv.mission(work, max_faults_in_a_row=2)
    mission.start(Orders())
    reaches(mission, "paused", "drive_cancelled" if fault == "someone cancels" else "faults_in_a_row")
    assert work.left[-2:] == ["B", "B"]
    assert fault != "lift" or agv.lift_target_m == 0, "a stalled lift must not push on"


def test_a_mission_for_no_stock_take_ends_with_the_reason(agv):
    end = agv.mission(Work()).start(Orders(stock_take="absent")).result(30)
    assert end.reason.sentence == "there is no stock-take absent"
    assert KeptOrders(agv.folder).read() == (None, False)


def test_variants_differ_and_stay_within_the_usual_travel():
    usual = (0.3, 0.45, 0.6, 0.9)
    looks = [varied_stops(usual, variant) for variant in range(4)]
    assert looks[0] == usual and len(set(looks)) == 4
    assert all((look[0], look[-1]) == (0.3, 0.9) and sorted(set(look)) == list(look) for look in looks)
    assert [varied_level(0.2, variant) for variant in range(4)] == pytest.approx([0.2, 0.6, 1, 0.4])
