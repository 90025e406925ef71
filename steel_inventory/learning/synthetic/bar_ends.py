"""Where the bars of a drawn bundle lie, and the outline of each end. Lengths are in bar widths."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array

_ANGLES = np.linspace(0, 2 * np.pi, 28, endpoint=False)


@dataclass(frozen=True)
class BarEnds:
    shape: str
    centres: Array  # bars x 2
    turns: Array
    outlines: Array  # bars x points x 2, around the centre
    bores: Array | None  # the inner outlines of tubes
    slenderness: float  # size over width, and width over narrow side


def lay_bars(rng: np.random.Generator, shape: str, count: int) -> BarEnds:
    if shape == "angle":
        return _nested_angles(rng, count)
    aspect = 1.0
    if shape == "rectangular":
        aspect = float(np.exp(rng.uniform(np.log(1.55), np.log(6))))
    elif shape == "rectangular_tube" and rng.random() < 0.55:
        aspect = rng.uniform(1.2, 2.5)
    slenderness = float(np.sqrt((aspect + 1) / 2))
    half = np.array([aspect, 1.0]) / slenderness / 2

    is_round = shape.startswith("round")
    if is_round or (shape == "square" and rng.random() < 0.25):
        centres = _heap(rng, count) * (1 if is_round else 1.25)
        turns = rng.uniform(0, 7) + rng.normal(0, rng.choice([0.25, 2]), count)
    else:
        centres, turns = _stack(rng, count, half), rng.normal(0, rng.uniform(0, 0.05) / aspect, count)

    sheared = shape in ("round", "square") and rng.random() < 0.6
    if is_round:
        powers = 2 + sheared * rng.uniform(0, rng.uniform(0, 1.3), (count, 1))
    else:
        powers = np.full((count, 1), rng.uniform(7, 24))
    radius = (np.abs(np.cos(_ANGLES)) ** powers + np.abs(np.sin(_ANGLES)) ** powers) ** (-1 / powers)
    damage = rng.uniform(0.01, 0.05 if is_round else 0.025) if sheared else 0.004
    for lobes in (2, 3, 4, 5, 7):
        phases = rng.uniform(0, 7, (count, 1))
        radius *= 1 + rng.normal(0, damage / np.sqrt(lobes - 1), (count, 1)) * np.cos(
            lobes * _ANGLES + phases
        )
    if shape == "round" and rng.random() < 0.5:
        radius[:, :: len(_ANGLES) // 2] *= rng.uniform(1.05, 1.2)  # rebar's two long ribs
    rim = radius[..., None] * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
    wall = half.min() * np.exp(rng.uniform(np.log(0.06), np.log(0.45)))
    bores = _turned(rim * (half - wall), turns) if shape.endswith("tube") else None
    return BarEnds(shape, centres, turns, _turned(rim * half, turns), bores, slenderness)


def _turned(outlines: Array, turns: Array) -> Array:
    rotations = np.array([[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]])
    turned: Array = outlines @ rotations.transpose(2, 0, 1)
    return turned


def _lattice(count: int) -> tuple[Array, Array]:
    reach = int(np.sqrt(count) * 2.5) + 2
    column, row = np.meshgrid(*[np.arange(-reach, reach + 1.0)] * 2)
    return column, row


def _innermost(rng: np.random.Generator, places: Array, count: int) -> Array:
    """Indices of the places nearest to the middle of an oval, a box, or a few layers on a mill's chain."""
    wide = rng.uniform(3, 9) if count < 60 and rng.random() < 0.2 else rng.uniform(1, 1.6)
    distance = np.linalg.norm(places / [wide, 1], ord=rng.choice([2, 2, 6]), axis=1)
    return np.argsort(distance + rng.normal(0, rng.uniform(0.05, 0.6), len(places)))[:count]


def _heap(rng: np.random.Generator, count: int) -> Array:
    column, row = _lattice(count)
    gap = rng.uniform(1.15, 1.6) if rng.random() < 0.15 else rng.uniform(1, 1.12)
    places = np.stack([(column + row % 2 / 2).ravel(), row.ravel() * 0.87], axis=1) * gap
    centres: Array = places[_innermost(rng, places, count)] + rng.normal(0, rng.uniform(0, 0.35), (count, 2))
    spacing = rng.uniform(1, 1.1)
    for _ in range(14):
        first, second = cKDTree(centres).query_pairs(spacing, output_type="ndarray").T
        apart = centres[first] - centres[second]
        push = 0.45 * apart * (spacing / (np.linalg.norm(apart, axis=1, keepdims=True) + 1e-6) - 1)
        np.add.at(centres, first, push)
        np.add.at(centres, second, -push)
    return centres


def _stack(rng: np.random.Generator, count: int, half: Array) -> Array:
    column, row = _lattice(count)
    stagger = rng.uniform(0, rng.choice([0.08, 1]), (len(row), 1)) + rng.normal(0, 0.012, row.shape)
    gaps = 1.02 + rng.exponential(0.05, 2)
    places = np.stack([(column + stagger).ravel(), row.ravel()], axis=1) * 2 * half * gaps
    chosen: Array = places[_innermost(rng, places, count)]
    return chosen


def _nested_angles(rng: np.random.Generator, count: int) -> BarEnds:
    """Stacks of V's. An angle's centre is its heel, and its narrow side is the step to the next heel."""
    leg_over_thickness = rng.uniform(6, 12)
    slenderness = float(np.sqrt(leg_over_thickness / 1.5))
    leg, thickness = slenderness, slenderness / leg_over_thickness
    corner = np.array([[0, 0], [leg, 0], [leg, thickness], [thickness] * 2, [thickness, leg], [0, leg]])
    column, row = _lattice(count)
    step = thickness * np.sqrt(2) * (rng.uniform(1.1, 1.5) + rng.exponential(0.08, row.shape))
    upturned = (column % 2 == 1) & (rng.random() < 0.35)
    across = column * leg * 1.45 * rng.uniform(1, 1.1) + rng.normal(0, 0.02, row.shape)
    along = step.cumsum(axis=0) - step.sum(axis=0) / 2 + rng.normal(0, 0.3, len(column))
    places = np.stack([across.ravel(), (along + upturned * leg * 0.7).ravel()], axis=1)
    chosen = _innermost(rng, places, count)
    turns = np.pi / 4 + np.pi * upturned.ravel()[chosen] + rng.normal(0, 0.008, count)
    outlines = _turned(np.broadcast_to(corner - thickness / 2, (count, 6, 2)), turns)
    return BarEnds("angle", places[chosen], turns, outlines, None, slenderness)
