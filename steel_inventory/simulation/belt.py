"""A belt under a camera, made by sliding rendered items over a render of the bare belt."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.simulation.pictures import rendered


@dataclass(frozen=True)
class _Cutout:
    color: Color
    depth: Depth
    mask: Array
    length: float


class Belt:
    """Positions are in picture widths, from the picture's left edge."""

    def __init__(self) -> None:
        self.speed = 0.5
        self._items: list[tuple[_Cutout, float]] = []

    def load(self, items: list[str], gap_sec: float) -> None:
        front = min([0.0, *(left - gap_sec * abs(self.speed) for _, left in self._items)])
        for cutout in [_cutout(item) for item in items]:
            self._items.append((cutout, front - cutout.length))
            front -= cutout.length + gap_sec * abs(self.speed)

    def advance(self, seconds: float) -> None:
        self._items = [(item, left + self.speed * seconds) for item, left in self._items if left < 3]

    def is_clear(self) -> bool:
        return all(left > 1 for _, left in self._items)

    def blocks_the_eye(self) -> bool:
        return any(left <= 0.5 <= left + item.length for item, left in self._items)

    def view(self) -> tuple[Color, Depth]:
        color, depth = (picture.copy() for picture in rendered("belt", "empty"))
        width = color.shape[1]
        for item, left in self._items:
            start = round(left * width)
            first, last = max(0, -start), min(item.mask.shape[1], width - start)
            if first < last:
                own, there = np.s_[:, first:last], np.s_[:, start + first : start + last]
                np.copyto(color[there], item.color[own], where=item.mask[own][..., None])
                np.copyto(depth[there], item.depth[own], where=item.mask[own])
        return color, depth


@cache
def _cutout(item: str) -> _Cutout:
    (color, depth), (_, bare) = rendered("belt", item), rendered("belt", "empty")
    differs = (np.abs(depth.astype(int) - bare) > 8).astype(np.uint8)
    mask = cv2.dilate(
        cv2.morphologyEx(differs, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)), np.ones((9, 9), np.uint8)
    )
    left, _, columns, _ = cv2.boundingRect(mask)
    span = np.s_[:, left : left + columns]
    return _Cutout(color[span], depth[span], mask[span] > 0, columns / color.shape[1])
