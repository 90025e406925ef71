"""The one way that pictures are resized, so that networks see in use what they saw in training."""

from dataclasses import replace

import cv2

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame

_HALVED_FROM_PX = 1920


def resize(image: Array, width: int, height: int) -> Array:
    if image.shape[:2] == (1, 1):  # OpenCV 4.5.4 refuses it
        return image.repeat(height, axis=0).repeat(width, axis=1)
    # Area averaging is several times faster by whole halves than by an arbitrary factor.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        half = (image.shape[1] // 2, image.shape[0] // 2)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=method)


def rescale(image: Array, factor: float) -> Array:
    return resize(image, max(1, round(image.shape[1] * factor)), max(1, round(image.shape[0] * factor)))


def resized_frame(frame: Frame, width: int, height: int) -> Frame:
    """With its lens scaled to match. Depth is sampled, since a mean across an edge lies in mid-air."""
    lens, depth = frame.intrinsics, frame.depth
    if lens is not None:
        lens = lens.scaled(width / frame.size[0], height / frame.size[1])
    if depth is not None:
        depth = cv2.resize(depth, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return replace(frame, color=resize(frame.color, width, height), depth=depth, intrinsics=lens)


def reduced(frame: Frame) -> Frame:
    """A full HD frame at half its size, which is all that fusion, the classifier and the evidence need."""
    width, height = frame.size
    while width >= _HALVED_FROM_PX and height > 1:
        width, height = width // 2, height // 2
    return frame if (width, height) == frame.size else resized_frame(frame, width, height)
