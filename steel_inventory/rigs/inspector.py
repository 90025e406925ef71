"""Putting views to the models."""

from dataclasses import dataclass, replace

import cv2

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.view import View
from steel_inventory.rigs.ports import Counter, Identifier


@dataclass(frozen=True)
class Inspector:
    classifier: Identifier
    counter: Counter

    def examine(self, view: View) -> View:
        """The view with the classifier's answer and, if it has a counting area, the counter's."""
        classification = self.classifier.classify(_focused(view))
        return replace(view, classification=classification, bars=self.count(view) if view.area else None)

    def count(self, view: View) -> BarCount:
        return self.counter.count(_focused(view), view.area or CountingArea())


def _focused(view: View) -> Frame:
    """A belt looks the same all along, so repeating the bare belt beside an item hides its neighbours."""
    frame = view.pixels
    if not view.focus:
        return frame
    (start, end), width = view.focus, frame.size[0]
    left = min(int(start * width), width - 1)
    right = max(round(end * width), left + 1)

    def painted(picture: Array) -> Array:
        return cv2.copyMakeBorder(picture[:, left:right], 0, 0, left, width - right, cv2.BORDER_REPLICATE)

    return replace(
        frame, color=painted(frame.color), depth=None if frame.depth is None else painted(frame.depth)
    )
