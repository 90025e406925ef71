"""The load, apart from shelf, pallet, crate and neighbours."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.fusion import fuse, is_posed, looks_down
from steel_inventory.imaging.masks import grown, opened, regions, shrunk, without_specks
from steel_inventory.imaging.projection import points_of
from steel_inventory.imaging.supports import Crate, Pallet, find_crate, find_pallet, flat_cells, shelf_plane
from steel_inventory.imaging.surface import Surface
from steel_inventory.imaging.sweep_folder import Sweep

THINNEST_M = 0.007
_SMALLEST_M = 0.02
_SIDE_POINTS_ACROSS = 160
_WIDEST_HARMLESS_HOLE_M = 0.035


@dataclass(frozen=True, eq=False)
class Load:
    """Every array lies on the surface's grid."""

    surface: Surface
    heights_m: Array  # above the floor; 0 where there is no load
    floor_m: Array  # z of what the load stands on
    unseen: Array  # where something could lie and no view has depth
    strays: Array  # things in the location, but beside the pallet
    pallet: Pallet | None
    crate: Crate | None
    side_points: Array = field(default_factory=lambda: np.empty((0, 3)))  # column, row and height in metres

    @property
    def mask(self) -> Array:
        return self.heights_m > 0

    @property
    def is_surely_empty(self) -> bool:
        """A deck without gaps might be a layer of sheets or flat cartons, so it is never surely empty."""
        is_bare = self.pallet is None or self.pallet.is_slatted or self.crate is not None
        return is_bare and not (self.mask.any() or self.unseen.any() or self.strays.any())

    @property
    def is_cut_off(self) -> bool:
        """Whether the load goes on beyond the surface's edge."""
        return bool(self.mask[[0, -1]].any() or self.mask[:, [0, -1]].any())

    def mask_in(self, frame: Frame) -> Array:
        """The pixels of a posed view that show the load."""
        assert frame.depth is not None
        grid = self.surface.grid
        x_m, y_m, z_m = points_of(frame)
        across, down = grid.to_pixels(x_m, y_m)
        columns = np.rint(across).clip(0, grid.columns - 1).astype(np.intp)
        rows = np.rint(down).clip(0, grid.rows - 1).astype(np.intp)
        is_above_floor = z_m > self.floor_m[rows, columns] + THINNEST_M
        shown: Array = (frame.depth > 0) & grown(self.mask, 1)[rows, columns] & is_above_floor
        return shown


def load_in(sweep: Sweep) -> Load:
    load = separate(fuse(sweep))
    sideways = [
        _points_on(load, frame) for frame in sweep.frames if is_posed(frame) and not looks_down(frame)
    ]
    return replace(load, side_points=np.vstack(sideways)) if sideways else load


def _points_on(load: Load, frame: Frame) -> Array:
    """Some of those that a view from the side has on the load. They show what its top hides."""
    assert frame.depth is not None
    grid, step = load.surface.grid, 1 + frame.size[0] // _SIDE_POINTS_ACROSS
    x_m, y_m, z_m = (each[::step, ::step][frame.depth[::step, ::step] > 0] for each in points_of(frame))
    columns, rows = grid.to_pixels(x_m, y_m)
    at = (
        np.rint(rows).clip(0, grid.rows - 1).astype(np.intp),
        np.rint(columns).clip(0, grid.columns - 1).astype(np.intp),
    )
    heights_m = z_m - load.floor_m[at]
    return np.column_stack([columns, rows, heights_m])[grown(load.mask, 3)[at] & (heights_m > THINNEST_M)]


def separate(surface: Surface) -> Load:
    grid, flat = surface.grid, flat_cells(surface)
    smallest = grid.cells(_SMALLEST_M) ** 2
    pallet = find_pallet(surface, flat)
    area = pallet.footprint if pallet else surface.in_location
    floor_m = pallet.deck_m if pallet else shelf_plane(surface, flat)

    crate = find_crate(surface, surface.z_m - floor_m, grown(area, 2), flat)
    if crate:
        floor_m = floor_m + np.float32(crate.floor_m) * crate.inside
    heights_m = surface.z_m - floor_m
    in_shadow = opened(~surface.measured & ~surface.no_return, 5)
    mask = (heights_m > THINNEST_M) & ~in_shadow
    if crate:
        # Corner posts and battens stand out from the walls.
        beside_walls = grown(crate.walls, grid.cells(0.04)) & (np.abs(heights_m - crate.rim_m) < 0.008)
        mask &= ~(crate.walls & (heights_m < crate.rim_m + 0.015))
        mask &= ~beside_walls | (crate.inside & grown(mask & ~beside_walls & opened(mask, 5), 4))
        mask &= ~grown(crate.walls, 2) | opened(mask, 3)
    mask = _mostly_within(without_specks(mask, smallest), area)

    strays = np.zeros(grid.shape, bool)
    if pallet:
        beside = opened((surface.z_m > 0.03) & surface.measured & ~grown(area | mask, 3), 3)
        strays = _mostly_within(without_specks(beside, smallest), shrunk(surface.in_location, 1), share=0.95)
    holes = ~surface.measured & (crate.inside if crate else area)
    if not crate:  # a pallet that is only half in view looks like a smaller one
        holes |= surface.out_of_view & surface.in_location
    unseen = opened(holes, grid.cells(_WIDEST_HARMLESS_HOLE_M)) | opened(surface.no_return & area & ~mask, 5)
    heights_m = np.where(mask, heights_m, np.float32(0))
    if crate:  # the walls come out a cell too thick, which would cost a small crate 4 % of its load
        heights_m = np.where(crate.walls & ~mask, cv2.dilate(heights_m, np.ones((3, 3), np.uint8)), heights_m)
    return Load(surface, heights_m, floor_m, unseen, strays, pallet, crate)


def _mostly_within(mask: Array, area: Array, share: float = 0.5) -> Array:
    """The regions of `mask` that have this share of their cells in `area`."""
    kept = mask.copy()
    if (mask & ~area).any():
        for region in regions(mask):
            if (region & area).sum() < share * region.sum():
                kept &= ~region
    return kept
