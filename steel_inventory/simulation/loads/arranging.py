"""The poses of a load's pieces, about the origin, on a floor at z = 0."""

from itertools import takewhile

import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.masks import Rectangle, grown
from steel_inventory.simulation.loads.dropping import Setting, any_orientations, settled
from steel_inventory.simulation.loads.piece import Piece
from steel_inventory.simulation.loads.raster import from_above
from steel_inventory.simulation.loads.solids import transformed

Area = tuple[float, float]
_CELL_M = 0.003


class DoesNotFit(InputError):
    def __init__(self, count: int) -> None:
        super().__init__(f"{count} of this piece do not fit on the simulated pallet in this way")


class Floor:
    """Lays pieces down so that no two outlines overlap."""

    def __init__(self, area_m: Area, random: Generator) -> None:
        self._random = random
        self._taken = np.zeros((round(area_m[1] / _CELL_M), round(area_m[0] / _CELL_M)), bool)
        self._middle = (np.array(self._taken.shape) - 1) / 2

    def occupy(self, piece: Piece, poses: Array) -> None:
        triangles = np.concatenate([transformed(piece.triangles, pose) for pose in poses])
        self._taken |= from_above(triangles, _CELL_M, *self._taken.shape[::-1])[1] >= 0

    def lay(
        self, piece: Piece, pose: Array, gap_m: float = 0.0, towards_m: Array | None = None
    ) -> Array | None:
        """Anywhere, or slid as near to a point as the others allow. None if there is no room."""
        footprint = _footprint(piece, pose, margin=round(gap_m / _CELL_M))
        cells = np.argwhere(footprint) - len(footprint) // 2
        probes: Array = np.argwhere(footprint & grown(~footprint, 1))[::2] - len(footprint) // 2
        probes = np.concatenate([probes, cells[::23]]) @ (self._taken.shape[1], 1)
        lowest, highest = -cells.min(axis=0), self._taken.shape - cells.max(axis=0) - 1
        if (lowest > highest).any():
            return None

        def free(places: Array) -> Array:
            places = places.clip(lowest, highest)
            middles: Array = places @ (self._taken.shape[1], 1)
            hits = self._taken.take(middles[:, None] + probes)
            return np.asarray(places[~hits.any(axis=1)])

        places = free(self._random.integers(lowest, highest + 1, (150, 2)))
        places = places if len(places) else free(self._random.integers(lowest, highest + 1, (3000, 2)))
        if not len(places):
            return None
        place = places[0]
        if towards_m is not None:
            goal = self._middle + towards_m[::-1] * (-1, 1) / _CELL_M
            for reach in (30, 14, 6, 3, 1, 0):
                place = places[np.linalg.norm(places - goal, axis=1).argmin()]
                places = np.vstack([place, free(place + self._random.integers(-reach, reach + 1, (50, 2)))])
        self._taken[tuple((cells + place).T)] = True
        down, right = (place - self._middle) * _CELL_M
        return pose_from((right, -down, 0)) @ pose


def _footprint(piece: Piece, pose: Array, margin: int = 0) -> Array:
    side = 2 * (int(piece.radius_m / _CELL_M) + margin + 2) + 1
    return grown(from_above(transformed(piece.triangles, pose), _CELL_M, side, side)[1] >= 0, margin)


def turned(pose: Array, yaw: float) -> Array:
    return pose_from((0, 0, 0), (0, 0, yaw)) @ pose


def apart(piece: Piece, resting: Array, area_m: Area, random: Generator) -> Array:
    for _ in range(20):
        floor = Floor(area_m, random)
        laid = (floor.lay(piece, turned(pose, random.uniform(0, 7)), gap_m=0.02) for pose in resting)
        poses = list(takewhile(lambda pose: pose is not None, laid))
        if len(poses) == len(resting):
            return np.array(poses)
    raise DoesNotFit(len(resting))


def touching(piece: Piece, resting: Array, area_m: Area, random: Generator) -> Array:
    """In one layer: at any angle, or squared up as a person would lay them."""
    heading = random.uniform(0, 7) if random.random() < 0.25 else None
    for _ in range(5):
        floor, poses = Floor(area_m, random), []
        goals_m = random.uniform(-0.25, 0.25, (random.choice((1, 1, 2, 3)), 2)) * area_m
        for pose in resting:
            yaw = random.uniform(0, 7)
            if heading is not None:
                yaw = heading + Rectangle.around(_footprint(piece, pose)).angle + random.normal(0, 0.02)
            laid = floor.lay(piece, turned(pose, yaw), towards_m=random.choice(goals_m))
            if laid is None:
                break
            poses.append(laid)
        else:
            return np.array(poses)
    raise DoesNotFit(len(resting))


def pushed_together(piece: Piece, poses: Array, area_m: Area, random: Generator) -> Array:
    """Some roll over, and some come to lean on others."""
    friction = random.uniform(0.2, 0.5)
    return settled(
        piece, poses, Setting(friction, area_m, friction + random.uniform(0.1, 0.3), longest_s=0.7)
    )


def heap(piece: Piece, count: int, inside_m: Area, random: Generator) -> Array:
    """Poured over the whole floor of a crate, or over a part of it."""
    poses = any_orientations(count, random)
    spread = random.choice((1.0, random.uniform(0.6, 1)))
    room_m = np.maximum(np.array(inside_m) / 2 - piece.radius_m, 0)
    spacing_m = 1.75 * piece.radius_m
    for index, pose in enumerate(poses):
        tries = random.uniform(-1, 1, (12, 2)) * room_m * spread
        distances = np.linalg.norm(tries[:, None] - poses[:index, :2, 3], axis=2)
        clear_m = poses[:index, 2, 3] + np.sqrt(np.maximum(spacing_m**2 - distances**2, 0))
        lowest_m = np.where(distances < spacing_m, clear_m, 0).max(axis=1, initial=piece.radius_m)
        pose[:3, 3] = *tries[lowest_m.argmin()], lowest_m.min()
    longest_s = 0.6 + poses[:, 2, 3].max() / 1.6
    return settled(piece, poses, Setting(piece.friction, inside_m, longest_s=longest_s))


def layer_pattern(piece: Piece, area_m: Area, gap_m: float, is_mixed: bool) -> Array:
    """x, y and yaw of each carton: one block, or two at right angles to each other."""
    length_m, width_m = piece.size_m[:2] + gap_m

    def block(
        columns: int, step_x: float, step_y: float, start_x: float, yaw: float
    ) -> list[tuple[float, ...]]:
        rows = int(area_m[1] / step_y)
        return [
            (start_x + (column + 0.5) * step_x, (row - (rows - 1) / 2) * step_y, yaw)
            for column in range(columns)
            for row in range(rows)
        ]

    lengthwise = int(area_m[0] / length_m)
    lengthwise = (lengthwise + 1) // 2 if is_mixed else lengthwise
    crosswise = int((area_m[0] - lengthwise * length_m) / width_m) if is_mixed else 0
    start_x = -(lengthwise * length_m + crosswise * width_m) / 2
    second = block(crosswise, width_m, length_m, start_x + lengthwise * length_m, np.pi / 2)
    return np.array(block(lengthwise, length_m, width_m, start_x, 0) + second)


def stack(piece: Piece, count: int, area_m: Area, height_m: float, random: Generator) -> Array:
    """Full layers, and what is left over on top."""
    gap_m = random.choice((0.002, random.uniform(0.002, 0.016)))
    bond = random.choice(("columns", "crossed", "two blocks"), p=(0.6, 0.15, 0.25))
    is_turned, layers = random.random() < 0.5, int(height_m / piece.size_m[2])
    for share in (random.uniform(0.6, 1, 2), np.ones(2)):
        length_m, width_m = (area_m * share)[:: -1 if is_turned else 1]
        first = _layer_poses(layer_pattern(piece, (length_m, width_m), gap_m, bond == "two blocks"))
        second = turned(first, np.pi) if bond == "two blocks" else first
        if bond == "crossed":
            second = turned(_layer_poses(layer_pattern(piece, (width_m, length_m), gap_m, False)), np.pi / 2)
        patterns = [(first, second)[layer % 2] for layer in range(layers)]
        if len(first) and len(second) and sum(map(len, patterns)) >= count:
            break
    else:
        raise DoesNotFit(count)

    poses, filling = [], random.integers(3)
    for layer, pattern in enumerate(patterns):
        order = np.argsort(
            (pattern[:, 0, 3], pattern[:, 1, 3], random.random(len(pattern)))[filling], kind="stable"
        )
        for pose in pattern[order]:
            x_m, y_m, yaw = random.uniform(-1, 1, 3) * (gap_m / 3, gap_m / 3, gap_m)
            poses.append(pose @ pose_from((x_m, y_m, (layer + 0.5) * piece.size_m[2]), (0, 0, yaw)))
    return turned(np.array(poses[:count]), np.pi / 2 * is_turned)


def _layer_poses(pattern: Array) -> Array:
    return np.reshape([pose_from((x_m, y_m, 0), (0, 0, yaw)) for x_m, y_m, yaw in pattern], (-1, 4, 4))
