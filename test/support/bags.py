"""Writing real bags, as realsense2_camera and image_transport would fill them."""

import struct

import cv2
import numpy as np
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
TYPES = STORE.types
START_NS = 1_700_000_000 * 10**9
FOCAL_PX = 600.0


def header(stamp):
    time = TYPES["builtin_interfaces/msg/Time"](stamp // 10**9, stamp % 10**9)
    return TYPES["std_msgs/msg/Header"](time, "camera_color_optical_frame")


def raw(pixels, encoding, stamp=START_NS, padding=0):
    rows = np.pad(
        np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding))
    )
    big_endian = int(pixels.dtype.byteorder == ">")
    image = TYPES["sensor_msgs/msg/Image"]
    return image(header(stamp), *pixels.shape[:2], encoding, big_endian, rows.shape[1], rows.ravel())


def compressed(form, payload, stamp=START_NS):
    return TYPES["sensor_msgs/msg/CompressedImage"](header(stamp), form, np.frombuffer(payload, np.uint8))


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def rvl(depth):
    numbers, previous, values = [], 0, depth.ravel().tolist()
    at = 0
    while at < len(values):
        start = next((i for i in range(at, len(values)) if values[i]), len(values))
        end = next((i for i in range(start, len(values)) if not values[i]), len(values))
        numbers += [start - at, end - start]
        for value in values[start:end]:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        at = end
    digits = ""
    for number in numbers:
        octal = f"{number:o}"[::-1]
        digits += "".join(f"{int(digit) + 8:x}" for digit in octal[:-1]) + octal[-1]
    words = [int(digits[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", depth.shape[1], depth.shape[0], *words)


def color_message(color, form, stamp):
    if form == "compressed":
        return "/compressed", compressed("rgb8; png compressed bgr8", png(color), stamp)
    return "", raw(color[..., ::-1] if form == "rgb8" else color, form, stamp)


def depth_message(depth, form, stamp):
    metres = np.where(depth > 0, depth / 1000, np.nan).astype(np.float32)
    if form in ("16UC1", "32FC1"):
        return "", raw(depth if form == "16UC1" else metres, form, stamp)
    scale, offset = 100.0 * 101, 1 - 100.0 * 101 / 10
    if form.startswith("32FC1"):
        depth = np.nan_to_num(scale / metres + offset).astype(np.uint16)
    payload = struct.pack("<iff", 0, scale, offset) + (rvl(depth) if form.endswith("rvl") else png(depth))
    return "/compressedDepth", compressed(form, payload, stamp)


def camera_info(color, stamp):
    height, width = color.shape[:2]
    k = np.array([FOCAL_PX, 0, width / 2, 0, FOCAL_PX, height / 2, 0, 0, 1])
    roi = TYPES["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
    info = TYPES["sensor_msgs/msg/CameraInfo"]
    return info(
        header(stamp), height, width, "plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12), 0, 0, roi
    )


def camera_messages(pairs, prefix="/camera/camera", color="rgb8", depth="16UC1", skew_ns=0, period_ns=10**9):
    for index, (picture, distances) in enumerate(pairs):
        stamp = START_NS + index * period_ns
        suffix, message = color_message(picture, color, stamp)
        yield f"{prefix}/color/image_raw{suffix}", message
        yield f"{prefix}/color/camera_info", camera_info(picture, stamp)
        if distances is not None:
            suffix, message = depth_message(distances, depth, stamp + skew_ns)
            yield f"{prefix}/aligned_depth_to_color/image_raw{suffix}", message


def write_bag(path, messages, storage="mcap", compression=None):
    connections, writer = {}, Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        for index, (topic, message) in enumerate(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            writer.write(
                connections[topic], START_NS + index, STORE.serialize_cdr(message, message.__msgtype__)
            )
    return path


def write_mcap(path, messages, foreign=None, **layout):
    """A lone file by the format's own writer. `foreign` is another topic's schema encoding and definition."""
    channels = {}
    with path.open("wb") as file:
        writer = McapWriter(file, **layout)
        writer.start(profile="ros2")
        if foreign:
            schema = writer.register_schema("site/msg/Plc", foreign[0], foreign[1].encode())
            writer.add_message(writer.register_channel("/plc", "cdr", schema), START_NS, b"\xff", START_NS)
        for index, (topic, message) in enumerate(messages):
            kind = message.__msgtype__
            if topic not in channels:
                schema = writer.register_schema(kind, "ros2msg", STORE.generate_msgdef(kind, 2)[0].encode())
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(
                channels[topic], START_NS + index, bytes(STORE.serialize_cdr(message, kind)), 0
            )
        writer.finish()
    return path
