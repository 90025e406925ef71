"""Triangle meshes from boxes, turned profiles and swept sections."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from steel_inventory.learning.synthetic.scenes.finishes import Finish

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
QUARTER_TURN = math.pi / 2


@dataclass(frozen=True, eq=False)
class Part:
    vertices: Floats
    triangles: Indices
    finish: Finish

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        return replace(self, vertices=self.vertices + np.array([x, y, z]))

    def turned(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        return replace(self, vertices=self.vertices @ rotation(x, y, z).T)

    def scaled(self, x: float, y: float, z: float) -> "Part":
        return replace(self, vertices=self.vertices * np.array([x, y, z]))


Shape = list[Part]


def rotation(x: float = 0, y: float = 0, z: float = 0) -> Floats:
    """About x, then y, then z."""
    (sx, sy, sz), (cx, cy, cz) = np.sin([x, y, z]), np.cos([x, y, z])
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return np.asarray(about_z @ about_y @ about_x)


def pose(turn: Floats, position: ArrayLike) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn, position
    return matrix


def posed(vertices: Floats, matrix: Floats) -> Floats:
    return np.asarray(vertices @ matrix[:3, :3].T + matrix[:3, 3])


def vertices_of(shape: Shape) -> Floats:
    return np.concatenate([part.vertices for part in shape])


def triangles_of(shape: Shape) -> Indices:
    starts = np.cumsum([0] + [len(part.vertices) for part in shape[:-1]])
    return np.concatenate([part.triangles + start for part, start in zip(shape, starts, strict=True)])


def extent(shape: Shape) -> Floats:
    return np.asarray(np.ptp(vertices_of(shape), axis=0))


def centred(shape: Shape) -> Shape:
    vertices = vertices_of(shape)
    centre = (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    return [part.moved(*-centre) for part in shape]


def skin(rings: Floats, finish: Finish) -> Part:
    """Joins rings of points, (ring, point, xyz), and closes both ends."""
    count, points = rings.shape[:2]
    grid = np.arange(count * points, dtype=np.int64).reshape(count, points)
    beside = np.roll(grid, -1, axis=1)
    fan = np.arange(1, points - 1)
    cap = np.column_stack([np.zeros_like(fan), fan, fan + 1])
    triangles = [
        np.stack([grid[:-1], beside[:-1], beside[1:]], axis=-1).reshape(-1, 3),
        np.stack([grid[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 3),
        cap[:, ::-1],
        cap + grid[-1, 0],
    ]
    return Part(rings.reshape(-1, 3), np.concatenate(triangles), finish)


def lathe(profile: Sequence[tuple[float, float]], finish: Finish, sides: int = 24) -> Part:
    """Turns (radius, z) points about the z axis."""
    radius, z = np.array(profile, dtype=float).T[:, :, None]
    angles = (np.arange(sides) + 0.5) * math.tau / sides
    x, y = radius * np.cos(angles), radius * np.sin(angles)
    return skin(np.stack([x, y, np.broadcast_to(z, x.shape)], axis=-1), finish)


def cylinder(radius: float, bottom: float, top: float, finish: Finish, sides: int = 16) -> Part:
    return lathe([(radius, bottom), (radius, top)], finish, sides)


def box(x: float, y: float, z: float, finish: Finish) -> Part:
    """Centred on the origin."""
    return cylinder(math.sqrt(0.5), -0.5, 0.5, finish, sides=4).scaled(x, y, z)


def ball(radius: float, finish: Finish) -> Part:
    angles = np.linspace(0.05, math.pi - 0.05, 13)
    return lathe([(radius * math.sin(a), -radius * math.cos(a)) for a in angles], finish)


def arc(radius: float, start: float, end: float, points: int = 20) -> Floats:
    angles = np.linspace(start, end, points)
    return np.asarray(radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def sweep(path: Floats, section: Floats, finish: Finish) -> Part:
    """Carries a section of (sideways, z) points along a path of (x, y) points."""
    steps = np.diff(path, axis=0)
    steps = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    tangents = np.vstack([steps[:1], steps[:-1] + steps[1:], steps[-1:]])
    sideways = tangents[:, ::-1] * [1, -1] / np.linalg.norm(tangents, axis=1, keepdims=True)
    flat = path[:, None, :] + sideways[:, None, :] * section[None, :, :1]
    heights = np.broadcast_to(section[None, :, 1:], (len(path), len(section), 1))
    return skin(np.concatenate([flat, heights], axis=-1), finish)


def strap(path: Floats, width: float, thickness: float, finish: Finish) -> Part:
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    return sweep(path, corners * np.array([thickness / 2, width / 2]), finish)


def wire(path: Floats, radius: float, finish: Finish) -> Part:
    return sweep(path, arc(radius, 0, math.tau, 11)[:-1], finish)
