"""A bundle of bars on a pallet, with its ends to the aisle."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.poses import pose_from
from steel_inventory.simulation.loads.furniture import Body
from steel_inventory.simulation.loads.piece import Finish
from steel_inventory.simulation.loads.scene import Scene, make_scene

_LENGTH_M, _BORE = 1.08, 0.8
_MEAN_RECESS, _DEEPEST_RECESS = 0.3, 1.5  # in bar widths
_CORNERS = 24
_ROUNDING = 0.25  # the radius of a rolled square bar's corners, over half its side
_BORE_FINISH = Finish((0.11, 0.11, 0.12), mottle=0.2)


def bundle_scene(seed: int, shape: str, size_m: float, count: int) -> Scene:
    """`shape` is `round`, `round_tube` or `square`. The ends are uneven, and each has its own tone."""
    random, bare = np.random.default_rng([seed, 6]), make_scene(seed, "empty")
    centres = (_stacked if shape == "square" else _cradled)(count, random) * size_m
    centres += (random.uniform(-0.05, 0.05), bare.deck_m)
    recesses_m = random.exponential(_MEAN_RECESS, count).clip(0, _DEEPEST_RECESS) * size_m
    poses = np.array(
        [
            pose_from((recess_m - _LENGTH_M / 2, y_m, z_m), (random.normal(0, 0.015), 0, 0))
            for recess_m, (y_m, z_m) in zip(recesses_m, centres, strict=True)
        ]
    )
    steel = np.array((0.4, 0.39, 0.4)) * random.uniform(0.85, 1.15) * (1, 1, random.uniform(1, 1.15))
    bodies = list(bare.bodies)
    for pose, is_inner in zip(poses, _are_inner(centres / size_m), strict=True):
        bodies += [body.moved(pose) for body in _bar(shape, size_m, steel, is_inner, random)]
    return replace(bare, bodies=tuple(bodies), poses=poses)


def _cradled(count: int, random: Generator) -> Array:
    """Across and up, in bar widths. Each bar rolls to about the lowest free place in a sling."""
    half_width = np.sqrt(count) * random.uniform(0.6, 0.75)
    centres = np.empty((0, 2))
    for _ in range(count):
        across = random.uniform(-half_width, half_width, 120)
        apart = np.abs(across[:, None] - centres[:, 0])
        on_others = np.where(apart < 1.02, centres[:, 1] + np.sqrt(np.abs(1.02**2 - apart**2)), 0)
        up = np.maximum(on_others.max(axis=1, initial=0), 0.5 + 0.3 * across**4 / half_width**3)
        best = (up + 0.3 * across**2 / half_width).argmin()
        centres = np.vstack([centres, (across[best], up[best])])
    return centres


def _stacked(count: int, random: Generator) -> Array:
    columns = round(np.sqrt(count) * random.uniform(1.15, 1.4))
    rows = -(-count // columns)
    across = (1.04 + random.exponential(0.05, (rows, columns))).cumsum(axis=1)
    across += random.normal(0, 0.1, (rows, 1)) - across.mean()
    up = np.repeat(0.5 + 1.04 * np.arange(rows), columns)
    return np.column_stack([across.ravel(), up])[:count]


def _are_inner(centres: Array) -> Array:
    """Those with a bar above them lie in shadow."""
    across, up = np.moveaxis(centres - centres[:, None], 2, 0)
    return np.asarray(((np.abs(across) < 0.6) & (up > 0.3)).any(axis=1))


def _bar(shape: str, size_m: float, steel: Array, is_inner: bool, random: Generator) -> list[Body]:
    """Its near end is at the origin, and it runs along x."""
    angles = (np.arange(_CORNERS) + 0.5) * 2 * np.pi / _CORNERS
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * size_m / 2
    if shape == "square":
        outline = _ROUNDING * outline + (1 - _ROUNDING) * np.sign(outline) * size_m / 2
    near = np.insert(outline, 0, 0, axis=1)
    far, inner = near + np.array((_LENGTH_M, 0, 0)), near * _BORE * (shape == "round_tube")

    def finish(tone: float) -> Finish:
        blue, green, red = steel * tone
        return Finish((blue, green, red), mottle=0.25, grain_m=0.004)

    shaft = finish(random.uniform(0.85, 1.1) * (0.3 if is_inner else 1))
    bodies = [Body(_band(near, far), shaft), Body(_band(inner, near), finish(random.uniform(1.5, 2.1)))]
    return bodies + [Body(_band(0 * inner, inner), _BORE_FINISH)] * (shape == "round_tube")


def _band(first: Array, second: Array) -> Array:
    """The triangles between two outlines."""
    first_next, second_next = np.roll(first, -1, axis=0), np.roll(second, -1, axis=0)
    halves = (first, first_next, second_next), (first, second_next, second)
    return np.concatenate([np.stack(corners, axis=1) for corners in halves])
