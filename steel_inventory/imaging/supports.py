"""What a load stands on and in: the pallet and the crate."""

from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import Rectangle, closed, filled_hull, grown, regions, shrunk
from steel_inventory.imaging.surface import Surface

USUAL_DECK_M = 0.144
_DECK_RANGE_M = (0.085, 0.185)
_LEVEL_M = 0.006  # heights within this of each other are one level
_MIN_PALLET_M = (0.7, 0.5)
_WIDEST_GAP_M = 0.09  # between deck boards
_MIN_CRATE_SIDE_M, _MIN_CRATE_HEIGHT_M, _THICKEST_WALL_M = 0.28, 0.08, 0.07
_THICKEST_FLOOR_M = 0.035


@dataclass(frozen=True, eq=False)
class Pallet:
    footprint: Array  # with whatever hangs over its edge
    deck_m: Array  # the deck's plane, at every cell
    is_deck_seen: bool
    is_slatted: bool


@dataclass(frozen=True, eq=False)
class Crate:
    walls: Array
    inside: Array
    rim_m: float  # above the deck, as is the floor
    floor_m: float


def flat_cells(surface: Surface) -> Array:
    relief_m = cv2.morphologyEx(surface.z_m, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    flat: Array = surface.measured & (relief_m < 1.5 * _LEVEL_M)
    return flat


def find_pallet(surface: Surface, flat: Array) -> Pallet | None:
    """None where the load lies on the shelf or on a belt."""
    grid, z_m = surface.grid, surface.z_m
    raised = ((z_m > 0.06) | surface.no_return) & surface.in_location
    parts = regions(raised, at_most=1)
    if not parts:
        return None
    body = _with_loose_boards(parts[0], raised, surface)
    footprint, outline = filled_hull(body), Rectangle.around(body)
    is_large = (
        outline.length * grid.cell_m > _MIN_PALLET_M[0] and outline.width * grid.cell_m > _MIN_PALLET_M[1]
    )
    if not is_large or closed(body, grid.cells(_WIDEST_GAP_M)).sum() < 0.8 * footprint.sum():
        return None

    could_be_deck = flat & body & (z_m > _DECK_RANGE_M[0]) & (z_m < _DECK_RANGE_M[1])
    # A load of flat pieces can show more area than the deck does, but not along the pallet's edge.
    edge = footprint & ~shrunk(footprint, grid.cells(0.03))
    for witnesses in (could_be_deck & edge, could_be_deck):
        levels = commonest_levels(z_m[witnesses], at_least=grid.cells(0.05) ** 2)
        if levels:
            deck_m = _plane_through(z_m, could_be_deck, levels[0])
            gaps = shrunk(footprint, grid.cells(0.05)) & surface.measured & (z_m < deck_m - 0.05)
            return Pallet(footprint, deck_m, True, bool(gaps.sum() > 0.005 * footprint.sum()))
    return Pallet(footprint, np.full(grid.shape, USUAL_DECK_M, np.float32), False, False)


def _with_loose_boards(body: Array, raised: Array, surface: Surface) -> Array:
    """From few views, the stringers that join the boards are not seen. A neighbour reaches the border."""
    border = surface.in_location & ~shrunk(surface.in_location, 1)
    others = [part for part in regions(raised & ~body, 50, at_most=40) if not (part & border).any()]
    together = np.logical_or.reduce([body, *others])
    joined: Array = together & regions(closed(together, surface.grid.cells(_WIDEST_GAP_M)), at_most=1)[0]
    return joined


def shelf_plane(surface: Surface, flat: Array) -> Array:
    near_zero = flat & surface.in_location & (np.abs(surface.z_m) < 0.025)
    levels = commonest_levels(surface.z_m[near_zero], at_least=100)
    return _plane_through(surface.z_m, near_zero, levels[0]) if levels else np.zeros_like(surface.z_m)


def commonest_levels(heights_m: Array, at_least: int) -> list[float]:
    """The peaks of the heights' histogram that have this many cells, the fullest first."""
    if heights_m.size < at_least:
        return []
    step_m, lowest_m = _LEVEL_M / 3, float(heights_m.min())
    counts: Array = np.bincount(((heights_m - lowest_m) / step_m).astype(np.intp) + 2)
    counts = np.convolve(np.pad(counts, (0, 3)), (0.5, 1, 1.01, 1, 0.5), "same")
    levels: list[float] = []
    while counts.max() >= at_least:
        peak = int(counts.argmax())
        levels.append(lowest_m + (peak - 1.5) * step_m)
        counts[max(0, peak - 6) : peak + 7] = 0
    return levels


def _plane_through(z_m: Array, candidates: Array, level_m: float) -> Array:
    rows, columns = (each[::3] for each in np.nonzero(candidates))
    terms = np.column_stack([np.ones(len(rows)), columns - columns.mean(), rows - rows.mean()])
    heights_m = z_m[rows, columns] - level_m
    plane = np.zeros(3)
    stays_level = np.diag([1e-6, 2e4, 2e4])  # a small patch of deck says little about the tilt
    for tolerance_m in (1.5 * _LEVEL_M, _LEVEL_M, _LEVEL_M):
        near = np.abs(heights_m - terms @ plane) < tolerance_m
        plane = np.linalg.solve(terms[near].T @ terms[near] + stays_level, terms[near].T @ heights_m[near])
    across = plane[1] * (np.arange(z_m.shape[1]) - columns.mean())
    down = plane[2] * (np.arange(z_m.shape[0]) - rows.mean())
    return np.asarray(level_m + plane[0] + across + down[:, None], np.float32)


def find_crate(surface: Surface, heights_m: Array, area: Array, flat: Array) -> Crate | None:
    """A crate shows as a thin, level, rectangular rim."""
    grid, area = surface.grid, area & (surface.measured | surface.no_return)
    ridges = area & (heights_m > _MIN_CRATE_HEIGHT_M)
    ridges &= cv2.dilate(heights_m, np.ones((3, 3), np.uint8)) - heights_m < _LEVEL_M
    for rim_m in commonest_levels(heights_m[ridges], at_least=grid.cells(3 * _MIN_CRATE_SIDE_M))[:8]:
        at_rim = area & (np.abs(heights_m - rim_m) < 1.5 * _LEVEL_M)
        # Pieces may lie across the rim and break it up.
        joined = regions(grown(at_rim, 1) | (area & (heights_m > rim_m)), at_most=1)[0]
        outline = _rim_outline(at_rim & joined) if (at_rim & joined).any() else None
        if outline is None or min(outline.length, outline.width) * grid.cell_m < _MIN_CRATE_SIDE_M:
            continue
        inset = outline.inset(grid.shape)
        wall = _wall_thickness(
            inset, at_rim, heights_m > rim_m + 1.5 * _LEVEL_M, grid.cells(_THICKEST_WALL_M)
        )
        # The ledge of a stack has nothing lower just inside it.
        if (
            wall is not None
            and (heights_m[(inset > wall) & (inset < wall + 4)] < rim_m - _LEVEL_M).mean() > 0.25
        ):
            inside = inset >= wall + 1
            walls = ~inside & (inset > -3)
            return Crate(
                walls, inside, rim_m, _floor_m(heights_m, shrunk(inside, 2) & surface.measured, flat)
            )
    return None


def _rim_outline(at_rim: Array) -> Rectangle:
    """The outermost long straight sides, so that a handle or a piece beyond them does not count."""
    points = np.argwhere(at_rim)[:, ::-1]
    points = points[:: 1 + len(points) // 6000]

    def profiles(angle: float) -> list[tuple[float, Array]]:
        along_each_axis = points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return [(each.min(), np.bincount((each - each.min()).astype(np.intp))) for each in along_each_axis.T]

    angles = Rectangle.around(at_rim).angle + np.radians(np.arange(-6, 6.1, 0.4))
    angle = float(max(angles, key=lambda each: sum(counts @ counts for _, counts in profiles(each))))
    spans = [
        start + np.flatnonzero(counts > 0.35 * counts.max())[[0, -1]] + (0, 1)
        for start, counts in profiles(angle)
    ]
    (along, across), (length, width) = np.mean(spans, axis=1), np.ptp(spans, axis=1)
    column, row = (
        along * np.cos(angle) - across * np.sin(angle),
        along * np.sin(angle) + across * np.cos(angle),
    )
    return Rectangle(float(column), float(row), float(length), float(width), angle)


def _wall_thickness(inset: Array, at_rim: Array, above_rim: Array, thickest: int) -> int | None:
    """In cells, from the share of each ring inside the outline that lies at the rim's height."""
    in_band = (inset >= 0) & (inset < thickest + 1)
    rings = inset[in_band].astype(np.intp)
    uncovered = np.bincount(rings, ~above_rim[in_band], thickest + 1)
    share = np.bincount(rings, at_rim[in_band], thickest + 1) / np.maximum(uncovered, 1)
    fullest = int(share[:6].argmax())
    if share[fullest] < 0.7 or uncovered[fullest] < 0.5 * (rings == fullest).sum():
        return None
    beyond = np.flatnonzero(share[fullest:] < 0.3)
    if not beyond.size or share[fullest + beyond[0] :].max() > 0.5:  # a seam between cartons is no inside
        return None
    return fullest + int(beyond[0])


def _floor_m(heights_m: Array, inside: Array, flat: Array) -> float:
    """0 where the crate is only a collar on the deck, or its floor is covered."""
    low = heights_m[inside & (heights_m < _THICKEST_FLOOR_M)]
    if (low < _LEVEL_M).sum() > 0.1 * low.size:
        return 0.0
    levels = commonest_levels(heights_m[inside & flat & (heights_m < _THICKEST_FLOOR_M)], at_least=20)
    return min(levels, default=0.0)
