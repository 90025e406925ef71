"""The cells of a location's top view."""

from dataclasses import dataclass
from typing import TypeVar

from steel_inventory.domain.arrays import Array

CELL_M = 0.004
Along = TypeVar("Along", float, Array)  # one place along an axis, or many


@dataclass(frozen=True)
class Grid:
    """Square cells about the location's origin. Columns run along x, and rows against y."""

    rows: int
    columns: int
    cell_m: float = CELL_M

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def to_metres(self, column: Along, row: Along) -> tuple[Along, Along]:
        return (column - (self.columns - 1) / 2) * self.cell_m, ((self.rows - 1) / 2 - row) * self.cell_m

    def to_pixels(self, x_m: Along, y_m: Along) -> tuple[Along, Along]:
        """Column and row, with the middle of a cell at whole numbers."""
        return x_m / self.cell_m + (self.columns - 1) / 2, (self.rows - 1) / 2 - y_m / self.cell_m

    def cells(self, length_m: float) -> int:
        return max(1, round(length_m / self.cell_m))
