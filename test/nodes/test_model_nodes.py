import numpy as np
import pytest
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from steel_inventory.devices.image_messages import color_from, stamp_ns
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.msg import BarCount, Classification, Outcome, View
from steel_inventory.nodes.frame_messages import frame_from, header, image_message, view_message
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.vote import VoteSettings
from steel_inventory.rigs.setup.graph import NodeSpec
from steel_inventory.srv import Classify, Count
from support.pictures import bundle, toy_pair


def test_the_counter_publishes_count_picture_and_markers_in_3d(ros):
    picture, labels = bundle()
    depth = np.tile(np.linspace(1000, 2000, 640).astype(np.uint16), (480, 1))
    view = view_message(Frame(picture, depth, Intrinsics(600, 600, 320, 240), frame_id="front"))
    pictures, markers = (
        ros.collect(Image, "bar_counter/marked_image"),
        ros.collect(MarkerArray, "bar_counter/markers"),
    )
    ros.nodes.start([NodeSpec("bar_counter", "bar_counter")])
    ros.wait_until_all_heard()

    refused = ros.call(Count, "bar_counter/count", view=view, region=[0, 0, 9000, 10]).outcome
    assert (refused.code, "does not lie in the 640x480" in refused.message) == (Outcome.BAD_INPUT, True)
    assert ros.call(Count, "bar_counter/count", view=View()).outcome.code == Outcome.BAD_INPUT
    result = ros.call(Count, "bar_counter/count", view=view).result
    ros.wait_for(lambda: pictures and markers, "the picture and the markers")

    assert result.count == len(labels)
    assert not np.array_equal(color_from(pictures[0]), picture)
    sure = markers[0].markers[0]
    assert sure.header.frame_id == "front"
    for bar, point in zip([bar for bar in result.bars if not bar.doubtful], sure.points, strict=True):
        assert point.z == pytest.approx(1 + bar.x / 640, abs=0.03)
        assert (point.x, point.y) == pytest.approx(
            ((bar.x - 320) * point.z / 600, (bar.y - 240) * point.z / 600)
        )


def test_the_counter_follows_a_best_effort_colour_topic(ros):
    picture, labels = bundle()
    results = ros.collect(BarCount, "bar_counter/result")
    camera = ros.probe.create_publisher(Image, "eye/image", qos_profile_sensor_data)
    ros.nodes.start([NodeSpec("bar_counter", "bar_counter", {"color_topic": "eye/image"})])
    message = image_message(picture, header(7))
    ros.wait_for(lambda: results, "a count", meanwhile=lambda: camera.publish(message))
    assert (results[0].count, stamp_ns(results[0])) == (len(labels), 7)


def test_the_classifier_pairs_topics_and_survives_a_looping_bag(ros):
    pytest.importorskip("message_filters", reason="message_filters comes only with a ROS 2 installation")
    frame = Frame(*toy_pair("dome", 1))
    results = ros.collect(Classification, "classifier/result")
    colors, depths = (ros.probe.create_publisher(Image, topic, 10) for topic in ("color", "depth"))
    ros.nodes.start([NodeSpec("classifier", "classifier", {"color_topic": "color", "depth_topic": "depth"})])
    now = 100 * 10**9

    def publish(with_depth=True):
        nonlocal now
        now += 10**8
        colors.publish(image_message(frame.color, header(now)))
        if with_depth:
            depths.publish(image_message(frame.depth, header(now + 4_000_000)))

    ros.wait_for(lambda: results, "a result", meanwhile=publish)
    assert results[0].used_depth
    ros.wait_for(
        lambda: "/depth is silent" in ros.log, "the warning", meanwhile=lambda: publish(with_depth=False)
    )
    now = 0
    ros.wait_for(lambda: stamp_ns(results[-1]) < 50 * 10**9, "a result after the loop", meanwhile=publish)


def test_the_vote_weights_are_settings(ros, tmp_path):
    (tmp_path / "rig.yaml").write_text("classifier:\n  color_weight: 0.9\n  min_probability: 0.8\n")
    ros.nodes.start(
        [NodeSpec("classifier", "classifier", {"rig_file": str(tmp_path / "rig.yaml"), "color_weight": 0})]
    )
    frame = Frame(*toy_pair("block", 1))

    result = ros.call(Classify, "classifier/classify", view=view_message(frame)).result
    assert list(result.probabilities) == list(
        Classifier(vote=VoteSettings(depth_weight=1)).classify(frame).probabilities.values()
    )
    assert list(result.probabilities) != list(Classifier().classify(frame).probabilities.values())
    assert (
        ros.call(GetParameters, "classifier/get_parameters", names=["min_probability"]).values[0].double_value
        == 0.8
    )
    change = Parameter(
        name="min_probability", value=ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=0.6)
    )
    assert not ros.call(SetParameters, "classifier/set_parameters", parameters=[change]).results[0].successful


def test_a_misspelt_parameter_or_a_missing_model_stops_the_start(ros, tmp_path):
    ros.nodes.start([NodeSpec("classifier", "classifier", {"colour_weight": 0.5})])
    ros.nodes.start([NodeSpec("bar_counter", "bar_counter", {"model": str(tmp_path / "absent")})])
    assert (ros.exit_status("classifier"), ros.exit_status("bar_counter")) == (1, 1)
    assert "colour_weight: unknown setting" in ros.log
    assert "absent/card.json: No such file" in ros.log


def test_rare_encodings_go_through_cv_bridge():
    pytest.importorskip("cv_bridge", reason="cv_bridge comes only with a ROS 2 installation")
    mosaic = np.zeros((8, 8), np.uint8)
    mosaic[::2, ::2] = 200
    image = Image(height=8, width=8, step=8, encoding="bayer_rggb8", data=mosaic.tobytes())
    assert frame_from(View(color=image)).color[4, 4].tolist() == [0, 0, 200]
