"""The convex parts that every piece is built from. A round part's axis is its own z."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, product
from typing import Literal

import numpy as np
from scipy.spatial import ConvexHull

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.poses import pose_from

Point = Sequence[float] | Array
_SIDES = 16


@dataclass(frozen=True, eq=False)
class Solid:
    kind: Literal["box", "cylinder", "capsule", "sphere", "mesh"]  # with `size`, as MuJoCo names them
    size: tuple[float, ...]
    corners: Array
    faces: Array  # three corners each, anticlockwise from outside
    pose: Array

    @property
    def triangles(self) -> Array:
        return transformed(self.corners, self.pose)[self.faces]

    def moved(self, pose: Array) -> "Solid":
        return replace(self, pose=pose @ self.pose)

    def scaled(self, factor: float) -> "Solid":
        pose = self.pose.copy()
        pose[:3, 3] *= factor
        size = tuple(factor * each for each in self.size)
        return replace(self, size=size, corners=factor * self.corners, pose=pose)


def transformed(points: Array, pose: Array) -> Array:
    moved: Array = (points.reshape(-1, 3) @ pose[:3, :3].T + pose[:3, 3]).reshape(points.shape)
    return moved


def box(size: Point, at: Point = (0, 0, 0), yaw: float = 0.0) -> Solid:
    corners, faces = _unit_cube()
    half = np.array(size) / 2
    return Solid("box", tuple(half), corners * half, faces, pose_from(tuple(at), (0, 0, yaw)))


def cylinder(radius: float, start: Point, end: Point) -> Solid:
    half, pose = _between(start, end)
    corners, faces = _unit_cylinder()
    return Solid("cylinder", (radius, half), corners * (radius, radius, half), faces, pose)


def capsule(radius: float, start: Point, end: Point) -> Solid:
    half, pose = _between(start, end)
    corners, faces = _unit_ball()
    stretched = radius * corners + np.sign(corners) * (0, 0, half)
    return Solid("capsule", (radius, half), stretched, faces, pose)


def sphere(radius: float, at: Point = (0, 0, 0)) -> Solid:
    corners, faces = _unit_ball()
    return Solid("sphere", (radius,), radius * corners, faces, pose_from(tuple(at)))


def hull(points: Array) -> Solid:
    return Solid("mesh", (), points, _faces(points), np.eye(4))


def circle(radius: float, z: float, sides: int = _SIDES) -> Array:
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(sides, z)])


def arc_of_boxes(radius: float, wall: float, height: float, sides: int, turn: float = 1.0) -> list[Solid]:
    """A hollow prism about z with this outer radius, or a share of one."""
    step = 2 * np.pi * turn / sides
    size, middle = (wall, 2 * radius * np.tan(step / 2), height), radius - wall / 2
    angles = (np.arange(sides) + 0.5) * step
    return [box(size, (middle * np.cos(angle), middle * np.sin(angle), 0), angle) for angle in angles]


def bent_rod(radius: float, path: Array) -> list[Solid]:
    return [capsule(radius, start, end) for start, end in pairwise(path)]


def _between(start: Point, end: Point) -> tuple[float, Array]:
    x, y, z = np.subtract(end, start)
    tilt, heading = np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)
    return float(np.linalg.norm((x, y, z))) / 2, pose_from(tuple(np.add(start, end) / 2), (0, tilt, heading))


def _faces(points: Array) -> Array:
    found = ConvexHull(points)
    faces: Array = found.simplices.copy()
    a, b, c = points[faces].transpose(1, 0, 2)
    faces_inwards = (np.cross(b - a, c - a) * found.equations[:, :3]).sum(axis=1) < 0
    faces[faces_inwards] = faces[faces_inwards, ::-1]
    return faces


@cache
def _unit_cube() -> tuple[Array, Array]:
    corners = np.array(list(product((-1.0, 1.0), repeat=3)))
    return corners, _faces(corners)


@cache
def _unit_cylinder() -> tuple[Array, Array]:
    corners = np.concatenate([circle(1.01, -1), circle(1.01, 1)])
    return corners, _faces(corners)


@cache
def _unit_ball() -> tuple[Array, Array]:
    latitudes = np.radians((-80, -48, -16, 16, 48, 80))
    corners = 1.03 * np.concatenate([circle(np.cos(each), np.sin(each), 10) for each in latitudes])
    return corners, _faces(corners)
