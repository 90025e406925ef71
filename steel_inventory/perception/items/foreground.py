"""What stands on the table, belt or pallet in a plain colour and depth pair, which has no pose.

The flat surfaces are found first. A thing is what rises from one of them, unless it carries something
itself, as a pallet on the floor does.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.imaging.masks import closed, filled_hull, grown, opened, regions, shrunk
from steel_inventory.imaging.resizing import resized_frame

_WORKING_PIXELS = 320 * 240
_PLANES, _TRIES, _SAMPLES = 5, 60, 1200
_MIN_PLANE_SHARE = 0.03
_MIN_THING_SHARE = 0.001
_ALIGNED = np.cos(np.radians(30))
_RUNS_OUT = 0.12  # of the picture's border: a surface that reaches so much of it is no thing
_SMALLEST_SUPPORT_M, _SMALLEST_CRATE_M = 0.18, 0.3
_CROP_PX = 300  # a smaller picture is taken to be cut from one 640 px wide
_STEP = 0.1  # of the distance, between neighbouring pixels of two things
_MIN_PROMINENCE = 0.08  # of the most prominent thing's


@dataclass(frozen=True)
class Thing:
    mask: Array  # at the frame's size
    prominence: float  # large, central and well on its support


@dataclass(frozen=True)
class _Cloud:
    points: Array  # rows x columns x 3, in metres; NaN without depth
    normals: Array
    tolerance: Array  # the sensor's noise at each pixel's distance
    lens: Intrinsics


@dataclass(frozen=True)
class _Plane:
    normal: Array  # towards the camera
    heights: Array
    pixels: Array


def things_in(frame: Frame) -> list[Thing]:
    """The most prominent first. None where nothing rises from the background."""
    if min(frame.size) < 3:  # too small to have a slope
        return []
    cloud = _cloud(frame)
    planes = _planes(cloud)
    carried = [(plane, _carried_by(plane, planes, cloud)) for plane in planes if _may_carry(plane, cloud)]
    backgrounds = [
        plane
        for plane, things in carried
        if _reach(plane.pixels) > _RUNS_OUT or any(_is_enclosed(thing, plane) for thing in things)
    ]
    candidates = [thing for _, things in carried for thing in things] if carried else _anything(cloud)
    things: list[Thing] = []
    for thing in sorted(candidates, key=lambda thing: -thing.prominence):
        taken = [other.mask for other in things] + [plane.pixels for plane in backgrounds]
        if all(_share(thing.mask, mask) < 0.3 and _share(mask, thing.mask) < 0.5 for mask in taken):
            things.append(thing)
    return [
        Thing(
            cv2.resize(thing.mask.astype(np.uint8), frame.size, interpolation=cv2.INTER_LINEAR) > 0,
            thing.prominence,
        )
        for thing in things[:8]
        if thing.prominence >= _MIN_PROMINENCE * things[0].prominence
    ]


def lens_of(frame: Frame) -> Intrinsics:
    """Photo files have no lens, so they get that of a usual depth camera."""
    if frame.intrinsics is not None:
        return frame.intrinsics
    short, long = sorted(frame.size)
    focal_px = 580.0 if long < _CROP_PX else max(1.25 * short, 0.7 * long)
    return Intrinsics(focal_px, focal_px, frame.size[0] / 2, frame.size[1] / 2)


def _cloud(frame: Frame) -> _Cloud:
    width, height = frame.size
    lens = lens_of(frame)
    scale = min(1.0, (_WORKING_PIXELS / (width * height)) ** 0.5)
    small = resized_frame(
        Frame(frame.color, frame.depth, lens), max(1, round(width * scale)), max(1, round(height * scale))
    )
    assert small.depth is not None and small.intrinsics is not None
    millimetres = cv2.medianBlur(small.depth, 3)
    metres = np.where(millimetres > 0, millimetres * np.float32(0.001), np.float32(np.nan))
    points = small.intrinsics.rays(*small.size).astype(np.float32) * metres[..., None]
    smooth = (
        cv2.blur(np.nan_to_num(points), (5, 5))
        / cv2.blur((millimetres > 0).astype(np.float32), (5, 5)).clip(1e-3)[..., None]
    )
    normals = np.cross(cv2.Sobel(smooth, -1, 0, 1), cv2.Sobel(smooth, -1, 1, 0))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True).clip(1e-12)
    return _Cloud(points, normals, 0.003 + 0.003 * metres**2, small.intrinsics)


def _planes(cloud: _Cloud) -> list[_Plane]:
    """By RANSAC, with each try a point and its own normal."""
    planes: list[_Plane] = []
    rng = np.random.default_rng(0)
    free = np.isfinite(cloud.tolerance)
    for _ in range(_PLANES):
        if free.sum() < max(10, _MIN_PLANE_SHARE * free.size):
            break
        chosen = np.unravel_index(rng.choice(np.flatnonzero(free), _SAMPLES), free.shape)
        points, normals, tolerance = cloud.points[chosen], cloud.normals[chosen], cloud.tolerance[chosen]
        offsets = np.sum(points * normals, axis=1)[:_TRIES, None]
        near = np.abs(normals[:_TRIES] @ points.T - offsets) < 2 * tolerance
        near &= normals[:_TRIES] @ normals.T > _ALIGNED
        on_it = near[near.sum(axis=1).argmax()]
        for _ in range(4):
            if on_it.sum() < 10:
                return planes
            middle = points[on_it].mean(axis=0)
            normal = np.linalg.svd(points[on_it] - middle, full_matrices=False)[2][2]
            normal *= -np.sign(normal @ middle)
            on_it = (np.abs((points - middle) @ normal) < tolerance) & (normals @ normal > _ALIGNED)
        heights = cloud.points @ normal - middle @ normal
        level = np.abs(heights) < cloud.tolerance
        pixels = opened(free & level & (cloud.normals @ normal > _ALIGNED), 3)
        free &= ~level
        if pixels.mean() >= _MIN_PLANE_SHARE:
            planes.append(_Plane(normal, heights, pixels))
    return planes


def _carried_by(plane: _Plane, planes: list[_Plane], cloud: _Cloud) -> list[Thing]:
    raised = plane.heights > 1.5 * cloud.tolerance
    for wall in planes:
        if abs(wall.normal @ plane.normal) < _ALIGNED and _reach(wall.pixels) > _RUNS_OUT:
            raised &= wall.heights > 1.5 * cloud.tolerance
    extent, beside = filled_hull(plane.pixels), grown(plane.pixels, 8)
    things = []
    for outline in _separate(raised, cloud):
        mask = _out_of_its_crate(outline, plane, cloud)
        if (outline & beside).any() and (mask & raised).sum() >= _MIN_THING_SHARE * mask.size:
            feet = cloud.points[mask & raised] - plane.heights[mask & raised][:, None] * plane.normal
            on_support = _share_within(feet, extent, cloud.lens)
            things.append(Thing(_with_holes(mask, cloud), _prominence(mask) * (0.1 + 0.9 * on_support)))
    return things


def _out_of_its_crate(mask: Array, plane: _Plane, cloud: _Cloud) -> Array:
    """What lies inside, if the thing is large and has a thin, level rim; otherwise the thing itself."""
    edge = plane.heights[mask & ~shrunk(mask, 4) & np.isfinite(plane.heights)]
    if not edge.size:
        return mask
    rim = mask & (np.abs(plane.heights - np.quantile(edge, 0.9)) < 2 * cloud.tolerance)
    if not rim.any() or _side_m(rim, cloud) < _SMALLEST_CRATE_M:
        return mask
    hull = filled_hull(rim)
    outline, inside = hull & ~shrunk(hull, 1), shrunk(hull, 9)
    if not inside.any() or _share(outline, grown(rim, 2)) < 0.6 or _share(inside, rim) > 0.3:
        return mask
    is_wall = opened(np.abs(cloud.normals @ plane.normal) < 0.3, 5)
    return np.asarray(mask & inside & ~grown(is_wall & ~shrunk(inside, 12), 1))


def _anything(cloud: _Cloud) -> list[Thing]:
    """Without a flat surface, as over a heap that fills the picture, no background shows."""
    return [
        Thing(_with_holes(mask, cloud), _prominence(mask))
        for mask in _separate(np.isfinite(cloud.tolerance), cloud)
    ]


def _separate(mask: Array, cloud: _Cloud) -> list[Array]:
    """Regions, cut where one thing stands well in front of another."""
    distances = cloud.points[..., 2]
    nearest = cv2.erode(np.where(mask, distances, np.float32(np.inf)), np.ones((3, 3), np.uint8))
    whole = closed(mask, 3) & ~(distances - nearest > _STEP * distances)
    return regions(whole, max(12, _MIN_THING_SHARE * mask.size), at_most=12)


def _with_holes(mask: Array, cloud: _Cloud) -> Array:
    """Black and shiny parts return no depth."""
    filled: Array = mask | (filled_hull(mask) & np.isnan(cloud.tolerance))
    return filled


def _prominence(mask: Array) -> float:
    rows, columns = np.nonzero(mask)
    off_centre = (rows / mask.shape[0] - 0.5) ** 2 + (columns / mask.shape[1] - 0.5) ** 2
    central_share = float(np.exp(-off_centre / (2 * 0.25**2)).sum() / mask.size)
    return central_share * (0.4 if is_cut_off(mask) else 1)


def _share_within(points: Array, extent: Array, lens: Intrinsics) -> float:
    ahead = points[:, 2].clip(0.01)
    columns = (points[:, 0] / ahead * lens.fx + lens.cx).clip(0, extent.shape[1] - 1).astype(int)
    rows = (points[:, 1] / ahead * lens.fy + lens.cy).clip(0, extent.shape[0] - 1).astype(int)
    return float(extent[rows, columns].mean())


def _is_enclosed(thing: Thing, plane: _Plane) -> bool:
    return thing.prominence > 0.5 * _prominence(thing.mask) and thing.mask.sum() > 0.005 * plane.pixels.sum()


def _may_carry(plane: _Plane, cloud: _Cloud) -> bool:
    """A flat patch on a small object does not."""
    return _side_m(plane.pixels, cloud) > _SMALLEST_SUPPORT_M or _reach(plane.pixels) > _RUNS_OUT


def _side_m(mask: Array, cloud: _Cloud) -> float:
    metres_per_pixel = np.nanmedian(cloud.points[mask][:, 2]) / cloud.lens.fx
    return float(np.sqrt(filled_hull(mask).sum()) * metres_per_pixel)


def is_cut_off(mask: Array) -> bool:
    """Whether a good part of a thing may lie beyond the picture. A tight crop's edge does not count."""
    on_the_edge = mask[[0, -1]].sum() + mask[:, [0, -1]].sum()
    return bool(max(mask.shape) >= _CROP_PX and on_the_edge > 0.2 * np.sqrt(mask.sum()))


def _reach(mask: Array) -> float:
    """The share of the picture's border that a surface comes close to."""
    near = grown(mask, 3)
    return float(np.concatenate([near[0], near[-1], near[:, 0], near[:, -1]]).mean())


def _share(mask: Array, within: Array) -> float:
    return float((mask & within).sum() / mask.sum())
