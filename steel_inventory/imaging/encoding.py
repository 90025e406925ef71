"""Pictures as the files that are stored and handed out."""

import re
from pathlib import Path

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.files import new_file

MARKED_NAME = re.compile(r".*_marked(_\d+)?\.jpg")


def jpeg(picture: Color) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()


def from_jpeg(content: bytes) -> Color:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR))


def png(picture: Array) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()


def depth_from_png(content: bytes) -> Depth:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED))


def save_marked(folder: Path, stem: str, picture: Color) -> Path:
    path = new_file(folder, f"{stem}_marked", ".jpg")
    path.write_bytes(jpeg(picture))
    return path
