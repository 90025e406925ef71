"""Pixels from sensor_msgs images. It reads fields only, so rclpy's messages and a bag's both fit."""

import struct
from typing import Any

import cv2
import numpy as np

from steel_inventory.devices.rvl import decode_rvl
from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.lens import Intrinsics

# Element type, channels, and the conversion to blue-green-red.
COLOR_ENCODINGS: dict[str, tuple[str, int, int | None]] = {
    "bgr8": ("u1", 3, None),
    "8UC3": ("u1", 3, None),
    "rgb8": ("u1", 3, cv2.COLOR_RGB2BGR),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2BGR),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2BGR),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2BGR),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2BGR_YUY2),
}
_DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_DEPTH_HEADER = struct.Struct("<iff")


def stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def color_from(message: Any) -> Color:
    if hasattr(message, "format"):
        color = _decompress(np.frombuffer(message.data, np.uint8), cv2.IMREAD_COLOR)
        return cv2.cvtColor(color, cv2.COLOR_RGB2BGR) if message.format.endswith("compressed rgb8") else color
    if message.encoding not in COLOR_ENCODINGS:
        raise InputError(f"colour encoding '{message.encoding}' is not one of {', '.join(COLOR_ENCODINGS)}")
    element, channels, conversion = COLOR_ENCODINGS[message.encoding]
    pixels = _pixels(message, element, channels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_from(message: Any) -> Depth:
    if hasattr(message, "format"):
        return _decompress_depth(message)
    if message.encoding not in _DEPTH_ENCODINGS:
        raise InputError(f"depth encoding '{message.encoding}' is not one of {', '.join(_DEPTH_ENCODINGS)}")
    pixels = _pixels(message, _DEPTH_ENCODINGS[message.encoding], 1)[..., 0]
    return _millimetres(pixels) if pixels.dtype.kind == "f" else pixels


def intrinsics_from(info: Any) -> Intrinsics | None:
    """None for a camera that was never calibrated, which ROS marks with a zero matrix."""
    fx, _, cx, _, fy, cy = (float(value) for value in info.k[:6])
    return Intrinsics(fx, fy, cx, cy, tuple(float(value) for value in info.d)) if fx > 0 and fy > 0 else None


def _pixels(message: Any, element: str, channels: int) -> Array:
    dtype = np.dtype((">" if message.is_bigendian else "<") + element)
    row_bytes, data = message.width * channels * dtype.itemsize, np.frombuffer(message.data, np.uint8)
    if not 0 < row_bytes <= message.step or not 0 < len(data) == message.step * message.height:
        raise InputError(
            f"{len(data)} bytes are not a {message.width}x{message.height} {message.encoding} image"
        )
    rows = np.ascontiguousarray(data.reshape(message.height, message.step)[:, :row_bytes])
    return rows.view(dtype).reshape(message.height, message.width, channels).astype(element, copy=False)


def _decompress(data: Array, flags: int) -> Array:
    picture = cv2.imdecode(data, flags) if len(data) else None
    if picture is None:
        raise InputError("the compressed image is empty or damaged")
    return picture


def _decompress_depth(message: Any) -> Depth:
    data = np.frombuffer(message.data, np.uint8)
    payload = data[_DEPTH_HEADER.size :] if "compressedDepth" in message.format else data
    values = (
        decode_rvl(payload) if message.format.endswith("rvl") else _decompress(payload, cv2.IMREAD_UNCHANGED)
    )
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError(
            f"depth compressed as '{message.format}' has lost its 16 bits; record compressedDepth"
        )
    if not message.format.startswith("32FC1"):
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data.data)
    with np.errstate(divide="ignore"):
        return _millimetres(np.where(values > 0, scale / (values - np.float64(offset)), 0))


def _millimetres(metres: Array) -> Depth:
    in_range = (metres > 0) & (metres < 65.535)  # false for NaN and infinity, REP 117's marks for no reading
    return np.where(in_range, metres * 1000 + 0.5, 0).astype(np.uint16)
