"""A location with its load, and the truth about it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.poses import pose_from
from steel_inventory.simulation.loads import arranging, furniture
from steel_inventory.simulation.loads.dropping import resting_poses
from steel_inventory.simulation.loads.furniture import Body
from steel_inventory.simulation.loads.piece import Piece
from steel_inventory.simulation.loads.solids import transformed

LoadKind = Literal["empty", "apart", "layer", "stack", "heap"]
LOCATION_SIZE_M = (1.3, 1.1, 0.7)
_LARGEST_CRATE_M = np.array((1.06, 0.86))
_USUAL_PACKING = 0.5  # the share of a heap that its pieces' convex hulls fill


@dataclass(frozen=True, eq=False)
class Poster:
    """A flat picture, such as a label."""

    picture: Color
    corners_m: Array  # top left, top right, bottom right, bottom left


@dataclass(frozen=True, eq=False)
class Scene:
    """In the location's frame. The aisle is at -x."""

    bodies: tuple[Body, ...]
    poses: Array  # the truth: one for each piece
    foreign_at_m: tuple[Array, ...] = ()
    posters: tuple[Poster, ...] = ()
    sun: tuple[float, float, float] = (-0.4, 0.3, 0.87)
    location_size_m: tuple[float, float, float] = LOCATION_SIZE_M
    deck_m: float = 0.0  # the height of the pallet

    @property
    def count(self) -> int:
        return len(self.poses)

    def with_poster(self, picture: Color, corners_m: Array) -> "Scene":
        return replace(self, posters=(*self.posters, Poster(picture, np.asarray(corners_m, float))))

    def with_beam_label(self, picture: Color, width_m: float = 0.2, y_m: float = 0.0) -> "Scene":
        half_m, z_m = width_m * picture.shape[0] / picture.shape[1] / 2, -furniture.BEAM_HEIGHT_M / 2
        offsets = np.array([(0, 1, 1), (0, -1, 1), (0, -1, -1), (0, 1, -1)]) * (0, width_m / 2, half_m)
        return self.with_poster(picture, offsets + np.array((furniture.BEAM_X_M - 0.001, y_m, z_m)))

    @cached_property
    def triangles(self) -> Array:
        return np.concatenate([body.triangles for body in self.bodies])

    @cached_property
    def normals(self) -> Array:
        a, b, c = self.triangles.transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12), np.float32)

    @cached_property
    def looks(self) -> Array:
        """As `raster.shade` takes them."""
        finishes = [body.finish for body in self.bodies]
        rows = [
            (*each.color, each.shine, each.mottle, 4 / each.grain_m, max(each.color) ** 2)
            for each in finishes
        ]
        looks = np.repeat(np.array(rows, np.float32), [len(body.triangles) for body in self.bodies], axis=0)
        looks[:, :3] *= 255 * (0.62 + 0.45 * (self.normals @ self.sun).clip(0, 1))[:, None]
        return looks


def make_scene(
    seed: int,
    kind: LoadKind,
    piece: Piece | None = None,
    count: int = 0,
    *,
    foreign: Piece | None = None,
    on_pallet: bool = True,
) -> Scene:
    """`foreign` lies among pieces that are apart or in a layer. Off a pallet, the load lies on a belt.

    Raises `DoesNotFit` if there are too many pieces for this kind of load.
    """
    random = np.random.default_rng([seed, 2])
    is_narrow = kind != "heap" and random.random() < 0.25
    deck_m = (1.2, 0.8 if is_narrow else 1.0, random.choice((0.144, random.uniform(0.12, 0.165))))
    area_m = (deck_m[0] - 0.02, deck_m[1] - 0.02) if on_pallet else (0.8, 0.5)
    parked = pose_from((*random.uniform(-0.015, 0.015, 2), 0), (0, 0, random.uniform(-0.025, 0.025)))
    load_frame = parked @ pose_from((0, 0, deck_m[2] if on_pallet else 0))
    bodies = _surroundings(deck_m, parked, random) if on_pallet else furniture.belt(random)

    poses: Array = np.empty((0, 4, 4))
    foreign_at_m: tuple[Array, ...] = ()
    if piece is not None and kind != "empty" and count > 0:
        if kind == "heap":
            inside_m, floor_m = crate_for(piece, count, random), random.choice((0, 0, 0.018))
            poses = arranging.heap(piece, count, inside_m, random)
            top_m = float(np.quantile(poses[:, 2, 3], 0.95)) + piece.radius_m * random.uniform(0, 1.5)
            load_frame = load_frame @ pose_from((0, 0, floor_m), (0, 0, random.uniform(-0.04, 0.04)))
            walls = furniture.crate(
                inside_m, min(max(top_m, random.uniform(0.15, 0.42)), 0.48), floor_m, random
            )
            bodies += [wall.moved(load_frame) for wall in walls]
        else:
            poses = _arranged(kind, piece, count, area_m, LOCATION_SIZE_M[2] - deck_m[2], random)
        if foreign is not None:
            pose = load_frame @ _beside(foreign, piece, poses, area_m, random)
            bodies.append(Body(transformed(foreign.triangles, pose), foreign.finish))
            foreign_at_m = (pose[:3, 3],)
        poses = load_frame @ poses
        bodies += [_copy(piece, pose, random) for pose in poses]
    heading = random.uniform(0, 7)
    sun = 0.5 * np.cos(heading), 0.5 * np.sin(heading), 0.87
    return Scene(tuple(bodies), poses, foreign_at_m, sun=sun, deck_m=deck_m[2] if on_pallet else 0.0)


def crate_for(piece: Piece, count: int, random: Generator) -> tuple[float, float]:
    """The inside of a crate that these pieces fill to a depth of 5 to 35 cm."""
    floor_m2 = count * piece.hull_volume_m3 / _USUAL_PACKING / random.uniform(0.05, 0.35)
    proportion = random.uniform(1, 1.5)
    sides_m = np.sqrt(floor_m2 * np.array((proportion, 1 / proportion)))
    length_m, width_m = sides_m.clip(max(0.36, 3.2 * piece.radius_m), _LARGEST_CRATE_M).tolist()
    if count * piece.hull_volume_m3 / _USUAL_PACKING > 0.42 * length_m * width_m:
        raise arranging.DoesNotFit(count)
    return length_m, width_m


def _surroundings(deck_m: tuple[float, float, float], parked: Array, random: Generator) -> list[Body]:
    bodies = furniture.shelf(random) + [body.moved(parked) for body in furniture.pallet(deck_m, random)]
    for side in (-1, 1):
        if random.random() < 0.3:
            bodies += furniture.neighbour(side, LOCATION_SIZE_M[1], random)
    return bodies


def _arranged(
    kind: LoadKind, piece: Piece, count: int, area_m: arranging.Area, height_m: float, random: Generator
) -> Array:
    if kind == "stack":
        return arranging.stack(piece, count, area_m, height_m, random)
    if piece.family == "carton":  # they are set down the right way up
        resting = np.tile(pose_from((0, 0, piece.size_m[2] / 2)), (count, 1, 1))
    else:
        resting = resting_poses(piece, count, random)
    if kind == "apart":
        return arranging.apart(piece, resting, area_m, random)
    poses = arranging.touching(piece, resting, area_m, random)
    return arranging.pushed_together(piece, poses, area_m, random) if random.random() < 0.3 else poses


def _beside(foreign: Piece, piece: Piece, poses: Array, area_m: arranging.Area, random: Generator) -> Array:
    floor = arranging.Floor(area_m, random)
    floor.occupy(piece, poses)
    pose = floor.lay(foreign, resting_poses(foreign, 1, random)[0], towards_m=random.uniform(-0.3, 0.3, 2))
    if pose is None:
        raise arranging.DoesNotFit(len(poses) + 1)
    return pose


def _copy(piece: Piece, pose: Array, random: Generator) -> Body:
    blue, green, red = np.array(piece.finish.color) * random.uniform(0.96, 1.04)
    return Body(transformed(piece.triangles, pose), replace(piece.finish, color=(blue, green, red)))
