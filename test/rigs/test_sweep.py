import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.rigs.survey import Survey
from steel_inventory.rigs.sweep import sweep
from support.hardware import eventually
from support.results import counted, seen
from support.station import Models, Slide, station, store, stored

PLAN = [["front", "down"], ["down"], ["down"]]


@pytest.fixture
def slide(tmp_path, clock_without_stalls):
    with closing(Slide(tmp_path)) as hardware:
        yield hardware
        assert not hardware.lied, "the heartbeat said stowed while the arm was out"


@pytest.fixture
def run(tmp_path, slide):
    def run(models=None, after_first_stop=lambda: None, why_stop=lambda: None, **options):
        rig = station(tmp_path, models or Models(), **options)

        def progress(stops_done, views):
            if stops_done == 1:
                after_first_stop()

        inspection = sweep(rig, slide.arm, PLAN, Inspection(Kind.SWEEP, "A-1"), why_stop, progress)
        assert [(row["id"], row["status"]) for row in stored(tmp_path)] == [
            (inspection.id, inspection.status)
        ]
        assert rig.light.level == 0
        return inspection

    return run


def test_a_sweep_visits_every_stop_counts_from_one_camera_and_retracts(run, slide):
    models = Models("bars", bars=42)
    result = run(models)
    assert (result.status, result.count, len(result.views)) == ("counted", 42, 4)
    assert [area.region for area in models.counted_in] == [(0, 0, 100, 100)]
    assert (slide.commands, slide.arm.why_not_stowed()) == ([0.3, 0.6, 0.9, 0], "")


def test_the_arm_travels_on_while_the_models_work(run, slide):
    def slow():
        eventually(lambda: 0.9 in slide.commands)
        return seen("band")

    assert run(Models(slow)).status == "identified"


@pytest.mark.parametrize("parked", [False, None], ids=["driving", "signal lost"])
def test_the_arm_stays_in_without_a_fresh_parked_signal(run, slide, parked):
    slide.arm.on_parked(True)
    slide.parked = parked
    eventually(lambda: not slide.arm.why_not_stowed())
    slide.wait_for_signals_on_their_way()
    assert "no fresh AGV parked signal" in run().reasons[0].sentence
    assert slide.commands == []


def test_it_retracts_after_a_failed_capture(run, slide):
    result = run(grey=lambda level: 20)
    assert (result.status, result.count, slide.commands) == (
        "manual_check",
        None,
        [0.3, 0],
    )
    assert [view.is_accepted for view in result.views] == [False, False]


def test_it_retracts_on_cancel(run, slide):
    cancelled = []
    result = run(
        after_first_stop=lambda: cancelled.append(RigReason.CANCELLED()),
        why_stop=lambda: next(iter(cancelled), None),
    )
    assert (sentences(result.reasons), slide.commands) == (["cancelled"], [0.3, 0])


def test_it_retracts_when_the_agv_moves_off(run, slide):
    result = run(after_first_stop=lambda: setattr(slide, "parked", False))
    assert ("no longer known to be parked" in result.reasons[0].sentence, slide.commands[-1]) == (True, 0)


def test_a_dead_model_node_is_asked_once_and_ends_in_a_manual_check(run):
    def dead():
        raise DeviceError("classifier/classify did not answer")

    models = Models(dead)
    assert sentences(run(models).reasons) == ["classifier/classify did not answer"]
    assert len(models.frames) == 1


def test_even_a_bug_ends_in_one_record_and_a_stowed_arm(run, slide, tmp_path):
    with pytest.raises(ZeroDivisionError):
        run(after_first_stop=lambda: 1 / 0)
    assert ([row["status"] for row in stored(tmp_path)], slide.commands[-1]) == (["manual_check"], 0)


@pytest.mark.parametrize("fault", ["stalled", "joint states stopped", "emergency stop"])
def test_after_a_fault_nothing_moves_until_a_reset(run, slide, fault):
    def strike(on=True):
        slide.stuck = on
        slide.reports = not (on and fault == "joint states stopped")
        slide.arm.on_emergency_stop(on and fault == "emergency stop")

    assert fault in run(after_first_stop=strike).reasons[0].sentence
    assert slide.target == pytest.approx(0.3)
    if fault != "stalled":
        with pytest.raises(DeviceError, match=r"still pressed|no fresh state"):
            slide.arm.reset()
    strike(on=False)
    commands = len(slide.commands)
    with pytest.raises(DeviceError, match="call the reset service"), slide.arm.extended():
        pass
    eventually(lambda: "the arm is out" in slide.arm.why_not_stowed())
    assert len(slide.commands) == commands
    slide.arm.reset()
    assert (slide.arm.locked, slide.arm.why_not_stowed()) == ("", "")


def test_a_restart_with_the_arm_out_moves_nothing(tmp_path):
    with closing(Slide(tmp_path, position=0.5)) as slide:
        eventually(lambda: slide.arm.locked)
        with pytest.raises(DeviceError, match="found out"), slide.arm.extended():
            pass
        assert slide.commands == []


def test_stowed_needs_fresh_joint_states(slide):
    eventually(lambda: not slide.arm.why_not_stowed())
    slide.reports = False
    eventually(lambda: slide.arm.why_not_stowed() == "no fresh joint state")


def test_a_crash_leaves_one_interrupted_record(tmp_path):
    store(tmp_path).begin(Inspection(Kind.SWEEP, "A-1"))
    assert [inspection.location for inspection in store(tmp_path).close_interrupted()] == ["A-1"]
    assert store(tmp_path).close_interrupted() == []
    assert [(row["status"], row["count"]) for row in stored(tmp_path)] == [("manual_check", None)]


def test_an_arm_whose_first_report_comes_after_the_goal_is_not_moved(slide, tmp_path):
    slide.reports = False
    slide.wait_for_signals_on_their_way()
    slide.arm = type(slide.arm)(slide.arm.settings, slide._command, tmp_path / "locked")
    slide.position = slide.target = 0.9
    threading.Timer(0.2, setattr, [slide, "reports", True]).start()
    with pytest.raises(DeviceError, match="found out"), slide.arm.extended():
        pass
    assert slide.commands == []


def test_a_lock_outlasts_a_restart(slide, tmp_path):
    slide.arm.on_emergency_stop(True)
    with closing(Slide(tmp_path)) as restarted:
        assert "emergency stop" in restarted.arm.locked
        eventually(lambda: not restarted.arm.why_not_stowed())
        restarted.arm.reset()
    assert not (tmp_path / "locked").exists()


def test_a_moment_of_not_parked_is_remembered(run, slide):
    result = run(after_first_stop=lambda: (slide.arm.on_parked(False), slide.arm.on_parked(True)))
    assert (result.status, slide.commands) == ("manual_check", [0.3, 0])


@pytest.mark.parametrize(("from_one_stop", "nearest_m"), [(False, 0.2), (True, 0.5)])
def test_the_bars_get_a_second_look_and_one_that_shows_none_is_a_doubt(
    slide, tmp_path, from_one_stop, nearest_m
):
    models, answers, windows = Models("bars"), iter([50, None]), []
    models.count = lambda frame, area: (windows.append(area.depth_window_m), counted(next(answers)))[1]
    areas = {"front": CountingArea(depth_window_m=(0.5, 1.5))}
    rig = replace(
        station(tmp_path, models), counting_frames=2, counts_from_one_stop=from_one_stop, counting_areas=areas
    )
    inspection = sweep(rig, slide.arm, PLAN, Inspection(Kind.SWEEP, "A-1"), lambda: None)
    assert (inspection.status, inspection.count, len(inspection.views)) == ("review", 50, 5)
    assert inspection.reasons[-1].cause is RigReason.LOOKS_DIFFER
    assert [near for near, _ in windows] == pytest.approx([0.5, nearest_m])


def test_old_pictures_on_a_live_rig_are_taken_for_a_bag(slide, tmp_path):
    rig, tomorrow = replace(station(tmp_path, Models()), is_live=True), time.time_ns() + 86_400 * 10**9
    conclusion = sweep(rig, slide.arm, PLAN, Inspection(Kind.SWEEP, "A-1", tomorrow), lambda: None)
    assert (conclusion.status, "a bag is playing" in conclusion.reasons[0].sentence) == ("review", True)


def test_a_model_that_crashes_still_ends_in_one_record(tmp_path):
    def crash():
        raise ValueError("a NaN in the weights")

    rig = station(tmp_path, Models(crash))
    survey = Survey(rig, Inspection(Kind.SWEEP, "A"))
    survey.keep(survey.look(rig.cameras))
    inspection = survey.finish()
    assert (inspection.status, inspection.reasons[0].cause) == ("manual_check", RigReason.PROGRAM_FAILED)
    assert len(stored(tmp_path)) == 1
