"""The labels in a rig's views, and where in the location each of them is."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.labels import Label
from steel_inventory.domain.view import View
from steel_inventory.perception.labels.reader import read_labels

_HALVED_FROM_PX = 1280


@dataclass(frozen=True)
class Sighting:
    label: Label
    at_m: tuple[float, ...] | None  # in the location's frame; None without a pose or depth


def sightings_in(view: View) -> tuple[Sighting, ...]:
    """In a view at its full size. What lies outside its focus is on another item."""
    frame, (start, end) = view.pixels, view.focus or (0.0, 1.0)
    width, _ = frame.size
    found = read_labels(
        frame.color, quickly=True, halved=width >= _HALVED_FROM_PX and not _faces_the_rack(frame)
    )
    labels = [label for label in found if start <= label.centre[0] / width <= end]
    return tuple(Sighting(label, _position_m(label, frame)) for label in labels)


def _faces_the_rack(frame: Frame) -> bool:
    """A sweep has few such views, and they show the location's label."""
    return frame.pose is not None and abs(frame.pose[2, 2]) < math.sqrt(0.5)


def _position_m(label: Label, frame: Frame) -> tuple[float, ...] | None:
    lens, pose = frame.intrinsics, frame.pose
    if lens is None or pose is None or frame.depth is None:
        return None
    # Ink returns little of a laser's light, so the paper round the code counts too.
    left, top, width, height = cv2.boundingRect(label.centre + 1.3 * (label.outline - label.centre))
    depths_mm = frame.depth[max(top, 0) : top + height, max(left, 0) : left + width]
    if not depths_mm.any():
        return None
    camera: Array = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    slopes = cv2.undistortPoints(label.centre.reshape(1, 1, 2), camera, np.array(lens.distortion)).ravel()
    ahead_m = float(np.median(depths_mm[depths_mm > 0])) / 1000
    return tuple((pose @ [*(slopes * ahead_m), ahead_m, 1])[:3].tolist())
