"""Putting views to the models: each as it comes, and then all of them together."""

from dataclasses import dataclass, replace

import cv2

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.classification import BARS, EMPTY
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.resizing import resized_frame
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.rigs.further_looks import with_looks_fused
from steel_inventory.rigs.ports import Counter, Identifier, Loads

_FUSED_WIDTH_PX = 480  # about one pixel for each cell of the surface


@dataclass(frozen=True)
class Inspector:
    classifier: Identifier
    counter: Counter
    loads: Loads

    def examine(self, view: View, inspection: Inspection) -> View:
        """The view with the models' answers. One that will be fused is not classified alone.

        If the first look at the bars, among the inspection's views so far, saw none, the others wait until
        the load is known.
        """
        if not (_is_one_load(inspection) and _can_be_fused(view)):
            return self._with_bars(replace(view, classification=self.classifier.classify(_focused(view))))
        first_look = next((each.bars for each in inspection.views if each.bars), None)
        return view if first_look and first_look.count is None else self._with_bars(view)

    def examine_together(self, inspection: Inspection) -> Inspection:
        """For an inspection that has all its planned views."""
        inspection = self._with_top_view(inspection)
        views = inspection.views
        if not _is_surely_another_item(inspection):
            views = tuple(self._with_bars(view) if view.is_accepted else view for view in views)
        return replace(inspection, views=with_looks_fused(views))

    def _with_bars(self, view: View) -> View:
        if view.area is None or view.bars is not None:
            return view
        return replace(view, bars=self.counter.count(_focused(view), view.area))

    def _with_top_view(self, inspection: Inspection) -> Inspection:
        frames = [_for_fusing(view.pixels) for view in inspection.views if _can_be_fused(view)]
        if not (_is_one_load(inspection) and frames):
            return inspection
        length, width, height = inspection.location_size_m
        return replace(inspection, top_view=self.loads.read(Sweep((length, width, height), tuple(frames))))


def _is_surely_another_item(inspection: Inspection) -> bool:
    """Bars that only a later look shows are in doubt, and so could not overrule the classifier."""
    answers = [view.classification for view in inspection.every_view if view.classification]
    return all(each.status is Status.IDENTIFIED and each.item not in (BARS, EMPTY) for each in answers)


def _is_one_load(inspection: Inspection) -> bool:
    """Items on a moving belt are taken one picture at a time."""
    return bool(inspection.location_size_m) and (inspection.kind is not Kind.PASSAGE or inspection.is_load)


def _can_be_fused(view: View) -> bool:
    return bool(view.is_accepted and view.pose and view.lens and view.has_depth)


def _for_fusing(frame: Frame) -> Frame:
    width, height = frame.size
    if width <= _FUSED_WIDTH_PX:
        return frame
    return resized_frame(frame, _FUSED_WIDTH_PX, max(1, round(height * _FUSED_WIDTH_PX / width)))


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
