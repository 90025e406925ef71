import re
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
import zstandard
from mcap.writer import CompressionType

from steel_inventory.devices.bag import BagCamera
from steel_inventory.devices.image_messages import color_from, depth_from, intrinsics_from
from steel_inventory.domain.errors import EndOfInput, InputError
from support import bags
from support.bags import camera_messages, write_bag, write_mcap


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


def storage_of(bag):
    return next(path for path in bag.iterdir() if path.suffix != ".yaml")


def assert_clean(frames, count=3):
    for frame, (color, depth) in zip(frames, pairs(count), strict=True):
        assert np.array_equal(frame.color, color)
        assert np.array_equal(frame.depth, depth)


def without_metadata(bag):
    (bag / "metadata.yaml").unlink()


def without_storage_identifier(bag):
    metadata = bag / "metadata.yaml"
    metadata.write_text(re.sub("storage_identifier: .*", "storage_identifier: ''", metadata.read_text()))


def with_empty_metadata(bag):
    (bag / "metadata.yaml").write_text("")


def as_a_lone_zstd_file(bag):
    packed = bag.parent / f"{storage_of(bag).name}.zstd"
    packed.write_bytes(zstandard.compress(storage_of(bag).read_bytes()))
    return packed


def under_an_odd_name(bag):
    return bag.rename(bag.with_name("Lager #2 100%?"))


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
@pytest.mark.parametrize(
    "change",
    [
        without_metadata,
        without_storage_identifier,
        with_empty_metadata,
        as_a_lone_zstd_file,
        under_an_odd_name,
    ],
)
def test_a_bag_as_people_have_it(tmp_path, storage, change):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs()), storage)
    assert_clean(frames_of(change(bag) or bag))


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
@pytest.mark.parametrize("mode", ["FILE", "MESSAGE"])
def test_a_compressed_bag_needs_no_metadata_either(tmp_path, storage, mode):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs()), storage, compression=mode)
    without_metadata(bag)
    assert_clean(frames_of(bag))


def test_a_split_bag_is_read_in_order_and_a_missing_part_is_named(tmp_path):
    (bag := tmp_path / "bag").mkdir()
    messages = list(camera_messages(pairs()))
    for index, number in enumerate((2, 9, 10)):
        part = write_bag(tmp_path / f"part{number}", messages[3 * index : 3 * index + 3])
        storage_of(part).rename(bag / f"bag_{number}.mcap")
    listed = [f"bag_{number}.mcap" for number in (2, 3, 9, 10)]
    (bag / "metadata.yaml").write_text(f"rosbag2_bagfile_information: {{relative_file_paths: {listed}}}")
    assert_clean(frames_of(bag))
    with closing(BagCamera(bag)) as camera:
        assert camera.losses == [f"{bag}: bag_3.mcap is missing, so its frames are too"]


@pytest.mark.parametrize(("encoding", "definition"), [("ros2msg", "not a {definition"), ("unknown", "")])
def test_an_unrelated_topic_whose_type_cannot_be_parsed(tmp_path, encoding, definition):
    mcap = write_mcap(tmp_path / "a.mcap", camera_messages(pairs()), foreign=(encoding, definition))
    assert_clean(frames_of(mcap))
    bag = write_bag(tmp_path / "bag", camera_messages(pairs()), "sqlite3")
    with closing(sqlite3.connect(storage_of(bag))) as database, database:
        database.execute("INSERT INTO topics VALUES (99, '/plc', 'site/msg/Plc', 'cdr', '', '')")
        database.execute("INSERT INTO messages VALUES (99, 99, 0, x'ff')")
        database.execute(
            "INSERT INTO message_definitions VALUES (99, 'site/msg/Plc', ?, ?, '')", (encoding, definition)
        )
    assert_clean(frames_of(bag))


@pytest.mark.parametrize("zeros_follow", [False, True])
@pytest.mark.parametrize(
    "layout",
    [
        {"use_chunking": False},
        {"compression": CompressionType.NONE},
        {"compression": CompressionType.ZSTD, "chunk_size": 9000},
        {"compression": CompressionType.LZ4, "chunk_size": 9000},
    ],
    ids=["no chunks", "one chunk", "zstd", "lz4"],
)
def test_an_mcap_file_cut_by_a_power_loss_gives_what_is_whole_and_says_so(tmp_path, layout, zeros_follow):
    file = write_mcap(tmp_path / "a.mcap", camera_messages(pairs(20)), **layout)
    data = file.read_bytes()
    for share in (0.31, 0.5, 0.77):
        file.write_bytes(data[: int(share * len(data))].ljust(zeros_follow * len(data), b"\0"))
        *frames, last = frames_of(file)
        assert len(frames) + 1 == pytest.approx(20 * share, abs=3)
        assert_clean(frames, len(frames))
        assert np.array_equal(last.color, list(pairs(20))[len(frames)][0])
        with closing(BagCamera(file)) as camera:
            assert "a.mcap: the recording was cut off" in camera.health().message


def test_a_cut_off_database_and_a_file_that_is_no_bag_are_named(tmp_path):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs(40)), "sqlite3")
    storage_of(bag).write_bytes(storage_of(bag).read_bytes()[:50_000])
    with pytest.raises(InputError, match="bag: not a ROS 2 bag, or cut off"):
        list(frames_of(bag))
    for name in ("text.mcap", "text.db3", "text.mcap.zstd", "text.bag"):
        (tmp_path / name).write_text("this is no recording at all")
        with pytest.raises(InputError, match=f"{name}: not a ROS 2 bag"):
            BagCamera(tmp_path / name)


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_bag_is_streamed(tmp_path, storage):
    bag = write_bag(tmp_path / "bag", camera_messages(pairs(150, (240, 320))), storage)
    tracemalloc.start()
    assert sum(1 for _ in frames_of(bag)) == 150
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < sum(path.stat().st_size for path in bag.iterdir()) / 3


def encoded(color, encoding):
    """A flat colour, encoded by the definitions in sensor_msgs."""
    if encoding.startswith("bayer_"):
        cell = np.reshape([color["bgr".index(letter)] for letter in encoding[6:10]], (2, 2))
        mosaic = np.tile(cell, (4, 4))
        return mosaic.astype(np.uint16) * 257 if encoding.endswith("16") else mosaic.astype(np.uint8)
    blue, green, red = color
    grey = 0.299 * red + 0.587 * green + 0.114 * blue
    parts = {"y": 16 + grey * 219 / 255, "u": 128 + (blue - grey) * 0.4957, "v": 128 + (red - grey) * 0.6265}
    order = {"yuv422": "uyvy", "yuv422_yuy2": "yuyv"}.get(encoding, encoding)
    return np.tile(np.reshape([round(parts[letter]) for letter in order], (2, 2)), (8, 4, 1)).astype(np.uint8)


@pytest.mark.parametrize(
    "encoding",
    [
        *("yuyv", "uyvy", "yuv422", "yuv422_yuy2"),
        *(f"bayer_{pattern}{bits}" for pattern in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
    ],
)
def test_a_cameras_own_encodings_give_the_true_colour(encoding):
    color = color_from(bags.raw(encoded((40, 120, 200), encoding), encoding, padding=4))
    assert (color.shape, color.dtype) == ((8, 8, 3), np.uint8)
    assert np.abs(color.astype(int) - (40, 120, 200)).max() <= 2


def test_a_compressed_bayer_mosaic():
    message = bags.compressed(
        "bayer_rggb8; png compressed ", bags.png(encoded((40, 120, 200), "bayer_rggb8"))
    )
    assert color_from(message)[4, 4].tolist() == [40, 120, 200]


@pytest.mark.parametrize(
    ("model", "coefficients"),
    [
        ("", []),
        ("plumb_bob", [0.1, -0.2, 0.001, 0.002]),
        ("rational_polynomial", [0.5, -2.7, 0.001, -0.0003, 1.6, 0.39, -2.5, 1.5]),
        ("equidistant", [0.05, 0.01, 0.0, 0.0]),
    ],
)
def test_any_lens_becomes_plumb_bob_with_five_coefficients(model, coefficients):
    info = replace(
        bags.camera_info(np.zeros((480, 640)), 0), distortion_model=model, d=np.array(coefficients)
    )
    distortion = np.array(intrinsics_from(info).distortion)
    rays, still = np.array([[[x, 0.7 * x, 1.0]] for x in np.linspace(-0.5, 0.5, 11)]), np.zeros(3)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    true = project(rays, still, still, info.k.reshape(3, 3), info.d)[0]
    assert len(distortion) == 5
    assert cv2.projectPoints(rays, still, still, info.k.reshape(3, 3), distortion)[0] == pytest.approx(
        true, abs=1
    )


def test_a_lens_that_plumb_bob_cannot_describe_is_left_out():
    wide = replace(bags.camera_info(np.zeros((1080, 1920)), 0), distortion_model="equidistant", d=np.zeros(4))
    assert intrinsics_from(wide) is None


def test_padded_rows_and_big_endian_depth():
    color, depth = next(pairs())
    assert np.array_equal(color_from(bags.raw(color, "bgr8", padding=5)), color)
    assert np.array_equal(depth_from(bags.raw(depth.astype(">u2"), "16UC1", padding=2)), depth)


def test_depth_out_of_range_is_no_reading():
    metres = np.array([[np.nan, np.inf, -np.inf, -1, 70, 1.2345]], np.float32)
    assert depth_from(bags.raw(metres, "32FC1")).tolist() == [[0, 0, 0, 0, 0, 1235]]
