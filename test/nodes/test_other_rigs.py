import os
import signal
import subprocess
import time

from steel_inventory.imaging.photos import read_frame
from steel_inventory.learning.evaluation.captures import list_captures
from steel_inventory.msg import Inspection, Outcome
from steel_inventory.nodes.outputs import INSPECTIONS_QOS
from steel_inventory.rigs.setup.graph import rig_nodes
from steel_inventory.srv import Inspect
from support.fleet import Recorder, simulate
from support.station import stored


def start(ros, tmp_path, settings):
    path = tmp_path / "rig.yaml"
    cameras = "cameras: [{name: top, source: {type: simulated}}]\nlight: {dimmer: {type: simulated}}"
    path.write_text(f"data_folder: {tmp_path}\n{cameras}\ngate: {{max_brisque: 45}}\n{settings}")
    *rig, simulator = rig_nodes(path)
    ros.nodes.start([simulator])
    simulate(ros)  # a gateway that came up before its belt would record that it was blind
    ros.nodes.start(rig)
    return path


def test_a_gateway_that_watches_depth(ros, cli, tmp_path):
    passages = ros.collect(Inspection, "inspections", INSPECTIONS_QOS)
    watching = "kind: gateway\ngateway: {watch_camera: top, watch_hz: 10, blind_after_sec: 4}"
    recorder = Recorder(ros, start(ros, tmp_path, watching))
    ros.wait_for(lambda: "watching the belt" in ros.log)
    # A busy computer can pause for a second. On a faster belt, that could hide an item, and is reported.
    simulate(ros, belt_items=["insulator", "brace_band", "unknown"], belt_gap_sec=1.25, belt_speed=[0.1])
    ros.wait_for(lambda: len(passages) == 3, "three passages")
    assert [(p.kind, p.direction, p.status, p.item) for p in passages] == [
        ("passage", "in", "identified", "insulator"),
        ("passage", "in", "identified", "brace_band"),
        ("passage", "in", "unknown", ""),
    ]
    ros.wait_for(lambda: (recorder.count("records"), recorder.count("image_raw")) == (3, 6), "the recording")
    replayed = cli("replay", recorder.write(tmp_path / "bag"), "--json").rows
    assert [row["views"][0]["classification"] for row in replayed] == [
        row["views"][0]["classification"] for row in stored(tmp_path)
    ]

    simulate(ros, belt_items=["insulator"], faults=["smeared:top"], belt_speed=[0.15])
    ros.wait_for(lambda: len(passages) == 4, "the unseen item")
    assert (passages[3].status, passages[3].direction) == ("manual_check", "in")
    simulate(ros, faults=["no_depth:top"])
    ros.wait_for(lambda: len(passages) == 5, "the loss of sight")
    assert "items may pass unseen" in passages[4].reasons[0]
    assert len(stored(tmp_path)) == 5


def test_a_gateway_that_stalls_between_two_looks_says_that_it_was_blind(ros, tmp_path):
    start(ros, tmp_path, "kind: gateway\ngateway: {watch_camera: top, watch_hz: 10, blind_after_sec: 2}")
    ros.wait_for(lambda: "watching the belt" in ros.log)
    gateway = ros.nodes.running["gateway"]
    gateway.send_signal(signal.SIGSTOP)
    os.waitpid(gateway.pid, os.WUNTRACED)
    time.sleep(2.1)
    gateway.send_signal(signal.SIGCONT)
    records = ros.wait_for(lambda: stored(tmp_path), "the gap's record")
    assert (records[0]["status"], records[0]["reason_codes"]) == ("manual_check", ["belt_not_watched"])


def test_a_gateway_with_a_photo_eye_and_its_service(ros, tmp_path):
    passages = ros.collect(Inspection, "inspections", INSPECTIONS_QOS)
    start(ros, tmp_path, "kind: gateway\ngateway: {eye_topic: eye, belt_speed_topic: speed, forward: out}")
    ros.wait_for(lambda: "watching the belt" in ros.log)
    simulate(ros, belt_items=["insulator"], belt_speed=[0.15])
    ros.wait_for(lambda: passages, "a passage")
    assert (passages[0].direction, passages[0].item) == ("out", "insulator")
    assert ros.call(Inspect, "gateway/inspect", direction="sideways").outcome.code == Outcome.BAD_INPUT
    assert ros.call(Inspect, "gateway/inspect", direction="in").inspection.direction == "in"
    assert len(stored(tmp_path)) == 2


def test_an_operator_collects_pairs_with_the_hand_placed_frame(ros, tmp_path):
    start(ros, tmp_path, "kind: manual_rig\nmanual_rig: {stops: 3}")
    simulate(ros, location="A-02")
    typed = "A-02\ninsulator\n\n\n\nA-03\n\n\nc\n"
    command = ["python", "-m", "steel_inventory.nodes.console"]
    console = subprocess.run(
        command, input=typed, env=ros.environment, capture_output=True, text=True, timeout=300
    )
    assert (console.returncode, "identified: insulator" in console.stdout) == (0, True), console.stdout
    captures = list_captures(tmp_path / "simulated_rigs/rig/captures")
    assert [capture.item for capture in captures] == ["insulator"] * 3
    frame = read_frame(captures[0].path)
    assert (frame.simulated, frame.depth is not None) == (True, True)
    assert [row["status"] for row in stored(tmp_path)] == ["identified", "manual_check"]
