import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest

from steel_inventory.devices.bag import BagCamera
from steel_inventory.devices.image_messages import color_from, depth_from
from steel_inventory.domain.errors import EndOfInput, InputError
from support import bags
from support.bags import camera_messages, write_bag


def pairs(count=3, shape=(24, 32)):
    rng = np.random.default_rng(0)
    for index in range(count):
        depth = rng.integers(900, 1100, shape).astype(np.uint16) + 100 * (index % 10)
        depth[:3], depth[10, 5:9] = 0, 0
        yield rng.integers(0, 256, (*shape, 3), np.uint8), depth


def frames_of(path):
    with closing(BagCamera(path)) as camera:
        for _ in range(camera.frames):
            yield camera.grab(0)
        with pytest.raises(EndOfInput):
            camera.grab(0)


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
@pytest.mark.parametrize(
    "form",
    [
        {"prefix": "/camera"},
        {"prefix": "/camera/camera", "color": "bgr8"},
        {"color": "compressed", "depth": "16UC1; compressedDepth"},
        {"depth": "16UC1; compressedDepth png"},
        {"depth": "16UC1; compressedDepth rvl"},
        {"depth": "32FC1"},
        {"depth": "32FC1; compressedDepth png"},
        {"skew_ns": 12_000_000, "period_ns": 33_000_000},
        {"skew_ns": -12_000_000, "period_ns": 33_000_000},
    ],
    ids=str,
)
def test_every_form_gives_the_same_frames(tmp_path, storage, form):
    frames = list(frames_of(write_bag(tmp_path / "bag", camera_messages(pairs(), **form), storage)))
    for frame, (color, depth) in zip(frames, pairs(), strict=True):
        assert np.array_equal(frame.color, color)
        assert np.array_equal(frame.depth, depth)
        assert frame.intrinsics.fx == bags.FOCAL_PX


@pytest.mark.parametrize(
    ("storage", "inner"), [("sqlite3", "*.db3"), ("mcap", "*.mcap"), ("mcap", "metadata.yaml")]
)
def test_a_file_inside_the_bag_will_do(tmp_path, storage, inner):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs()), storage)
    assert len(list(frames_of(next(bag.glob(inner))))) == 3


def test_a_humble_bag_has_no_message_definitions(tmp_path):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs()), "sqlite3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;")
    assert len(list(frames_of(bag))) == 3


def test_a_frame_whose_depth_was_dropped_does_not_borrow_another(tmp_path):
    listed = [(color, None if index == 1 else depth) for index, (color, depth) in enumerate(pairs())]
    frames = frames_of(write_bag(tmp_path / "bag", camera_messages(listed)))
    assert [frame.depth is None for frame in frames] == [False, True, False]


def test_two_cameras_and_a_compressed_copy(tmp_path):
    messages = [*camera_messages(pairs(), "/left"), *camera_messages(pairs(), "/right")]
    messages += camera_messages([(color, None) for color, _ in pairs()], "/left", color="compressed")
    assert (
        sorted(frame.name for frame in frames_of(write_bag(tmp_path / "bag", messages)))
        == ["/left"] * 3 + ["/right"] * 3
    )


def test_colour_only_under_another_drivers_name(tmp_path):
    bag = write_bag(
        tmp_path / "bag", [("/usb_cam/image_raw", bags.raw(color, "bgr8")) for color, _ in pairs()]
    )
    assert [frame.depth for frame in frames_of(bag)] == [None] * 3


def test_a_bag_without_colour_lists_what_it_holds(tmp_path):
    depth = bags.raw(next(pairs())[1], "16UC1")
    bag = write_bag(
        tmp_path / "bag", [("/chatter", bags.TYPES["std_msgs/msg/String"]("hi")), ("/depth/image", depth)]
    )
    with pytest.raises(InputError, match=r"It holds: /chatter \(std_msgs/msg/String, 1\), /depth/image"):
        BagCamera(bag)


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_cut_off_bag_is_named(tmp_path, storage):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs(40)), storage)
    file = next(path for path in bag.iterdir() if path.suffix != ".yaml")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match="bag: not a ROS 2 bag, or cut off"):
        list(frames_of(bag))


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_bag_is_streamed(tmp_path, storage):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs(150, (240, 320))), storage)
    tracemalloc.start()
    assert sum(1 for _ in frames_of(bag)) == 150
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < sum(path.stat().st_size for path in bag.iterdir()) / 3


def test_padded_rows_and_big_endian_depth():
    color, depth = next(pairs())
    assert np.array_equal(color_from(bags.raw(color, "bgr8", padding=5)), color)
    assert np.array_equal(depth_from(bags.raw(depth.astype(">u2"), "16UC1", padding=2)), depth)


def test_depth_out_of_range_is_no_reading():
    metres = np.array([[np.nan, np.inf, -np.inf, -1, 70, 1.2345]], np.float32)
    assert depth_from(bags.raw(metres, "32FC1")).tolist() == [[0, 0, 0, 0, 0, 1235]]
