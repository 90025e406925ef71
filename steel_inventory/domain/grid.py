"""The cells of a location's top view."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array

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
