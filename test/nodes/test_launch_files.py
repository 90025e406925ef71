import os
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest
from diagnostic_msgs.msg import DiagnosticArray

from support.fleet import Fleet
from support.ros import ROOT
from support.station import stored

pytest.importorskip("launch_ros", reason="ros2 launch comes only with a ROS 2 installation")


@contextmanager
def launched(ros, tmp_path, name, *arguments):
    command = [
        "ros2",
        "launch",
        "steel_inventory",
        f"{name}.launch.py",
        f"data_folder:={tmp_path}",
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


def test_the_simulation_in_a_namespace_respawns_a_killed_camera(ros, tmp_path):
    with launched(ros, tmp_path, "sim", "namespace:=agv_7"):
        fleet = Fleet(ros, "/agv_7")
        diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
        os.kill(
            int(re.search(r"\[camera-2\]: process started with pid \[(\d+)\]", ros.log)[1]), signal.SIGKILL
        )
        ros.wait_for(lambda: ros.log.count("[camera-2]: process started") == 2, "the respawn")
        diagnostics.clear()
        ros.wait_for(lambda: any(array.status[0].name == "agv_7/front" for array in diagnostics))
        assert fleet.sweep("A-01").status == "counted"
    assert len(stored(tmp_path)) == 1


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
        assert "process has died" not in ros.log


def test_a_misspelt_setting_stops_the_launch(ros, tmp_path):
    (tmp_path / "rig.yaml").write_text("gate: {max_brisk: 1}")
    with launched(ros, tmp_path, "agv", f"rig_file:={tmp_path / 'rig.yaml'}") as launch:
        assert launch.wait(120) == 1
    assert "gate.max_brisk: unknown setting" in ros.log
