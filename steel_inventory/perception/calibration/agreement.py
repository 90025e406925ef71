"""Whether cameras that see the same thing put it in the same place. It needs no board."""

from collections.abc import Mapping
from itertools import combinations

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.resizing import resized_frame

_WIDTH_PX = 480
_MIN_OVERLAP = 0.15
_MIN_FEATURES = 25
_MAX_RANGE_M = 2.5  # further off, depth is too rough to blame a mount
_ROUND_TRIP_PX = 1.0
_MIN_FOLLOWED = 0.15


def disagreements_m(frames: Mapping[str, Frame]) -> dict[tuple[str, str], float]:
    """For each pair that shares enough detail, how far apart they put it. Infinite if it does not match."""
    small = {
        name: resized_frame(frame, _WIDTH_PX, round(_WIDTH_PX * frame.size[1] / frame.size[0]))
        for name, frame in frames.items()
    }
    measured = {(a, b): _disagreement_m(small[a], small[b]) for a, b in combinations(small, 2)}
    return {pair: apart for pair, apart in measured.items() if apart is not None}


def _disagreement_m(first: Frame, second: Frame) -> float | None:
    """Redraws the second picture from the first camera's place, and measures what is left to move."""
    assert first.intrinsics and second.intrinsics and first.pose is not None and second.pose is not None
    own_depth, lens = _smooth_metres(first), second.intrinsics
    to_second = np.linalg.inv(second.pose) @ first.pose
    points = (
        first.intrinsics.rays(*first.size) * own_depth[..., None] @ to_second[:3, :3].T + to_second[:3, 3]
    )
    ahead = np.where(points[..., 2] > 0.05, points[..., 2], np.nan)
    places = points[..., :2] / ahead[..., None] * (lens.fx, lens.fy) + (lens.cx, lens.cy)
    places = np.nan_to_num(places, nan=-1).astype(np.float32)
    its_depth = cv2.remap(_smooth_metres(second), places, None, cv2.INTER_NEAREST, borderValue=np.nan)
    shared = np.isfinite(its_depth - ahead) & (own_depth < _MAX_RANGE_M)
    if shared.mean() < _MIN_OVERLAP:
        return None
    in_depth = float(np.median(np.abs(its_depth - ahead)[shared]))

    own = _detail(first)
    redrawn = np.where(shared, cv2.remap(_detail(second), places, None, cv2.INTER_LINEAR), np.uint8(128))
    inside = cv2.erode(shared.astype(np.uint8), np.ones((9, 9), np.uint8))
    shift_px = _usual_shift_px(np.where(shared, own, np.uint8(128)), redrawn, inside)
    if shift_px is None:
        return None
    return max(in_depth, shift_px * float(np.median(own_depth[shared])) / first.intrinsics.fx)


def _usual_shift_px(own: Array, redrawn: Array, where: Array) -> float | None:
    contrast = cv2.cornerMinEigenVal(cv2.GaussianBlur(own, (0, 0), 1), 7)
    distinct = (where > 0) & (contrast > 1e-4)  # more than a sensor's noise has
    starts = cv2.goodFeaturesToTrack(own, 300, 0.01, 8, mask=distinct.astype(np.uint8), blockSize=7)
    if starts is None or len(starts) < _MIN_FEATURES:
        return None
    ends, found, _ = cv2.calcOpticalFlowPyrLK(own, redrawn, starts, None, maxLevel=2)
    back, found_again, _ = cv2.calcOpticalFlowPyrLK(redrawn, own, ends, None, maxLevel=2)
    returned = np.linalg.norm(back - starts, axis=-1).ravel() < _ROUND_TRIP_PX
    followed = returned & np.logical_and(found, found_again).ravel()
    if followed.mean() < _MIN_FOLLOWED:
        return np.inf
    return float(np.median(np.linalg.norm(ends - starts, axis=-1).ravel()[followed]))


def _detail(frame: Frame) -> Array:
    """Grey without the slow changes of light, in which two cameras differ."""
    grey = cv2.cvtColor(frame.color, cv2.COLOR_BGR2GRAY).astype(np.float32)
    detail: Array = (
        (128 * (grey + 5) / (cv2.GaussianBlur(grey, (0, 0), 12) + 5)).clip(0, 255).astype(np.uint8)
    )
    return detail


def _smooth_metres(frame: Frame) -> Array:
    assert frame.depth is not None
    depth = cv2.medianBlur(frame.depth, 5)
    return np.where(depth > 0, depth / np.float32(1000), np.nan).astype(np.float32)
