import json
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import Image

from steel_inventory.devices.image_messages import color_from, depth_from, stamp_ns
from steel_inventory.imaging.photos import read_frame
from steel_inventory.msg import BarCount, Classification, Inspection
from steel_inventory.nodes.outputs import INSPECTIONS_QOS
from steel_inventory.rigs.setup.graph import replay_nodes
from support.bags import camera_messages, write_bag
from support.pictures import bundle, scene
from support.ros import ROOT


def test_real_photos_and_pairs_give_the_command_lines_results(ros, cli, data, tmp_path):
    files = sorted((data / "rebar/val").glob("*.jpg"))[:3] + sorted(
        (data / "realsense/cartons").glob("*_color.png")
    )
    files += [
        min((data / "rgbd/two-classes" / name).glob("*_color.png"))
        for name in ("apple/apple_1", "ball/ball_1")
    ]
    frames = [read_frame(file) for file in files]
    bag = write_bag(
        tmp_path / "bag", camera_messages([(f.color, f.depth) for f in frames], skew_ns=3_000_000)
    )
    inspections = ros.collect(Inspection, "inspections", INSPECTIONS_QOS)
    counts, answers = (
        ros.collect(BarCount, "bar_counter/result"),
        ros.collect(Classification, "classifier/result"),
    )
    colors = ros.collect(Image, "camera/color/image_raw")
    depths = ros.collect(Image, "camera/aligned_depth_to_color/image_raw")

    camera, *publishers = replay_nodes({"type": "bag", "path": str(bag)})
    ros.nodes.start(publishers)
    ros.wait_until_all_heard()
    ros.nodes.start([camera])
    assert ros.exit_status("replay") == 0
    ros.wait_for(lambda: len(inspections) == len(counts) == len(answers) == len(files), "every result")

    assert len({process.pid for process in ros.nodes.running.values()}) == 4
    replayed = cli("replay", bag, "--json").rows
    assert [(m.status, m.item or None, None if m.count < 0 else m.count) for m in inspections] == [
        (row["status"], row["item"], row["count"]) for row in replayed
    ]
    assert all(message.count > 40 for message in inspections[:3])
    for message, row in zip(counts, cli("count", *files, "--json").rows, strict=True):
        assert (message.status, message.count) == (row["status"], row["count"] or BarCount.NO_COUNT)
        assert [(bar.x, bar.y, bar.score) for bar in message.bars] == [
            (b["x"], b["y"], b["score"]) for b in row["bars"]
        ]
    for message, row in zip(answers, cli("classify", *files, "--json").rows, strict=True):
        assert (message.status, message.item or None) == (row["status"], row["item"])
        assert dict(zip(message.items, message.probabilities, strict=True)) == row["probabilities"]
    assert [message.used_depth for message in answers] == [False] * 3 + [True] * 4

    verdicts = cli("quality", *files, "--json").rows
    findings = [message.findings[0] for message in inspections]
    assert [f.verdict.brisque for f in findings] == [row["brisque"] for row in verdicts]
    accepted = {
        stamp_ns(f): frame
        for f, frame, row in zip(findings, frames, verdicts, strict=True)
        if row["accepted"]
    }
    assert 0 < len(accepted) < len(files)
    with_depth = [stamp for stamp, frame in accepted.items() if frame.depth is not None]
    ros.wait_for(
        lambda: len(colors) >= len(accepted) and len(depths) >= len(with_depth) > 0, "the accepted pairs"
    )
    assert [stamp_ns(image) for image in colors] == list(accepted)
    assert all(color_from(image).shape == accepted[stamp_ns(image)].color.shape for image in colors)
    assert all(np.array_equal(depth_from(image), accepted[stamp_ns(image)].depth) for image in depths)


def test_the_demo_counts_the_users_photos_and_names_a_bad_one(ros, tmp_path):
    picture, labels = bundle()
    cv2.imwrite(str(tmp_path / "mein Bündel.png"), picture)
    (tmp_path / "notes.jpg").write_text("not a picture")
    command = ["python", "-m", "steel_inventory.nodes.demo", "notes.jpg", "mein Bündel.png"]
    demo = subprocess.run(
        command, cwd=tmp_path, env=ros.environment, capture_output=True, text=True, timeout=300
    )
    assert demo.returncode == 1
    assert "notes.jpg: not a JPEG" in demo.stdout
    assert f"{len(labels)} bars" in demo.stdout
    assert len(list(tmp_path.glob("demo-output/*/mein Bündel_marked.jpg"))) == 1


@pytest.fixture
def launch(ros):
    pytest.importorskip("launch_ros", reason="ros2 launch comes only with a ROS 2 installation")

    def run(*arguments):
        command = [shutil.which("ros2"), "launch", "steel_inventory", "replay.launch.py", *arguments]
        return subprocess.run(
            command, cwd=ROOT, env=ros.environment, capture_output=True, text=True, timeout=300
        )

    return run


def test_the_launch_file_replays_a_bag_and_ends(ros, launch, cli, tmp_path):
    bag = write_bag(tmp_path / "my bag", camera_messages([(bundle()[0], None), (scene(), None)]))
    inspections = ros.collect(Inspection, "/yard/inspections", INSPECTIONS_QOS)
    finished = launch(f"bag:={bag}", f"out:={tmp_path / 'out'}", "namespace:=yard")
    assert finished.returncode == 0, finished.stdout
    saved = [json.loads(line) for line in (tmp_path / "out/inspections.jsonl").read_text().splitlines()]
    expected = [(row["status"], row["count"]) for row in cli("replay", bag, "--json").rows]
    assert [(row["status"], row["count"]) for row in saved] == expected
    assert [message.id for message in inspections] == [row["id"] for row in saved]


def test_the_launch_file_fails_on_a_missing_bag(launch, tmp_path):
    finished = launch(f"bag:={tmp_path / 'absent'}")
    assert finished.returncode == 1
    assert "absent: no such bag" in finished.stdout
