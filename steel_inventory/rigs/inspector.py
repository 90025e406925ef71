"""Putting views to the models."""

from dataclasses import dataclass, replace

import cv2

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.rigs.ports import Counter, Identifier
from steel_inventory.rigs.view import Finding, Task, View


@dataclass(frozen=True)
class Inspector:
    classifier: Identifier
    counter: Counter

    def examine(self, view: View, frame: Frame, task: Task) -> Finding:
        """`frame` is the view's own, as taken or equalised."""
        classification = self.classifier.classify(_focused(frame, task))
        return Finding(view, classification, self.count(frame, task) if task.area else None, task)

    def count(self, frame: Frame, task: Task) -> BarCount:
        return self.counter.count(_focused(frame, task), task.area or CountingArea())


def _focused(frame: Frame, task: Task) -> Frame:
    """A belt looks the same all along, so repeating the bare belt beside an item hides its neighbours."""
    if task.focus is None:
        return frame
    (start, end), width = task.focus, frame.color.shape[1]
    left = min(int(start * width), width - 1)
    right = max(round(end * width), left + 1)

    def painted(picture: Array) -> Array:
        return cv2.copyMakeBorder(picture[:, left:right], 0, 0, left, width - right, cv2.BORDER_REPLICATE)

    return replace(
        frame, color=painted(frame.color), depth=None if frame.depth is None else painted(frame.depth)
    )
