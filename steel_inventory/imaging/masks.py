"""Small operations on boolean pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array


def _morphed(mask: Array, operation: int, width: float, shape: int) -> Array:
    side = 2 * int(width / 2) + 1  # an even kernel would shift the mask
    kernel = cv2.getStructuringElement(shape, (side, side))
    return cv2.morphologyEx(mask.astype(np.uint8), operation, kernel).astype(bool)


def opened(mask: Array, width: float, shape: int = cv2.MORPH_RECT) -> Array:
    """Without the parts that are narrower than `width` pixels."""
    return _morphed(mask, cv2.MORPH_OPEN, width, shape)


def closed(mask: Array, width: float) -> Array:
    """Without the gaps that are narrower than `width` pixels."""
    margin = int(width) + 1
    return _morphed(np.pad(mask, margin), cv2.MORPH_CLOSE, width, cv2.MORPH_RECT)[
        margin:-margin, margin:-margin
    ]


def grown(mask: Array, pixels: int) -> Array:
    return _morphed(mask, cv2.MORPH_DILATE, 2 * pixels + 1, cv2.MORPH_RECT)


def shrunk(mask: Array, pixels: int) -> Array:
    return _morphed(mask, cv2.MORPH_ERODE, 2 * pixels + 1, cv2.MORPH_RECT)


def regions(mask: Array, min_area: float = 1, at_most: int = 400) -> list[Array]:
    """A mask for each connected region, the largest first."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    areas = statistics[1:, cv2.CC_STAT_AREA]
    return [labels == index + 1 for index in np.argsort(-areas)[:at_most] if areas[index] >= min_area]


def without_specks(mask: Array, min_area: float) -> Array:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    kept: Array = mask & (statistics[:, cv2.CC_STAT_AREA] >= min_area).take(np.asarray(labels, np.intp))
    return kept


def bounds(mask: Array, margin: int = 0) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return slice(max(0, top - margin), top + height + margin), slice(
        max(0, left - margin), left + width + margin
    )


def hull_of(mask: Array) -> Array:
    """The corners of the convex hull, as rows of column and row."""
    outlines, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.convexHull(np.concatenate(outlines))[:, 0]


def filled_hull(mask: Array) -> Array:
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull_of(mask), (1,)).astype(bool)


@dataclass(frozen=True)
class Rectangle:
    """In pixels. `angle` turns the picture's x axis towards its y axis, onto the length."""

    column: float
    row: float
    length: float
    width: float
    angle: float

    @classmethod
    def around(cls, mask: Array) -> "Rectangle":
        corners = cv2.boxPoints(cv2.minAreaRect(hull_of(mask)))
        short, long = sorted((corners[1] - corners[0], corners[2] - corners[1]), key=lambda side: side @ side)
        column, row = corners.mean(axis=0).tolist()
        length, width = float(np.hypot(*long)) + 1, float(np.hypot(*short)) + 1
        return cls(column, row, length, width, float(np.arctan2(long[1], long[0])))

    def inset(self, shape: tuple[int, ...]) -> Array:
        """How far inside the rectangle each pixel lies; negative outside."""
        right = np.arange(shape[1], dtype=np.float32) - np.float32(self.column)
        down = np.arange(shape[0], dtype=np.float32)[:, None] - np.float32(self.row)
        cosine, sine = np.float32(np.cos(self.angle)), np.float32(np.sin(self.angle))
        along, across = right * cosine + down * sine, down * cosine - right * sine
        inset: Array = np.minimum(self.length / 2 - np.abs(along), self.width / 2 - np.abs(across))
        return inset
