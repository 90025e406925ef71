"""Pixels from sensor_msgs images. It reads fields only, so rclpy's messages and a bag's both fit."""

import struct
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from PIL import Image
from rosbags.image import ImageError
from rosbags.image.image import convert_color, to_cvtype

from steel_inventory.devices.distortion import as_plumb_bob
from steel_inventory.devices.rvl import decode_rvl
from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.imaging.photos import MAX_PIXELS, to_8_bits

# Some drivers name only the element type. As in OpenCV, three channels are then blue, green and red.
_BARE_ENCODINGS = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}
_HALF_PLANE_ENCODINGS = ("nv12", "nv21")  # a plane of grey, then half a plane of colour
_DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_DEPTH_HEADER = struct.Struct("<iff")


def stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def color_from(message: Any) -> Color:
    if hasattr(message, "format"):
        return _decompress_color(message)
    if not message.height:
        raise InputError("the image is empty")
    encoding = _BARE_ENCODINGS.get(message.encoding, message.encoding)
    try:
        _, _, element, channels = to_cvtype(encoding)
        rows = message.height * 3 // 2 if encoding in _HALF_PLANE_ENCODINGS else message.height
        # The library's own reading of a message takes no padded rows.
        return _converted(_pixels(message, element, channels, rows), encoding)
    except (ImageError, cv2.error) as error:
        raise InputError(
            f"colour encoding '{message.encoding}' cannot be read; record bgr8 or rgb8"
        ) from error


def depth_from(message: Any) -> Depth:
    if hasattr(message, "format"):
        return _decompress_depth(message)
    if message.encoding not in _DEPTH_ENCODINGS:
        raise InputError(f"depth encoding '{message.encoding}' is not one of {', '.join(_DEPTH_ENCODINGS)}")
    pixels = _pixels(message, _DEPTH_ENCODINGS[message.encoding], 1, message.height)[..., 0]
    return _millimetres(pixels) if pixels.dtype.kind == "f" else pixels


def intrinsics_from(info: Any) -> Intrinsics | None:
    """None for a camera that was never calibrated, which ROS marks with a zero matrix."""
    fx, _, cx, _, fy, cy = (float(value) for value in info.k[:6])
    if not (fx > 0 and fy > 0):
        return None
    coefficients = tuple(float(value) for value in info.d)
    return as_plumb_bob(
        Intrinsics(fx, fy, cx, cy), info.distortion_model, coefficients, info.width, info.height
    )


def _pixels(message: Any, element: str, channels: int, rows: int) -> Array:
    dtype = np.dtype(element).newbyteorder(">" if message.is_bigendian else "<")
    row_bytes, data = message.width * channels * dtype.itemsize, np.frombuffer(message.data, np.uint8)
    if not 0 < row_bytes <= message.step or not 0 < len(data) == message.step * rows:
        raise InputError(
            f"{len(data)} bytes are not a {message.width}x{message.height} {message.encoding} image"
        )
    unpadded = np.ascontiguousarray(data.reshape(rows, message.step)[:, :row_bytes])
    return unpadded.view(dtype).reshape(rows, message.width, channels).astype(element, copy=False)


def _converted(pixels: Array, encoding: str) -> Color:
    if pixels.dtype == np.uint16 and encoding.endswith("16"):
        pixels, encoding = to_8_bits(pixels), encoding.removesuffix("16") + "8"
    if pixels.dtype != np.uint8:
        raise ImageError(encoding)
    return convert_color(pixels, encoding, "bgr8")


def _decompress_color(message: Any) -> Color:
    """image_transport's format reads `SOURCE; CODEC compressed STORED`. It stores a Bayer mosaic as grey."""
    data, source = np.frombuffer(message.data, np.uint8), message.format.partition(";")[0]
    if source.startswith("bayer_") and not message.format.endswith(("bgr8", "rgb8")):
        return _converted(_decompress(data, cv2.IMREAD_ANYDEPTH), source)
    color = _decompress(data, cv2.IMREAD_COLOR)
    return _converted(color, "rgb8") if message.format.endswith("compressed rgb8") else color


def _decompress(data: Array, flags: int) -> Array:
    damaged = InputError("the compressed image is empty or damaged")
    try:
        # OpenCV would fill gigabytes for a header that claims them.
        width, height = Image.open(BytesIO(data.data)).size
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise damaged from error
    picture = cv2.imdecode(data, flags) if width * height <= MAX_PIXELS else None
    if picture is None:
        raise damaged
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
