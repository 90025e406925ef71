"""The few views of a sweep that show its load best."""

from dataclasses import replace

import numpy as np

from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.fusion import looks_down
from steel_inventory.imaging.masks import closed, regions
from steel_inventory.imaging.projection import pixels_of, points_of
from steel_inventory.imaging.resizing import resized_frame
from steel_inventory.imaging.separation import Load
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.items.foreground import Thing
from steel_inventory.perception.items.parts import Part, cutout

_POINTS = 400
_MAX_WIDTH_PX = 640
_ABOVE_ANY_DECK_M = 0.18


def best_views(sweep: Sweep, load: Load, count: int) -> list[Frame]:
    """Each is the one that shows most of what those before it did not. Without a load, of the location."""
    rows, columns = np.nonzero(load.mask if load.mask.any() else load.surface.in_location)
    rows, columns = (each[:: max(1, len(each) // _POINTS)] for each in (rows, columns))
    points_m = np.column_stack([*load.surface.grid.to_metres(columns, rows), load.surface.z_m[rows, columns]])
    frames = [frame for frame in sweep.frames if looks_down(frame)]
    shown = []
    for frame in frames:
        across, down, in_view = pixels_of(points_m, frame)
        off_centre = np.hypot(across / frame.size[0] - 0.5, down / frame.size[1] - 0.5)
        shown.append(in_view * (1 - off_centre.clip(0, 1)))
    chosen: list[int] = []
    wanted = np.ones(len(points_m))
    while len(chosen) < min(count, len(frames)):
        chosen.append(max(set(range(len(frames))) - set(chosen), key=lambda index: shown[index] @ wanted))
        wanted *= 1 - 0.8 * shown[chosen[-1]]
    return [_small(frames[index]) for index in chosen]


def without_neighbours(frame: Frame, sweep: Sweep) -> Frame:
    """The trained networks know pallets and racks, but would take the next location's load for this one."""
    assert frame.depth is not None
    x_m, y_m, z_m = points_of(frame)
    length_m, width_m, _ = sweep.location_size_m
    outside = (np.abs(x_m) > length_m / 2) | (np.abs(y_m) > width_m / 2)
    hidden = closed(outside & (z_m > _ABOVE_ANY_DECK_M) & (frame.depth > 0), 5)
    usual = np.median(frame.color[::8, ::8], axis=(0, 1)).astype(np.uint8)
    return replace(frame, color=np.where(hidden[..., None], usual, frame.color), depth=frame.depth * ~hidden)


def cutouts_of(frames: list[Frame], load: Load) -> list[Part]:
    """Two of each view's largest things, those that the picture's edge does not cut first."""
    parts = []
    for frame in frames:
        masks = regions(closed(load.mask_in(frame), 3), min_area=50, at_most=6)
        things = [cutout(frame, Thing(mask, float(mask.mean()))) for mask in masks]
        parts += sorted(things, key=lambda part: bool(np.isnan(part.size_m)))[:2]
    return parts


def _small(frame: Frame) -> Frame:
    width, height = frame.size
    if width <= _MAX_WIDTH_PX:
        return frame
    return resized_frame(frame, _MAX_WIDTH_PX, max(1, round(height * _MAX_WIDTH_PX / width)))
