"""The driver on the real pyrealsense2, as far as that goes without a camera."""

import json
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from steel_inventory.devices.realsense.camera import RealSenseCamera
from steel_inventory.devices.realsense.settings import L515Settings, RecordingSettings
from support.hardware import eventually

rs = pytest.importorskip("pyrealsense2", reason="needs the l515 extra and libusb", exc_type=ImportError)


def play(path):
    return closing(RealSenseCamera(RecordingSettings(type="realsense_recording", path=path), "optical", 30))


def add_stream(sensor, lens, stream, pixel_format, uid):
    intrinsics = rs.intrinsics()
    for name in ("width", "height", "ppx", "ppy", "fx", "fy"):
        setattr(intrinsics, name, lens[name])
    intrinsics.model, intrinsics.coeffs = getattr(rs.distortion, lens["model"]), lens["coeffs_k1_k2_p1_p2_k3"]
    video = rs.video_stream()
    video.type, video.fmt, video.uid, video.index, video.fps = stream, pixel_format, uid, 0, 30
    video.width, video.height, video.intrinsics = lens["width"], lens["height"], intrinsics
    video.bpp = 2 if stream == rs.stream.depth else 3
    return sensor.add_video_stream(video, True)


def record_a_wall(path, calibration, raw_depth=None):
    device = rs.software_device()
    depth_sensor, color_sensor = device.add_sensor("Depth"), device.add_sensor("Color")
    depth_sensor.add_read_only_option(rs.option.depth_units, calibration["depth_unit_mm"] / 1000)
    depth = add_stream(depth_sensor, calibration["depth"], rs.stream.depth, rs.format.z16, 0)
    color = add_stream(color_sensor, calibration["color"], rs.stream.color, rs.format.rgb8, 1)
    extrinsics = rs.extrinsics()
    extrinsics.rotation = calibration["depth_to_color"]["rotation_as_listed"]
    extrinsics.translation = [mm / 1000 for mm in calibration["depth_to_color"]["translation_mm"]]
    depth.register_extrinsics_to(color, extrinsics)
    recorder = rs.recorder(str(path), device)
    streams = [
        (depth_sensor, depth, np.full((768, 1024), 4000, np.uint16) if raw_depth is None else raw_depth),
        (color_sensor, color, np.full((1080, 1920, 3), (200, 100, 50), np.uint8)),
    ]
    queue = rs.frame_queue(20)
    for sensor, profile, _ in streams:
        sensor.open(profile)
        sensor.start(queue)
    for number in range(1, 5):
        for sensor, profile, pixels in streams:
            frame = rs.software_video_frame()
            frame.pixels, frame.stride, frame.bpp = pixels, pixels[0].nbytes, pixels[0, 0].nbytes
            frame.timestamp, frame.domain, frame.frame_number = (
                number * 33.3,
                rs.timestamp_domain.hardware_clock,
                number,
            )
            frame.profile = profile.as_video_stream_profile()
            sensor.on_video_frame(frame)
        time.sleep(0.1)  # playback keeps the recording's pace
    for sensor, _, _ in streams:
        sensor.stop()
        sensor.close()
    del recorder


def test_a_wall_at_one_metre_reads_1000_with_a_real_l515s_calibration(data, tmp_path):
    calibration = json.loads((data / "realsense/l515-calibration.json").read_text())
    record_a_wall(tmp_path / "wall.bag", calibration)
    with play(tmp_path / "wall.bag") as camera:
        frames = [camera.grab(0) for _ in range(20)]  # more than the SDK's pool holds
    frame = frames[-1]
    assert (frame.color.shape, frame.depth.shape) == ((1080, 1920, 3), (1080, 1920))
    assert frame.color[0, 0].tolist() == [50, 100, 200]
    assert np.unique(frame.depth[100:-100, 200:-200]).tolist() == [1000]
    assert frame.intrinsics.cy == pytest.approx(calibration["color"]["ppy"])


def test_depth_lies_within_two_pixels_of_colour_all_over_an_l515s_picture(data, tmp_path):
    calibration = json.loads((data / "realsense/l515-calibration.json").read_text())
    depth_lens, color_lens, to_color = (calibration[key] for key in ("depth", "color", "depth_to_color"))
    raw_depth, studs = np.full((768, 1024), 4000, np.uint16), []
    for row in range(40, 760, 40):
        for column in range(20, 1010, 40):
            raw_depth[row - 4 : row + 5, column - 4 : column + 5] = 3920
            ray = [
                (column - depth_lens["ppx"]) / depth_lens["fx"],
                (row - depth_lens["ppy"]) / depth_lens["fy"],
                1,
            ]
            studs.append(0.98 * np.array(ray))
    turn = np.reshape(to_color["rotation_as_listed"], (3, 3))  # column by column
    in_color = np.array(studs) @ turn + np.array(to_color["translation_mm"]) / 1000
    matrix = np.array(
        [[color_lens["fx"], 0, color_lens["ppx"]], [0, color_lens["fy"], color_lens["ppy"]], [0, 0, 1]]
    )
    distortion = np.array(color_lens["coeffs_k1_k2_p1_p2_k3"])
    seen = cv2.projectPoints(in_color, np.zeros(3), np.zeros(3), matrix, distortion)[0][:, 0]
    seen = seen[((seen > 30) & (seen < (1890, 1050))).all(axis=1)]

    record_a_wall(tmp_path / "studs.bag", calibration, raw_depth)
    with play(tmp_path / "studs.bag") as camera:
        depth = camera.grab(0).depth
    centres = cv2.connectedComponentsWithStats((depth == 980).astype(np.uint8))[3][1:]
    errors = np.linalg.norm(seen[:, None] - centres, axis=2).min(axis=1)
    print(f"{len(seen)} studs, worst {errors.max():.2f} px")
    assert len(seen) > 250
    assert errors.max() <= 2


def test_a_real_recording_comes_out_aligned_in_millimetres(data):
    with play(data / "realsense/d435-one-frame.bag") as camera:
        frame = camera.grab(0)
        assert camera.peek().shape[1] == 160
    assert frame.depth.shape == frame.color.shape[:2]
    assert (frame.depth > 0).mean() > 0.5
    assert 200 < np.median(frame.depth[frame.depth > 0]) < 5000


def test_an_absent_serial_is_named():
    with closing(RealSenseCamera(L515Settings(type="l515", serial="none-such"), "optical", 1)) as camera:
        assert "no camera has serial none-such" in eventually(
            lambda: (h := camera.health()).level == "error" and h.message
        )
