import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from steel_inventory.action import Mission
from steel_inventory.imaging.photos import read_photo
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.msg import MissionState, Stowed
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.services import location_list, stock_takes
from steel_inventory.services.demo_report import DEMO
from support.bags import camera_messages, write_bag
from support.fleet import Fleet, readiness
from support.ros import ROOT
from support.station import stored

pytest.importorskip("launch_ros", reason="ros2 launch comes only with a ROS 2 installation")
TFMessage = pytest.importorskip("tf2_msgs.msg", reason="it comes only with a ROS 2 installation").TFMessage
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@contextmanager
def launched(ros, tmp_path, name, *arguments):
    command = [
        "ros2",
        "launch",
        "steel_inventory",
        f"{name}.launch.py",
        *([] if name == "replay" else [f"data_folder:={tmp_path}"]),
        *arguments,
    ]
    with (tmp_path / "nodes.log").open("ab") as log:
        launch = subprocess.Popen(
            command,
            env=ros.environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield launch
    finally:
        launch.send_signal(signal.SIGINT)
        try:
            launch.wait(90)
        except subprocess.TimeoutExpired:
            os.killpg(launch.pid, signal.SIGKILL)
            raise


@pytest.mark.parametrize(("one_process", "victim"), [("true", "rig-1"), ("false", "camera-2")])
def test_the_simulation_in_a_namespace_respawns_a_killed_process(ros, tmp_path, one_process, victim):
    with launched(ros, tmp_path, "sim", "namespace:=agv_7", f"one_process:={one_process}"):
        fleet = Fleet(ros, "/agv_7")
        diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
        os.kill(
            int(re.search(rf"\[{victim}\]: process started with pid \[(\d+)\]", ros.log)[1]), signal.SIGKILL
        )
        ros.wait_for(lambda: ros.log.count(f"[{victim}]: process started") == 2, "the respawn")
        diagnostics.clear()
        ros.wait_for(lambda: any(array.status[0].name == "agv_7/front" for array in diagnostics))
        ros.wait_for(lambda: readiness(diagnostics, "ready", "agv_7/sweep"), "the whole rig")
        transforms = [ros.collect(TFMessage, "/tf_static", LATCHED), ros.collect(TFMessage, "/tf")]
        descriptions = ros.collect(String, "/agv_7/rig/robot_description", LATCHED)
        images = ros.collect(Image, "/agv_7/down_1/color/image_raw")
        markers = ros.collect(MarkerArray, "/agv_7/bar_counter/markers")
        ros.wait_until_all_heard()
        assert fleet.sweep("A-01").status == "counted"
        ros.wait_for(lambda: images and markers and descriptions)
    assert len(stored(tmp_path)) == 1

    heard = [each for topic in transforms for message in topic for each in message.transforms]
    in_urdf = ElementTree.fromstring(descriptions[0].data).iter("joint")
    assert {(each.header.frame_id, each.child_frame_id) for each in heard} == {
        (joint.find("parent").get("link"), joint.find("child").get("link")) for joint in in_urdf
    }
    slide = [-each.transform.translation.x for each in heard if each.child_frame_id == "agv_7/rig_base"]
    assert (min(slide), max(slide)) == (0, pytest.approx(1.2))
    assert images[0].header.frame_id == "agv_7/down_1_color_optical_frame"
    assert markers[0].markers[0].header.frame_id == "agv_7/front_color_optical_frame"


def test_replay_counts_a_bag_of_real_photos_as_the_command_does(ros, cli, data, tmp_path):
    photos = sorted((data / "rebar/val").glob("**/*.jpg"))[:3]
    bag = write_bag(tmp_path / "bag", camera_messages((read_photo(photo), None) for photo in photos))
    with launched(ros, tmp_path, "replay", f"bag:={bag}", f"out:={tmp_path / 'out'}") as launch:
        assert launch.wait(300) == 0
    counts = [
        json.loads(line)["count"] for line in (tmp_path / "out/inspections.jsonl").read_text().splitlines()
    ]
    assert counts == [row["count"] for row in cli("replay", bag, "--json").rows]
    assert len(counts) == 3 and min(counts) > 20


@pytest.mark.parametrize(("name", "cameras"), [("agv", 5), ("manual_rig", 5), ("gateway", 1)])
def test_a_real_rigs_file_starts_and_names_the_absent_hardware(l515s, ros, tmp_path, name, cameras):
    # The shipped files name real dimmers, which a test must not touch.
    shipped = (ROOT / f"config/{name}.yaml").read_text()
    (tmp_path / "rig.yaml").write_text(re.sub(r"/sys/class/pwm|/dev", str(tmp_path), shipped))
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")

    def complaints(text):
        return {array.status[0].name for array in diagnostics if text in array.status[0].message}

    with launched(ros, tmp_path, name, f"rig_file:={tmp_path / 'rig.yaml'}"):
        ros.wait_for(lambda: len(complaints("no camera has serial")) == cameras and complaints("light: "))
        waiting = [*(camera.name for camera in read_rig(tmp_path / "rig.yaml").cameras), "light"]
        node, arm = ("sweep", ["arm", "arm controller"]) if name == "agv" else (name, [])

        def why_the_first_camera_is_awaited():
            lacking = readiness(diagnostics, f"waiting for {', '.join(waiting + arm)}", node)
            return lacking[waiting[0]] if lacking else ""

        # The rig may hear a camera's report later than this test does.
        ros.wait_for(lambda: "no camera has serial" in why_the_first_camera_is_awaited())
        assert "process has died" not in ros.log


def test_a_misspelt_setting_stops_the_launch(ros, tmp_path):
    (tmp_path / "rig.yaml").write_text("gate: {max_brisk: 1}")
    with launched(ros, tmp_path, "agv", f"rig_file:={tmp_path / 'rig.yaml'}") as launch:
        assert launch.wait(120) == 1
    assert (ros.log.count("gate.max_brisk: unknown setting"), "process started" in ros.log) == (1, False)


def test_a_mission_that_ctrl_c_stops_in_a_sweep_goes_on_at_the_next_launch(ros, tmp_path):
    ledger = Ledger(tmp_path / "practice.db")
    location_list.import_list(ledger, DEMO, b"location,x,y,heading,shelf height\nD2-03,2.8,9,90,1.2\n")
    stock_takes.start(ledger, DEMO, "Trial", None, None, ())
    states = ros.collect(MissionState, "/sim/mission/state", LATCHED)
    beats = ros.collect(Stowed, "/sim/sweep/stowed")
    missions = ActionClient(ros.probe, Mission, "/sim/mission")
    with launched(ros, tmp_path, "mission"):
        ros.wait_for(missions.server_is_ready, "the mission action")
        assert ros.result_of(ros.in_the_executor(lambda: missions.send_goal_async(Mission.Goal()))).accepted
        ros.wait_for(lambda: beats and beats[-1].reason == "the arm is in use", "the sweep")
    assert (states[-1].step, states[-1].reason_code) == ("idle", "rig_stopped")
    with launched(ros, tmp_path, "mission"):
        ros.wait_for(lambda: states[-1].step == "idle" and states[-1].locations_done == 1, "its end")
    assert [line.final for line in stock_takes.report(ledger, "Trial").lines] == [True]
