import signal
import subprocess
import time

import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import JointState
from visualization_msgs.msg import MarkerArray

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.msg import Stowed
from steel_inventory.rigs.setup.graph import rig_nodes
from steel_inventory.simulation.shelves import DEMO_SHELVES
from support.fleet import Fleet, Recorder, readiness, simulate
from support.simulated import SIM_AGV
from support.station import stored


def summary(rows):
    return [
        (row["id"], row["location"], row["status"], row["item"], row["count"], row["reasons"]) for row in rows
    ]


def test_a_stock_take_matches_the_truth_and_its_bag_replays_to_the_same_inspections(
    ros, cli, taught_folder, tmp_path
):
    rig_file = tmp_path / "rig.yaml"
    rig_file.write_text(f"{SIM_AGV.read_text()}\ndata_folder: {taught_folder}\n")
    recorder, markers = Recorder(ros, rig_file), ros.collect(MarkerArray, "pieces/markers")
    ros.nodes.start(rig_nodes(rig_file))
    fleet = Fleet(ros)
    results = {location: fleet.sweep(location) for location in ("A-01", "A-02", "B-03")}

    assert [result.status for result in results.values()] == ["counted", "counted", "manual_check"]
    for location in ("A-01", "A-02"):
        result, truth = results[location], DEMO_SHELVES[location]
        assert (result.item, result.count) == (truth.item, truth.count)
        assert [(each.verdict.accepted, len(each.pose)) for each in result.findings] == [(True, 16)] * 30
    assert (results["B-03"].count, results["B-03"].reason_codes[0]) == (-1, "view_rejected")
    assert [row["id"] for row in stored(taught_folder)] == [result.id for result in results.values()]
    pieces = ros.wait_for(lambda: markers[1:], "the markers")[0].markers[0]
    assert (pieces.header.frame_id, len(pieces.points)) == ("location", 12)

    ros.wait_for(
        lambda: (recorder.count("records"), recorder.count("image_raw")) == (3, 2 * 2 * 30), "the recording"
    )
    replayed = cli("replay", recorder.write(tmp_path / "bag"), "--rig", rig_file, "--json").rows
    assert summary(replayed) == summary(stored(taught_folder))
    partial = recorder.write(tmp_path / "partial", keep=lambda topic: "down_" not in topic)
    assert {row["status"] for row in cli("replay", partial, "--json").rows} == {"manual_check"}


@pytest.fixture
def endless_rig(tmp_path):
    """Its sweep goes to and fro until the test ends it, so nothing that the test does can come too late."""
    path = tmp_path / "rig.yaml"
    path.write_text(
        f"""
        data_folder: {tmp_path}
        cameras: [{{name: down, source: {{type: simulated}}}}]
        light: {{dimmer: {{type: simulated}}}}
        gate: {{max_brisque: 45}}
        arm: {{stops_m: {[0.3, 1.2] * 200}, speed_m_per_sec: 1.5, fresh_sec: 2, stall_sec: 2}}
        """
    )
    return path


def test_goals_cancels_faults_and_restarts(ros, endless_rig, tmp_path):
    joints, beats = ros.collect(JointState, "joint_states"), ros.collect(Stowed, "sweep/stowed")
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
    nodes = rig_nodes(endless_rig)
    ros.nodes.start(nodes)
    fleet = Fleet(ros)

    def arm_is(position):
        asked_ns = time.time_ns()
        ros.wait_for(lambda: joints and stamp_ns(joints[-1]) > asked_ns, "a new joint state")
        return joints[-1].position[0] == pytest.approx(position, abs=0.01)

    def start_sweep():
        goal = fleet.send("A-01")
        ros.wait_for(lambda: fleet.feedback, "progress")
        return goal

    assert "no fresh AGV parked signal" in fleet.sweep("A-01", ["not_parked"]).reasons[0]
    assert "down: the simulated camera is unplugged" in fleet.sweep("A-01", ["unplugged:down"]).reasons
    simulate(ros)
    assert not fleet.send(" ").accepted

    goal = start_sweep()
    progress = fleet.feedback[0]
    assert (progress.stops, progress.views_accepted) == (400, progress.stops_done)
    assert not fleet.send("A-02").accepted
    goal.cancel_goal_async()
    assert (fleet.result(goal).status, arm_is(0)) == (GoalStatus.STATUS_CANCELED, True)

    goal = start_sweep()
    simulate(ros, faults=["arm_stalled"])
    stalled = fleet.result(goal)
    assert (stalled.status, "stalled" in stalled.result.inspection.reasons[0]) == (
        GoalStatus.STATUS_ABORTED,
        True,
    )
    assert "call the reset service" in fleet.sweep("A-01").reasons[0]
    assert not arm_is(0)
    assert "call the reset service" in ros.wait_for(lambda: readiness(diagnostics, "waiting for arm"))["arm"]
    assert fleet.reset()
    ros.wait_for(lambda: beats[-1].stowed and readiness(diagnostics, "ready"))

    start_sweep()
    ros.nodes.running["sweep"].kill()
    ros.nodes.start(nodes[:1])
    ros.wait_for(lambda: "found out" in beats[-1].reason, "the restarted node to find the arm out")
    assert fleet.reset()

    fleet = Fleet(ros)
    ros.wait_for(lambda: ros.log.count("ready for goals") == 2)
    start_sweep()
    for name, process in ros.nodes.running.items():
        if name != "simulator":
            process.send_signal(signal.SIGINT)
    assert (ros.exit_status("sweep"), arm_is(0)) == (0, True)

    reasons = [row["reasons"][0] for row in stored(tmp_path)]
    expected = [
        "parked",
        "unplugged",
        "cancelled",
        "stalled",
        "reset service",
        "interrupted",
        "the rig was stopped",
    ]
    assert all(part in reason for part, reason in zip(expected, reasons, strict=True))
    assert max(joint.position[0] for joint in joints) <= 1.2001
    out_at = [(j.header.stamp.sec + j.header.stamp.nanosec / 1e9) for j in joints if j.position[0] > 0.02]
    stowed_at = [(b.header.stamp.sec + b.header.stamp.nanosec / 1e9) for b in beats if b.stowed]
    assert stowed_at and min(abs(one - other) for one in out_at for other in stowed_at) > 0.02


def test_the_demo_ends_with_a_table_and_pictures(ros, tmp_path):
    command = ["python", "-m", "steel_inventory.nodes.demo", "--out", tmp_path]
    demo = subprocess.run(command, env=ros.environment, capture_output=True, text=True, timeout=600)
    assert demo.returncode == 0, demo.stderr
    rows = {line.split()[0]: line for line in demo.stdout.splitlines() if line}
    assert rows["A-01"].split()[1:6] == ["92", "bars", "counted", "bars", "92"]
    assert "manual_check" in rows["B-03"]
    for location in ("A-02", "A-03", "B-01", "C-01", "C-02"):
        _, truth, item, status, found, count = rows[location].split()[:6]
        assert (found, status in ("counted", "estimated")) == (item, True)
        assert int(count) == pytest.approx(int(truth), rel=0.25 if location == "C-02" else 0)
    assert rows["B-02"].split()[1:5] == ["empty", "empty", "empty", "0"]
    assert len(list(tmp_path.glob("*/stock-take.jpg"))) == 1
