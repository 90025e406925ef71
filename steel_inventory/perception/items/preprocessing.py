"""From a camera's pair to the networks' input. Training and inference both use these functions."""

from typing import Literal

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.resizing import reduced, resize

DepthEncoding = Literal["normals", "colormap"]

_MEAN = np.array([123.675, 116.28, 103.53], np.float32)[:, None, None]  # ImageNet's, red first
_SPREAD = np.array([58.395, 57.12, 57.375], np.float32)[:, None, None]
_MAX_GAIN = 12.0
_MIN_RELIEF_MM = 50.0
_MIN_SLOPE_MM_PER_PX = 0.3


def shrunk_pair(frame: Frame, size: tuple[int, int], min_valid_depth: float) -> tuple[Color, Depth | None]:
    """The pair at the networks' size, without its depth if too little of that is valid."""
    frame = reduced(frame)
    depth = None if frame.depth is None else shrink_depth(frame.depth, *size)
    usable = depth is not None and np.count_nonzero(depth) >= min_valid_depth * depth.size
    return resize(frame.color, *size), depth if usable else None


def shrink_depth(depth: Depth, width: int, height: int) -> Depth:
    """Average the valid readings only: a hole is not a distance of zero."""
    if depth.shape[1] > 3 * width and depth.shape[0] > 3 * height:
        depth = cv2.resize(depth, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST)
    valid = resize((depth > 0).astype(np.float32), width, height)
    total = resize(depth.astype(np.float32), width, height)
    return np.where(valid >= 0.5, total / np.maximum(valid, 0.5) + 0.5, 0).astype(np.uint16)


def level_color(color: Color) -> Color:
    """Brighten a dark picture until its highlights are near white."""
    highlights = float(np.percentile(color[::3, ::3], 99))
    return cv2.convertScaleAbs(color, alpha=min(_MAX_GAIN, max(1.0, 230 / max(highlights, 1))))


def encode_depth(depth: Depth, encoding: DepthEncoding) -> Color:
    """A picture of the relief that does not depend on the camera's distance. Holes are black."""
    valid = depth > 0
    if not valid.any():
        return np.zeros((*depth.shape, 3), np.uint8)
    picture = _normals(depth, valid) if encoding == "normals" else _colormap(depth, valid)
    picture[~valid] = 0
    return picture


def to_input(picture: Color) -> Array:
    image: Array = (picture.transpose(2, 0, 1)[::-1].astype(np.float32, order="C") - _MEAN) / _SPREAD
    return image


def _colormap(depth: Depth, valid: Array) -> Color:
    near, far = np.percentile(depth[valid], [1, 90])
    levels = (depth - near) * (255 / max(far - near, _MIN_RELIEF_MM))
    picture: Color = cv2.applyColorMap(levels.clip(0, 255).astype(np.uint8), cv2.COLORMAP_JET)
    return picture


def _normals(depth: Depth, valid: Array) -> Color:
    weight = cv2.GaussianBlur(valid.astype(np.float32), (5, 5), 0.8)
    smooth = cv2.GaussianBlur(depth.astype(np.float32), (5, 5), 0.8) / np.maximum(weight, 1e-6)
    across, down = (cv2.Sobel(smooth, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    # Photo files carry no focal length, so the picture's own typical slope stands for about 35 degrees.
    run = 1.4 * max(float(np.percentile(np.hypot(across, down)[valid], 60)), _MIN_SLOPE_MM_PER_PX)
    normals: Array = np.dstack([np.full_like(across, run), down, across])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    picture: Color = (normals * 127.5 + 127.5).astype(np.uint8)
    return picture
