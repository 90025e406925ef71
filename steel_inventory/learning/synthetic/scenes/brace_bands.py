"""Galvanised pole clamps: bent flat bar with ears and bolts."""

import math

import numpy as np

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.finishes import Finish
from steel_inventory.learning.synthetic.scenes.meshes import QUARTER_TURN, Shape, arc, cylinder, strap
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource

BOLT_HOLE = finishes.plain((0.02, 0.02, 0.02), 0.9)


def brace_band(random: RandomSource) -> Shape:
    """One half, two halves bolted together, or a full ring closed by one bolt."""
    radius = random.shape(0.065, 0.16)
    width = random.shape(0.032, 0.06)
    thickness = random.shape(0.005, 0.009)
    ear = random.shape(0.035, 0.065)
    gap = random.shape(0.008, 0.024)
    steel = finishes.galvanised(random)
    opening = math.asin(gap / radius)
    bolt_x = radius + 0.55 * ear
    kind = random.pick(["half", "pair", "pair", "ring"])

    if kind == "ring":
        path = np.vstack(
            [[radius + ear, gap], arc(radius, opening, math.tau - opening, 32), [radius + ear, -gap]]
        )
        bolt = _bolt(random, gap + thickness / 2, steel)
        return [strap(path, width, thickness, steel), *(part.moved(x=bolt_x) for part in bolt)]

    path = np.vstack([[radius + ear, gap], arc(radius, opening, math.pi - opening), [-radius - ear, gap]])
    half = [strap(path, width, thickness, steel)]
    if random.chance(0.5):
        half += [part.moved(y=radius) for part in _bolt(random, thickness / 2, steel)]
    if kind == "pair":
        bolt = _bolt(random, gap + thickness / 2, steel)
        halves = half + [part.turned(z=math.pi) for part in half]
        return halves + [part.moved(x=x) for x in (-bolt_x, bolt_x) for part in bolt]
    if random.chance(0.4):
        fitting = _bolt(random, thickness / 2, steel)
    else:
        fitting = [cylinder(0.008, -0.55 * thickness, 0.55 * thickness, BOLT_HOLE, 10).turned(x=QUARTER_TURN)]
    return half + [part.moved(x=x, y=gap) for x in (-bolt_x, bolt_x) for part in fitting]


def _bolt(random: RandomSource, half_grip: float, steel: Finish) -> Shape:
    """Along y, with head and nut `half_grip` either side of the origin."""
    shank = random.shape(0.006, 0.009)
    parts = [
        cylinder(shank, -half_grip, half_grip + random.shape(0.025, 0.055), steel, sides=10),
        cylinder(1.9 * shank, -half_grip - 0.009, -half_grip, steel, sides=6),
        cylinder(1.9 * shank, half_grip, half_grip + 0.012, steel, sides=random.pick([4, 6, 6])),
    ]
    return [part.turned(x=-QUARTER_TURN) for part in parts]
