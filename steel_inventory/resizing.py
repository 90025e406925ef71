"""The one way that pictures are resized, so that networks see in use what they saw in training."""

import cv2

from steel_inventory.arrays import Array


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
