"""Posed views become one surface.

Each view gives its own map of the highest point in every cell, and the views then vote. A vote keeps edges
where they are when poses are a little off, and drops the stray points that a maximum would keep.
"""

from dataclasses import replace

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.grid import CELL_M, Grid
from steel_inventory.imaging.projection import pixels_of, points_of
from steel_inventory.imaging.resizing import resized_frame
from steel_inventory.imaging.surface import Surface
from steel_inventory.imaging.sweep_folder import Sweep

MARGIN_M = 0.08
_MAX_CELLS_A_SIDE = 600
_BELOW_SHELF_M, _ABOVE_LOCATION_M = 0.05, 0.25
_MIN_DOWNWARD = 0.5  # the cosine of 60 degrees
_MAX_VIEW_PIXELS = 1_000_000
_UNITS_PER_M = 5000
_NOTHING = -(2**15)
# Above the median, since a view that looks under an overhang votes too low, and none votes too high.
_VOTE_QUANTILE = 0.6
_SAME_SURFACE_M = 0.012
_FILL_STEPS = 12
_STEEPEST_SLOPE, _NOISE_MM = 3.0, 3
_MAX_SHIFT = 2  # cells
_KEPT_EDGE_SHARE = 0.62
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def fuse(sweep: Sweep) -> Surface:
    """Views that look to the front, or lack depth, a lens or a pose, are left out."""
    length_m, width_m, height_m = sweep.location_size_m
    cell_m = max(CELL_M, (max(length_m, width_m) + 2 * MARGIN_M) / _MAX_CELLS_A_SIDE)
    grid = Grid(round((width_m + 2 * MARGIN_M) / cell_m), round((length_m + 2 * MARGIN_M) / cell_m), cell_m)
    frames = [_at_grid_resolution(frame, grid) for frame in sweep.frames if looks_down(frame)]

    levels = np.full((max(1, len(frames)), *grid.shape), _NOTHING, np.int16)
    colors = [
        _draw_from_above(frame, grid, height_m + _ABOVE_LOCATION_M, level)
        for frame, level in zip(frames, levels, strict=False)
    ]
    if len(frames) > 2:
        _align(levels, colors)
    voted, measured = _vote(levels)
    voted = _with_edges_trimmed(levels, voted)
    z_m, color = _mean_of_agreeing(levels, colors, voted)
    no_return, out_of_view = _fill_holes(z_m, color, measured, frames, grid)
    return Surface(grid, sweep.location_size_m, z_m, color, measured, no_return, out_of_view, len(frames))


def is_posed(frame: Frame) -> bool:
    return frame.depth is not None and frame.intrinsics is not None and frame.pose is not None


def looks_down(frame: Frame) -> bool:
    return is_posed(frame) and frame.pose is not None and bool(-frame.pose[2, 2] > _MIN_DOWNWARD)


def _at_grid_resolution(frame: Frame, grid: Grid) -> Frame:
    """With pixels a little smaller than cells: larger ones leave gaps, and much smaller ones cost time."""
    assert frame.depth is not None and frame.intrinsics is not None and frame.pose is not None
    width, height = frame.size
    pixel_m = max(float(frame.pose[2, 3]), 0.3) / min(frame.intrinsics.fx, frame.intrinsics.fy)
    factor = min(pixel_m / (0.85 * grid.cell_m), (_MAX_VIEW_PIXELS / (width * height)) ** 0.5)
    if factor > 0.6:
        frame = _despeckled(frame)
    if not 0.85 < factor < 1.1:
        factor = round(factor, 1) or factor  # so that a camera's views share one table of rays
        frame = resized_frame(frame, max(2, round(width * factor)), max(2, round(height * factor)))
    return frame if factor > 0.6 else _despeckled(frame)


def _despeckled(frame: Frame) -> Frame:
    assert frame.depth is not None
    smooth = cv2.medianBlur(frame.depth, 3)
    return replace(frame, depth=np.where(smooth > 0, smooth, frame.depth))


def _is_solid(frame: Frame) -> Array:
    """False in holes, and in the veil of false points that a sensor hangs from an edge to what is behind."""
    assert frame.depth is not None and frame.intrinsics is not None
    depth = frame.depth
    # One less wraps a hole's 0 round to the greatest value, so that holes are never the nearest.
    nearest, farthest = cv2.erode(depth - np.uint16(1), _NEIGHBOURS), cv2.dilate(depth, _NEIGHBOURS)
    least_step_mm = cv2.min(cv2.subtract(depth, nearest), cv2.subtract(farthest, depth))
    is_veil = least_step_mm > depth * np.float32(_STEEPEST_SLOPE / frame.intrinsics.fx) + _NOISE_MM
    return np.asarray((depth > 0) & ~is_veil)


def _draw_from_above(frame: Frame, grid: Grid, ceiling_m: float, level: Array) -> Color:
    """Write the view's highest point in each cell into `level`, and give those points' colours."""
    x_m, y_m, z_m = points_of(frame)
    columns, rows = (np.rint(each).astype(np.int32) for each in grid.to_pixels(x_m, y_m))
    in_grid = (columns >= 0) & (columns < grid.columns) & (rows >= 0) & (rows < grid.rows)
    pixels = np.flatnonzero(in_grid & _is_solid(frame) & (z_m > -_BELOW_SHELF_M) & (z_m < ceiling_m))
    cells = (rows * grid.columns + columns).ravel()[pixels].astype(np.intp)
    heights = (z_m.ravel()[pixels] * _UNITS_PER_M).astype(np.int16)

    highest = level.reshape(-1)
    source = np.zeros(highest.size, np.intp)
    while cells.size:  # np.maximum.at is many times slower before NumPy 1.25
        highest[cells], source[cells] = heights, pixels
        higher = np.flatnonzero(heights > highest[cells] + _UNITS_PER_M // 500)
        cells, heights, pixels = cells[higher[::-1]], heights[higher[::-1]], pixels[higher[::-1]]
    return frame.color.reshape(-1, 3).take(source, axis=0).reshape(*grid.shape, 3)


def _vote(levels: Array) -> tuple[Array, Array]:
    voters = (levels != _NOTHING).sum(axis=0)
    ranked = np.sort(np.moveaxis(levels, 0, 2).astype(np.int32, order="C"), axis=2)
    from_top = np.rint((1 - _VOTE_QUANTILE) * np.maximum(voters - 1, 0)).astype(np.intp)
    voted = np.take_along_axis(ranked, (len(levels) - 1 - from_top)[:, :, None], axis=2)[:, :, 0]
    return voted.astype(np.int16), voters > 0


def _align(levels: Array, colors: list[Color]) -> None:
    """Shift each view's maps, in place, by the cells and the height that bring it nearest to the others."""
    consensus, _ = _vote(levels)
    step = round(_SAME_SURFACE_M * _UNITS_PER_M)
    is_known = cv2.erode(consensus, _NEIGHBOURS) != _NOTHING
    is_edge = is_known & (cv2.morphologyEx(consensus, cv2.MORPH_GRADIENT, _NEIGHBOURS) > step)
    reach = np.arange(-_MAX_SHIFT, _MAX_SHIFT + 1)
    shifts = np.array([(down, right) for down in reach for right in reach])
    edges, flats = np.flatnonzero(is_edge), np.flatnonzero(is_known & ~is_edge)[::23]
    for index, level in enumerate(levels):
        own = level.ravel()
        on_edges, on_flats = edges[own[edges] != _NOTHING], flats[own[flats] != _NOTHING]
        if len(on_edges) < 200 or len(on_flats) < 20:
            continue
        on_edges = on_edges[:: 1 + len(on_edges) // 1500]
        rise = int(np.median(consensus.ravel()[on_flats] - own[on_flats]))
        others = consensus.take(on_edges + (shifts @ (level.shape[1], 1))[:, None], mode="clip")
        differs = np.abs(others.astype(np.int32) - own[on_edges] - rise) > step
        down, right = shifts[(differs.mean(axis=1) + 0.01 * np.abs(shifts).sum(axis=1)).argmin()]
        level += np.int16(rise) * (level != _NOTHING)
        if down or right:
            levels[index], colors[index] = (
                np.roll(each, (down, right), (0, 1)) for each in (level, colors[index])
            )


def _with_edges_trimmed(levels: Array, voted: Array) -> Array:
    """Beside a step, the views from behind it have no vote, so every step would creep outwards.

    A view that sees the step's top in the next cell, and nothing in this one, counts against it.
    """
    step = round(_SAME_SURFACE_M * _UNITS_PER_M)
    lowest = cv2.erode(np.where(voted == _NOTHING, np.int16(-_NOTHING - 1), voted), _NEIGHBOURS)
    high_enough = cv2.subtract(voted, np.full_like(voted, step))
    here, nearby = np.zeros((2, *voted.shape), np.uint16)
    for level in levels:
        here += level > high_enough
        nearby += cv2.dilate(level, _NEIGHBOURS) > high_enough
    return np.where((lowest < high_enough) & (here < _KEPT_EDGE_SHARE * nearby), lowest, voted)


def _mean_of_agreeing(levels: Array, colors: list[Color], voted: Array) -> tuple[Array, Color]:
    height_sum, views = np.zeros(voted.shape, np.float32), np.zeros(voted.shape, np.float32)
    color_sum = np.zeros((*voted.shape, 3), np.float32)
    for level, color in zip(levels, colors, strict=False):
        is_near = cv2.absdiff(level, voted) < _SAME_SURFACE_M * _UNITS_PER_M
        agrees = (is_near & (level != _NOTHING)).view(np.uint8)
        cv2.accumulate(level.astype(np.float32), height_sum, agrees)
        cv2.accumulate(color, color_sum, agrees)
        views += agrees
    z_m = np.where(views > 0, height_sum / np.maximum(views, 1), voted) / np.float32(_UNITS_PER_M)
    color = (color_sum / np.maximum(views, 1)[:, :, None]).astype(np.uint8)
    color[views == 0] = cv2.dilate(color, _NEIGHBOURS)[views == 0]
    return z_m, color


def _fill_holes(
    z_m: Array, color: Color, measured: Array, frames: list[Frame], grid: Grid
) -> tuple[Array, Array]:
    """Fill `z_m` and `color` in place, and tell which holes gave no return and which no view takes in.

    A hole without a return is a part of the thing beside it. Any other lay in a shadow, so it is low.
    """
    rows, columns = np.nonzero(~measured)
    high_m = _nearest(z_m, measured)[rows, columns]
    low_m = _lowest_around(z_m, measured)[rows, columns]
    points_m = np.column_stack([*grid.to_metres(columns, rows), high_m])
    looks, blanks = np.zeros(len(rows)), np.zeros(len(rows))
    color_sum = np.zeros((len(rows), 3))
    for frame in frames:
        assert frame.depth is not None
        across, down, in_view = pixels_of(points_m, frame)
        at = np.rint(down[in_view]).astype(np.intp), np.rint(across[in_view]).astype(np.intp)
        looks += in_view
        blanks[in_view] += frame.depth[at] == 0
        color_sum[in_view] += frame.color[at]
    no_return, out_of_view = np.zeros((2, *grid.shape), bool)
    no_return[rows, columns], out_of_view[rows, columns] = blanks > looks / 2, looks == 0
    z_m[rows, columns] = np.where(no_return[rows, columns], high_m, low_m)
    color[rows, columns] = color_sum / np.maximum(looks, 1)[:, None]
    return no_return, out_of_view


def _nearest(values: Array, known: Array) -> Array:
    """Each unknown cell takes the greatest of its known neighbours, ring after ring; the rest are 0."""
    unknown = np.float32(-1e3)
    values = np.where(known, values, unknown)
    for _ in range(_FILL_STEPS):
        values = np.where(values == unknown, cv2.dilate(values, _NEIGHBOURS), values)
    return np.where(values == unknown, np.float32(0), values)


def _lowest_around(values: Array, known: Array) -> Array:
    """Each unknown cell takes the least of the known cells on its hole's edge nearby; the rest are 0."""
    unknown = np.float32(1e3)
    lowest = np.where(known, values, unknown)
    for _ in range(2 * _FILL_STEPS):
        lowest = np.where(known, values, cv2.erode(lowest, _NEIGHBOURS))
    return np.where(lowest == unknown, np.float32(0), lowest)
