import os
import signal

import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.domain.errors import DeviceError
from steel_inventory.msg import Outcome
from steel_inventory.nodes.clients import CameraClient
from steel_inventory.nodes.frame_messages import frame_from, header, image_message
from steel_inventory.nodes.transforms import transform_of
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.capture import CaptureSettings, capture
from steel_inventory.rigs.setup.cameras import CameraSettings
from steel_inventory.rigs.setup.description import RigDescription
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.rigs.setup.graph import NodeSpec
from steel_inventory.srv import Grab, SetLevel
from support.hardware import pwm_chip
from support.pictures import toy_pair


def latest(diagnostics, name):
    return next(
        (array.status[0] for array in reversed(diagnostics) if array.status[0].name == name),
        DiagnosticStatus(),
    )


def test_each_camera_reports_itself_and_a_killed_one_costs_only_its_own_view(l515s, ros, tmp_path):
    names = {"left": "001", "right": "002", "absent": "003"}
    lines = [
        f"  - {{name: {name}, source: {{type: l515, serial: {serial}}}}}" for name, serial in names.items()
    ]
    (tmp_path / "rig.yaml").write_text("\n".join(["cameras:", *lines]))
    l515s.plug("001")
    l515s.plug("002")
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
    ros.nodes.start(NodeSpec("camera", name, {"rig_file": str(tmp_path / "rig.yaml")}) for name in names)
    ros.wait_for(lambda: all("streaming" in latest(diagnostics, name).message for name in ("left", "right")))
    ros.wait_for(lambda: latest(diagnostics, "absent").level == DiagnosticStatus.ERROR)
    assert latest(diagnostics, "absent").message.startswith("absent: no camera has serial 003")
    assert latest(diagnostics, "left").hardware_id == "001"
    assert {value.key: value.value for value in latest(diagnostics, "left").values}["valid depth"] == "1.0"

    cameras = {name: CameraClient(ros.probe, name, timeout_sec=8) for name in names}
    frame = cameras["right"].grab(0)
    assert (frame.depth.max(), frame.intrinsics.fx, frame.frame_id) == (
        1000,
        135.6,
        "right_color_optical_frame",
    )
    ros.nodes.running["right"].kill()
    taken = capture(cameras, None, GateLimits(max_brisque=1000), CaptureSettings(retries=0))
    assert [(view.camera, view.gate.accepted) for view in taken.views] == [("left", True)]
    assert [failure.values["camera"] for failure in taken.failures] == ["right", "absent"]
    assert "check that its node runs" in taken.failures[0].sentence


@pytest.mark.parametrize("qos", [10, qos_profile_sensor_data], ids=["reliable", "best_effort"])
def test_a_topic_source_takes_either_qos_and_names_the_silent_topic(ros, qos):
    pytest.importorskip("message_filters", reason="message_filters comes only with a ROS 2 installation")
    source = {"source.type": "topics", "source.color_topic": "/rs/color", "source.depth_topic": "/rs/depth"}
    ros.nodes.start([NodeSpec("camera", "top", source)])
    publishers = [ros.probe.create_publisher(Image, topic, qos) for topic in ("/rs/color", "/rs/depth")]
    pictures, playing = toy_pair("dome", 1), {"stamp": 10**12, "topics": 1}

    def play():
        playing["stamp"] += 10**8
        for publisher, picture in list(zip(publishers, pictures, strict=True))[: playing["topics"]]:
            publisher.publish(image_message(picture, header(playing["stamp"])))

    ros.probe.create_timer(0.05, play)
    ros.wait_for(lambda: ros.call(Grab, "top/grab").outcome.message.startswith("/rs/depth is silent"))
    playing["topics"] = 2
    ros.wait_for(lambda: ros.call(Grab, "top/grab").outcome.code == Outcome.OK)
    playing["stamp"] = 0
    view = ros.call(Grab, "top/grab", delay_sec=0.5).view
    assert 0 < stamp_ns(view.color) < 10**12
    assert (frame_from(view).depth == pictures[1]).all()


def test_a_topic_source_without_depth_names_its_silent_topic(ros):
    ros.nodes.start([NodeSpec("camera", "top", {"source.type": "topics", "source.color_topic": "/rs/color"})])
    camera = CameraClient(ros.probe, "top", timeout_sec=60)
    with pytest.raises(DeviceError, match="/rs/color is silent"):
        camera.grab(0)
    publisher = ros.probe.create_publisher(Image, "/rs/color", qos_profile_sensor_data)
    ros.probe.create_timer(0.05, lambda: publisher.publish(image_message(toy_pair("dome", 1)[0], header(5))))
    ros.wait_for(lambda: stamp_ns(ros.call(Grab, "top/grab").view.color) == 5)


def test_a_camera_that_looks_down_has_its_optical_axis_down():
    mount = {"parent_frame": "arm", "xyz_m": [1, 2, 3], "rpy_rad": [0, 1.5708, 0]}
    camera = CameraSettings(name="a", source={"type": "simulated"}, mount=mount)
    link, optical = map(transform_of, RigDescription(Rig()).camera_joints(camera))
    assert (link.header.frame_id, link.child_frame_id, optical.child_frame_id) == (
        "arm",
        "a_link",
        "a_color_optical_frame",
    )
    first, second = (
        Rotation.from_quat([getattr(t.transform.rotation, axis) for axis in "xyzw"]) for t in (link, optical)
    )
    assert (first * second).apply([0, 0, 1]) == pytest.approx([0, 0, -1], abs=1e-4)
    assert (first * second).apply([1, 0, 0]) == pytest.approx([0, -1, 0], abs=1e-4)


def test_static_transforms_are_latched(ros):
    messages = pytest.importorskip("tf2_msgs.msg", reason="tf2_msgs comes only with a ROS 2 installation")
    ros.nodes.start([NodeSpec("camera", "top", {"source.type": "simulated", "mount.parent_frame": "gate"})])
    ros.wait_for(lambda: ros.probe.count_publishers("/tf_static"))
    heard = ros.collect(
        messages.TFMessage, "/tf_static", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    assert [t.child_frame_id for t in ros.wait_for(lambda: heard)[0].transforms] == [
        "top_link",
        "top_color_optical_frame",
    ]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_the_light_goes_off_on_every_exit(gardasoft, ros, how):
    ros.nodes.start([NodeSpec("light", "light", {"dimmer.type": "gardasoft", "dimmer.port": gardasoft.port})])
    assert ros.call(SetLevel, "light/set_level", level=0.7).outcome.code == Outcome.OK
    assert gardasoft.percent == 70
    ros.nodes.running["light"].send_signal(how)
    ros.wait_for(lambda: gardasoft.percent == 0, "the light to go off")


def test_a_node_stops_whichever_of_its_threads_gets_the_signal(gardasoft, ros):
    """On a busy computer any running thread may take a signal. Here a thread's own number sends it there."""
    ros.nodes.start([NodeSpec("light", "light", {"dimmer.type": "gardasoft", "dimmer.port": gardasoft.port})])
    ros.call(SetLevel, "light/set_level", level=0.7)
    threads = psutil.Process(ros.nodes.running["light"].pid).threads()
    os.kill(threads[-1].id, signal.SIGINT)
    assert (ros.exit_status("light"), gardasoft.percent) == (0, 0)


def test_a_clamped_level_is_reported(gardasoft, ros):
    gardasoft.max_percent = 50
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
    ros.nodes.start([NodeSpec("light", "light", {"dimmer.type": "gardasoft", "dimmer.port": gardasoft.port})])
    assert ros.call(SetLevel, "light/set_level", level=1.5).outcome.code == Outcome.BAD_INPUT
    assert "clamped" in ros.call(SetLevel, "light/set_level", level=0.7).outcome.message
    ros.wait_for(lambda: latest(diagnostics, "light").level == DiagnosticStatus.ERROR)

    ros.call(SetLevel, "light/set_level", level=0.4)  # the node repeats its level, and a clamp hides an event
    gardasoft.event = (1, 131)  # a controller tells of this once, perhaps between two reports
    for _ in range(2):
        ros.call(SetLevel, "light/set_level", level=0.4)
    ros.wait_for(
        lambda: "after: light: the controller reports Evt1,131" in latest(diagnostics, "light").message
    )


def test_a_forgotten_light_goes_off(ros, tmp_path):
    duty = pwm_chip(tmp_path / "chip") / "pwm0/duty_cycle"
    ros.nodes.start(
        [
            NodeSpec(
                "light",
                "light",
                {"dimmer.type": "pwm", "dimmer.chip": str(tmp_path / "chip"), "off_after_sec": 3},
            )
        ]
    )
    ros.call(SetLevel, "light/set_level", level=0.5)
    ros.wait_for(lambda: duty.read_text() == "20000")
    ros.wait_for(lambda: duty.read_text() == "0")
