"""A location seen from straight above."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array, Color

CELL_M = 0.004


@dataclass(frozen=True)
class Grid:
    """Square cells about the location's origin. Columns run along x, and rows against y."""

    rows: int
    columns: int
    cell_m: float = CELL_M

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def to_metres(self, column: Array | float, row: Array | float) -> tuple[Array, Array]:
        x_m = (np.asarray(column) - (self.columns - 1) / 2) * self.cell_m
        y_m = ((self.rows - 1) / 2 - np.asarray(row)) * self.cell_m
        return x_m, y_m

    def to_pixels(self, x_m: Array | float, y_m: Array | float) -> tuple[Array, Array]:
        """Column and row, with the middle of a cell at whole numbers."""
        column = np.asarray(x_m) / self.cell_m + (self.columns - 1) / 2
        row = (self.rows - 1) / 2 - np.asarray(y_m) / self.cell_m
        return column, row

    def cells(self, length_m: float) -> int:
        return max(1, round(length_m / self.cell_m))


@dataclass(frozen=True, eq=False)
class Surface:
    """It reaches a little beyond the location, so that a neighbour's load can be told from this one."""

    grid: Grid
    location_size_m: tuple[float, float, float]
    z_m: Array  # above the shelf; a guess from the cells around wherever `measured` is false
    color: Color  # the top view
    measured: Array
    no_return: Array  # the cameras looked here and got no depth, as from black or shiny parts
    out_of_view: Array  # not measured, and not merely in the shadow of something higher
    views: int

    @property
    def in_location(self) -> Array:
        x_m, y_m = self.grid.to_metres(np.arange(self.grid.columns), np.arange(self.grid.rows))
        length_m, width_m, _ = self.location_size_m
        inside: Array = (np.abs(y_m) <= width_m / 2)[:, None] & (np.abs(x_m) <= length_m / 2)
        return inside
