"""An item: a shape of some size, with a finish."""

import colorsys
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.poses import pose_from
from steel_inventory.simulation.loads.shapes import FAMILIES, TRAINING_FAMILIES
from steel_inventory.simulation.loads.solids import Solid


@dataclass(frozen=True)
class Finish:
    color: tuple[float, float, float]  # blue, green and red, from 0 to 1
    shine: float = 0.0  # 1 is a mirror, which gives depth only where it faces the camera
    mottle: float = 0.12  # the contrast of its texture
    grain_m: float = 0.006


@dataclass(frozen=True, eq=False)
class Piece:
    """Its origin is the middle of its bounding box."""

    family: str
    parts: tuple[Solid, ...]
    finish: Finish
    friction: float = 0.7

    @cached_property
    def triangles(self) -> Array:
        return np.concatenate([part.triangles for part in self.parts])

    @cached_property
    def corners(self) -> Array:
        """Those of its convex hull."""
        points = self.triangles.reshape(-1, 3)
        corners: Array = points[ConvexHull(points).vertices]
        return corners

    @property
    def size_m(self) -> Array:
        return np.asarray(np.ptp(self.corners, axis=0))

    @property
    def radius_m(self) -> float:
        return float(np.linalg.norm(self.corners, axis=1).max())

    @property
    def hull_volume_m3(self) -> float:
        return float(ConvexHull(self.corners).volume)


def make_piece(
    seed: int, family: str | None = None, length_m: float | None = None, finish: Finish | None = None
) -> Piece:
    """The seed chooses whatever is not given. `length_m` is the longest side."""
    random = np.random.default_rng([seed, 1])
    drawn_family, drawn_finish = str(random.choice(TRAINING_FAMILIES)), _any_finish(random)
    family = family or drawn_family
    if family not in FAMILIES:
        raise InputError(f"the simulation has no shape '{family}', only {', '.join(FAMILIES)}")
    parts = FAMILIES[family](random)
    points = np.concatenate([part.triangles for part in parts]).reshape(-1, 3)
    size, middle = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    if length_m is None:
        bulk_m = random.uniform(0.13, 0.26) if family == "carton" else random.uniform(0.065, 0.15)
        length_m = min(bulk_m * size.max() / size.prod() ** (1 / 3), 0.4 if family == "carton" else 0.28)
    centred = pose_from(tuple(-middle))
    sized = tuple(part.moved(centred).scaled(length_m / size.max()) for part in parts)
    return Piece(family, sized, finish or drawn_finish, random.uniform(0.3, 1.05))


def _any_finish(random: np.random.Generator) -> Finish:
    red, green, blue = colorsys.hsv_to_rgb(
        random.random(), random.uniform(0.05, 0.85), random.uniform(0.25, 0.9)
    )
    shine = random.uniform(0.3, 0.7) if random.random() < 0.25 else random.uniform(0, 0.2)
    return Finish((blue, green, red), shine, random.uniform(0.05, 0.25), random.uniform(0.004, 0.02))
