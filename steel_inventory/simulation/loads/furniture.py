"""What stands around a load: shelf, rack, pallet and crate."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.simulation.loads.piece import Finish
from steel_inventory.simulation.loads.solids import Point, box, transformed

BEAM_X_M = -0.68  # the face of the shelf's front beam, which looks along -x, at the aisle
BEAM_HEIGHT_M = 0.12


@dataclass(frozen=True, eq=False)
class Body:
    triangles: Array
    finish: Finish

    def moved(self, pose: Array) -> "Body":
        return Body(transformed(self.triangles, pose), self.finish)


def _block(size: Point, at: Point, finish: Finish) -> Body:
    return Body(box(size, at).triangles, finish)


def _wood(random: Generator, tone: float) -> Finish:
    blue, green, red = np.array((0.36, 0.55, 0.7)) * tone * random.uniform(0.88, 1.1)
    return Finish((blue, green, red), mottle=0.14, grain_m=0.008)


def shelf(random: Generator) -> list[Body]:
    grey = random.uniform(0.45, 0.6)
    deck, paint = Finish((1.04 * grey, grey, grey)), Finish((0.15, 0.4, 0.85), shine=0.1)
    return [
        _block((2.4, 4, 0.04), (BEAM_X_M + 1.22, 0, -0.02), deck),
        _block((0.04, 4, BEAM_HEIGHT_M), (BEAM_X_M + 0.02, 0, -BEAM_HEIGHT_M / 2), paint),
        _block((0.05, 8, 5), (1.8, 0, 1), deck),
        _block((8, 8, 0.05), (0, 0, -0.6), deck),
    ]


def belt(random: Generator) -> list[Body]:
    grey = random.uniform(0.38, 0.5)
    return [_block((8, 4, 0.04), (0, 0, -0.02), Finish((grey, 1.05 * grey, 0.9 * grey)))]


def neighbour(side: int, location_width_m: float, random: Generator) -> list[Body]:
    """A rack's upright, and the next location's load, which may reach a little into this one."""
    height_m, edge_m = random.uniform(0.15, 0.6), location_width_m / 2 + random.uniform(-0.005, 0.06)
    return [
        _block((0.07, 0.07, 2), (0.7, side * (location_width_m / 2 + 0.02), 1), Finish((0.6, 0.35, 0.15))),
        _block((1.1, 0.8, height_m), (0, side * (edge_m + 0.4), height_m / 2), _wood(random, 0.9)),
    ]


def pallet(size_m: tuple[float, float, float], random: Generator) -> list[Body]:
    length_m, width_m, height_m = size_m
    tone, board_m, boards = random.uniform(0.85, 1.15), 0.022, int(random.integers(5, 9))
    gap_m = random.uniform(0.012, 0.045)
    board_width_m = (width_m - (boards - 1) * gap_m) / boards
    deck = [
        _block((length_m, board_width_m, board_m), (0, y_m, height_m - board_m / 2), _wood(random, tone))
        for y_m in np.linspace(-1, 1, boards) * (width_m - board_width_m) / 2
    ]
    stringers = [
        _block(
            (0.1, width_m, height_m - board_m), (x_m, 0, (height_m - board_m) / 2), _wood(random, 0.7 * tone)
        )
        for x_m in np.linspace(-1, 1, 3) * (length_m - 0.1) / 2
    ]
    return deck + stringers


def crate(inside_m: tuple[float, float], height_m: float, floor_m: float, random: Generator) -> list[Body]:
    """With the top of its floor at z = 0. Without a floor it is a collar."""
    (length_m, width_m), wall_m = inside_m, random.uniform(0.012, 0.03)
    finish, z_m, tall_m = (
        _wood(random, random.uniform(0.7, 1.1)),
        (height_m - floor_m) / 2,
        height_m + floor_m,
    )
    bodies = [_block((length_m, width_m, floor_m), (0, 0, -floor_m / 2), finish)] if floor_m else []
    for side in (-0.5, 0.5):
        bodies.append(_block((wall_m, width_m, tall_m), (side * (length_m + wall_m), 0, z_m), finish))
        bodies.append(
            _block((length_m + 2 * wall_m, wall_m, tall_m), (0, side * (width_m + wall_m), z_m), finish)
        )
    return bodies
