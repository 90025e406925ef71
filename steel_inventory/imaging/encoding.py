"""Pictures as the files that are stored and handed out."""

import re
import struct
from pathlib import Path

import cv2
import numpy as np
from isal import isal_zlib

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.files import new_file

MARKED_NAME = re.compile(r".*_marked(_\d+)?\.jpg")
_PNG_SIGNATURE, _PNG_LESS_THE_PIXEL_BEFORE = b"\x89PNG\r\n\x1a\n", 1


def jpeg(picture: Color) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()


def from_jpeg(content: bytes) -> Color:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR))


def png(picture: Array) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()


def depth_png(depth: Depth) -> bytes:
    """An ordinary 16-bit PNG. ISA-L packs it as small as OpenCV's zlib does, in a third of the time."""
    height, width = depth.shape
    samples = depth.astype(">u2", order="C").view(np.uint8)
    rows = np.empty((height, 1 + 2 * width), np.uint8)
    rows[:, 0], rows[:, 1:3] = _PNG_LESS_THE_PIXEL_BEFORE, samples[:, :2]
    np.subtract(samples[:, 2:], samples[:, :-2], out=rows[:, 3:])
    header = struct.pack(">IIB4x", width, height, 16)
    chunks = (b"IHDR" + header, b"IDAT" + isal_zlib.compress(rows.data, 2), b"IEND")
    return _PNG_SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
        for chunk in chunks
    )


def depth_from_png(content: bytes) -> Depth:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED))


def save_marked(folder: Path, stem: str, picture: Color) -> Path:
    path = new_file(folder, f"{stem}_marked", ".jpg")
    path.write_bytes(jpeg(picture))
    return path
