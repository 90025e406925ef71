"""Where the bars of a drawn bundle lie, and the outline of each end. Lengths are in bar sizes."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.arrays import Array

_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)


@dataclass(frozen=True)
class BarEnds:
    centres: Array  # bars x 2
    outlines: Array  # bars x points x 2, around the centre
    bores: Array | None  # the inner outlines of tubes


def lay_bars(rng: np.random.Generator, shape: str, count: int) -> BarEnds:
    is_round = shape.startswith("round")
    aspect = {"rectangular": rng.uniform(1.6, 2.6), "rectangular_tube": rng.uniform(1, 2)}.get(shape, 1.0)
    half = np.array([aspect, 1.0]) / (aspect + 1)
    centres = _pile(rng, count, half, staggered=is_round)
    if is_round:
        centres = _settle(centres + rng.normal(0, rng.uniform(0, 0.3), centres.shape), rng.uniform(1, 1.15))

    power = 2.0 if is_round else rng.uniform(6, 16)
    radius = (np.abs(np.cos(_ANGLES)) ** power + np.abs(np.sin(_ANGLES)) ** power) ** (-1 / power)
    unit = radius[:, None] * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
    shear_damage = rng.uniform(0, 0.045) if shape == "round" else 0.006
    wobble = 1 + sum(
        rng.normal(0, shear_damage / np.sqrt(lobes - 1), (count, 1))
        * np.cos(lobes * _ANGLES + rng.uniform(0, 7, (count, 1)))
        for lobes in (2, 3, 4, 5)
    )
    turns = rng.normal(0, rng.uniform(0, 0.06), count)
    turn = np.array([[np.cos(turns), np.sin(turns)], [-np.sin(turns), np.cos(turns)]]).transpose(2, 0, 1)
    rim = unit * np.asarray(wobble)[..., None]
    wall = half.min() * rng.uniform(0.1, 0.4)
    return BarEnds(centres, rim * half @ turn, rim * (half - wall) @ turn if shape.endswith("tube") else None)


def _pile(rng: np.random.Generator, count: int, half: Array, staggered: bool) -> Array:
    """The `count` places of a lattice that are nearest to the middle of an oval or a box."""
    reach = int(np.sqrt(count) * 1.5) + 2
    column, row = (axis.astype(float) for axis in np.meshgrid(*[np.arange(-reach, reach + 1)] * 2))
    gap = rng.uniform(1.04, 1.16)
    if staggered:
        column, row = column + row % 2 / 2, row * 0.87
    else:
        column += rng.uniform(0, rng.uniform(0, 1), (len(row), 1)) + rng.normal(0, 0.02, row.shape)
    places = np.stack([column.ravel(), row.ravel()], axis=1) * 2 * half * gap
    distance = np.linalg.norm(places / [rng.uniform(1, 1.6), 1], ord=rng.choice([2, 2, 6]), axis=1)
    chosen: Array = places[np.argsort(distance + rng.normal(0, 0.3, len(places)))[:count]]
    return chosen


def _settle(centres: Array, spacing: float) -> Array:
    """Push overlapping round bars apart."""
    for _ in range(12):
        apart = centres[:, None] - centres[None]
        distance = np.linalg.norm(apart, axis=2, keepdims=True) + 1e-6
        centres = centres + 0.45 * (apart / distance * np.clip(spacing - distance, 0, None)).sum(axis=1)
    return centres
