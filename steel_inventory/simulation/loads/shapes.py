"""Families of shapes. Each draws its own proportions; `piece.py` gives the size."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.poses import pose_from
from steel_inventory.simulation.loads.solids import (
    Solid,
    arc_of_boxes,
    bent_rod,
    box,
    capsule,
    circle,
    cylinder,
    hull,
    sphere,
)


def _upright(radius: float, bottom: float, top: float) -> Solid:
    return cylinder(radius, (0, 0, bottom), (0, 0, top))


def _direction(random: Generator) -> Array:
    vector = random.normal(size=3)
    return vector / float(np.linalg.norm(vector))


def brick(random: Generator) -> list[Solid]:
    width = random.uniform(0.25, 0.95)
    return [box((1, width, max(0.13, width * random.uniform(0.3, 1))))]


def carton(random: Generator) -> list[Solid]:
    return [box((1, random.uniform(0.55, 0.95), random.uniform(0.35, 0.8)))]


def can(random: Generator) -> list[Solid]:
    return [_upright(0.5, 0, np.exp(random.uniform(np.log(0.2), np.log(4.5))))]


def rod(random: Generator) -> list[Solid]:
    return [capsule(random.uniform(0.09, 0.7), (0, 0, 0), (0, 0, 1))]


def ball(random: Generator) -> list[Solid]:
    if random.random() < 0.3:
        return [sphere(1)]
    return [hull(sphere(1).corners * (random.uniform(0.45, 1), random.uniform(0.35, 0.8), 1))]


def cone(random: Generator) -> list[Solid]:
    return [hull(np.concatenate([circle(0.5, 0), circle(random.uniform(0.05, 0.4), random.uniform(0.5, 2))]))]


def stone(random: Generator) -> list[Solid]:
    return [hull(np.array([_direction(random) for _ in range(18)]) * (1, *random.uniform(0.45, 1, 2)))]


def ring(random: Generator) -> list[Solid]:
    path = circle(0.5, 0, 10)
    return bent_rod(
        random.uniform(0.06, 0.22), np.concatenate([path, path[:1]]) * (1, random.choice((1, 1, 0.65)), 1)
    )


def tube(random: Generator) -> list[Solid]:
    return arc_of_boxes(0.5, random.uniform(0.07, 0.24), np.exp(random.uniform(np.log(0.2), np.log(3.2))), 10)


def square_tube(random: Generator) -> list[Solid]:
    return arc_of_boxes(0.5, random.uniform(0.07, 0.22), np.exp(random.uniform(np.log(0.18), np.log(3.2))), 4)


def cup(random: Generator) -> list[Solid]:
    wall, height = random.uniform(0.07, 0.14), random.uniform(0.4, 1.3)
    return [*arc_of_boxes(0.5, wall, height, 8), _upright(0.48, -height / 2, wall - height / 2)]


def angle(random: Generator) -> list[Solid]:
    leg, wall, depth = random.uniform(0.5, 1), random.uniform(0.1, 0.35), np.exp(random.uniform(-1.5, 0.9))
    return [box((1, wall, depth), (0.5, wall / 2, 0)), box((wall, leg, depth), (wall / 2, leg / 2, 0))]


def channel(random: Generator) -> list[Solid]:
    leg, wall, depth = random.uniform(0.4, 1.1), random.uniform(0.09, 0.26), np.exp(random.uniform(-1.4, 0.9))
    flanges = [box((wall, leg, depth), (side * (1 - wall) / 2, leg / 2, 0)) for side in (-1, 1)]
    return [box((1, wall, depth), (0, wall / 2, 0)), *flanges]


def beam(random: Generator) -> list[Solid]:
    width, wall, depth = (
        random.uniform(0.5, 1.1),
        random.uniform(0.1, 0.25),
        np.exp(random.uniform(-1.3, 0.8)),
    )
    flanges = [box((wall, width, depth), (side / 2, 0, 0)) for side in (-1, 1)]
    return [box((1, wall, depth)), *flanges[: random.integers(1, 3)]]


def fitting(random: Generator) -> list[Solid]:
    """A pipe's tee, cross or elbow."""
    radius, branch = random.uniform(0.08, 0.22), random.uniform(0.35, 0.7)
    part = (cylinder, capsule)[random.integers(2)]
    start, end = (((0, 0, 0), (0, branch, 0)), ((0, -0.5, 0), (0, 0.5, 0)), ((0.5, 0, 0), (0.5, branch, 0)))[
        random.integers(3)
    ]
    return [part(radius, (-0.5, 0, 0), (0.5, 0, 0)), part(radius, start, end)]


def star(random: Generator) -> list[Solid]:
    thickness = random.uniform(0.14, 0.3)
    if random.random() < 0.5:
        return [box((1, thickness, thickness), yaw=yaw) for yaw in (0, np.pi / 2)]
    return [capsule(thickness / 2, -axis / 2, axis / 2) for axis in np.eye(3)]


def spool(random: Generator) -> list[Solid]:
    """Or a dumbbell."""
    radius = random.uniform(0.18, 0.6)
    shaft, flange = _upright(radius * random.uniform(0.3, 0.6), 0, 1), random.uniform(0.08, 0.25)
    if radius < 0.42 and random.random() < 0.6:
        return [shaft, sphere(radius), sphere(radius * random.choice((1, 0.75)), (0, 0, 1))]
    return [shaft, _upright(radius, 0, flange), _upright(radius, 1 - flange, 1)]


def bolt(random: Generator) -> list[Solid]:
    radius = random.uniform(0.08, 0.22)
    head = [circle(radius * 1.9, z, 6) for z in (0, radius * random.uniform(1, 2))]
    return [_upright(radius, 0, 1), hull(np.concatenate(head))]


def insulator(random: Generator) -> list[Solid]:
    radius, sheds = random.uniform(0.2, 0.42), int(random.integers(3, 6))
    discs = [_upright(radius, z - 0.035, z + 0.035) for z in np.linspace(0.17, 0.83, sheds)]
    return [_upright(radius * random.uniform(0.4, 0.6), 0, 1), *discs]


def brace_band(random: Generator) -> list[Solid]:
    """Half of a pole clamp, with an ear at each end."""
    wall, height, ear = random.uniform(0.07, 0.11), random.uniform(0.22, 0.4), random.uniform(0.15, 0.28)
    ears = [box((ear + wall, wall, height), (side * (1 + ear - wall) / 2, wall / 2, 0)) for side in (-1, 1)]
    return [*arc_of_boxes(0.5, wall, height, 6, turn=0.5), *ears]


def lump(random: Generator) -> list[Solid]:
    parts = [sphere(random.uniform(0.7, 1))]
    for _ in range(random.integers(2, 7)):
        beside = parts[random.integers(len(parts))].pose[:3, 3]
        parts.append(sphere(random.uniform(0.5, 1), beside + _direction(random) * random.uniform(0.6, 1.15)))
    return parts


def casting(random: Generator) -> list[Solid]:
    """Blocks and bosses stuck together."""
    parts = [box((1, *random.uniform(0.2, 0.7, 2)))]
    for _ in range(random.integers(1, 4)):
        at = random.uniform(-1, 1, 3) * parts[0].size
        if random.random() < 0.5:
            tilt = random.uniform(0, np.pi, 3) * random.integers(2)
            parts.append(box(random.uniform(0.18, 0.65, 3)).moved(pose_from(tuple(at), tuple(tilt))))
        else:
            reach = np.eye(3)[random.integers(3)] * random.uniform(0.15, 0.4)
            parts.append(cylinder(random.uniform(0.1, 0.28), at - reach, at + reach))
    return parts


def _crooked_path(random: Generator) -> Array:
    legs = random.integers(2, 5)
    headings = np.cumsum(random.uniform(0.5, 1.9, legs) * random.choice((-1, 1, 1), legs))
    steps = np.column_stack([np.cos(headings), np.sin(headings), np.zeros(legs)])
    return np.vstack([np.zeros(3), np.cumsum(steps * random.uniform(0.45, 1, (legs, 1)), axis=0)])


def hook(random: Generator) -> list[Solid]:
    path = _crooked_path(random)
    path[:, 2] = random.normal(0, 0.2, len(path)) * random.integers(2)
    return bent_rod(random.uniform(0.08, 0.28), path)


def bracket(random: Generator) -> list[Solid]:
    """A strip, folded at any angles."""
    path, wall, depth = _crooked_path(random), random.uniform(0.12, 0.35), random.uniform(0.25, 1.4)
    legs, middles = np.diff(path, axis=0), (path[1:] + path[:-1]) / 2
    return [
        box((np.hypot(x, y) + wall / 2, wall, depth), middle, np.arctan2(y, x))
        for (x, y, _), middle in zip(legs, middles, strict=True)
    ]


def shaft(random: Generator) -> list[Solid]:
    """Turned in steps."""
    ends = np.cumsum([0, *random.uniform(0.12, 0.8, random.integers(2, 5))])
    return [_upright(random.uniform(0.14, 0.5), bottom, top) for bottom, top in pairwise(ends)]


def wedge(random: Generator) -> list[Solid]:
    width, height, tip = random.uniform(0.35, 0.9), random.uniform(0.35, 0.7), random.uniform(0.05, 0.2)
    return [
        hull(np.array([(x, y, z) for y in (0, width) for x, z in ((0, 0), (1, 0), (1, tip), (0, height))]))
    ]


def hexagon_bar(random: Generator) -> list[Solid]:
    return [hull(np.concatenate([circle(0.5, 0, 6), circle(0.5, random.uniform(0.4, 3), 6)]))]


def nut(random: Generator) -> list[Solid]:
    return arc_of_boxes(0.5, random.uniform(0.14, 0.24), random.uniform(0.3, 0.8), 6)


def eye_bolt(random: Generator) -> list[Solid]:
    path, radius = circle(0.5, 0, 8), random.uniform(0.1, 0.18)
    shank = cylinder(1.3 * radius, (0.5, 0, 0), (random.uniform(1.1, 1.8), 0, 0))
    return [*bent_rod(radius, np.concatenate([path, path[:1]])), shank]


def zed(random: Generator) -> list[Solid]:
    leg, wall, depth = random.uniform(0.4, 0.7), random.uniform(0.12, 0.25), random.uniform(0.3, 1.5)
    flanges = [box((wall, leg, depth), (side / 2, side * (leg - wall) / 2, 0)) for side in (-1, 1)]
    return [box((1, wall, depth)), *flanges]


def horseshoe(random: Generator) -> list[Solid]:
    leg = random.uniform(0.2, 0.7)
    return bent_rod(
        random.uniform(0.09, 0.2), np.array([(0.5, -leg, 0), *circle(0.5, 0, 8)[:5], (-0.5, -leg, 0)])
    )


def knuckle(random: Generator) -> list[Solid]:
    """A core with stubs in all directions."""
    stubs = [
        capsule(random.uniform(0.3, 0.55), (0, 0, 0), _direction(random) * random.uniform(0.6, 1.3))
        for _ in range(random.integers(3, 6))
    ]
    return [sphere(0.75), *stubs]


def tuber(random: Generator) -> list[Solid]:
    """A crooked chain of bulges."""
    steps = np.array([(0.7, 0, 0) + 0.5 * _direction(random) for _ in range(random.integers(3, 5))])
    bulges = [sphere(1).corners * random.uniform(0.5, 0.9, 3) + at for at in steps.cumsum(axis=0)]
    return [hull(bulge) for bulge in bulges]


_SOLID = (brick, carton, can, rod, ball, cone, stone)
_HOLLOW = (ring, tube, square_tube, cup)
_CONCAVE = (angle, channel, beam, fitting, star, spool, bolt, insulator, brace_band, hook, bracket, shaft)
_LUMPY = (lump, casting)
_HELD_OUT = (wedge, hexagon_bar, nut, eye_bolt, zed, horseshoe, knuckle, tuber)

TRAINING_FAMILIES = tuple(family.__name__ for family in (*_SOLID, *_HOLLOW, *_CONCAVE, *_LUMPY))
# Only for scoring: two solid, two hollow, two concave and two lumpy.
HELD_OUT_FAMILIES = tuple(family.__name__ for family in _HELD_OUT)
FAMILIES: dict[str, Callable[[Generator], list[Solid]]] = {
    family.__name__: family for family in (*_SOLID, *_HOLLOW, *_CONCAVE, *_LUMPY, *_HELD_OUT)
}
