"""A location seen from straight above."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.grid import Grid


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
