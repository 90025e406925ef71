"""Galvanised pole clamps: bent flat bar with ears and bolts."""

import math

import numpy as np

from steel_inventory.synthetic.scenes import finishes
from steel_inventory.synthetic.scenes.dice import Dice
from steel_inventory.synthetic.scenes.finishes import Finish
from steel_inventory.synthetic.scenes.meshes import QUARTER_TURN, Shape, arc, cylinder, strap

BOLT_HOLE = finishes.plain((0.02, 0.02, 0.02), 0.9)


def brace_band(dice: Dice) -> Shape:
    """One half, two halves bolted together, or a full ring closed by one bolt."""
    radius = dice.shape(0.065, 0.16)
    width = dice.shape(0.032, 0.06)
    thickness = dice.shape(0.005, 0.009)
    ear = dice.shape(0.035, 0.065)
    gap = dice.shape(0.008, 0.024)
    steel = finishes.galvanised(dice)
    opening = math.asin(gap / radius)
    bolt_x = radius + 0.55 * ear
    kind = dice.pick(["half", "pair", "pair", "ring"])

    if kind == "ring":
        path = np.vstack(
            [[radius + ear, gap], arc(radius, opening, math.tau - opening, 32), [radius + ear, -gap]]
        )
        bolt = _bolt(dice, gap + thickness / 2, steel)
        return [strap(path, width, thickness, steel), *(part.moved(x=bolt_x) for part in bolt)]

    path = np.vstack([[radius + ear, gap], arc(radius, opening, math.pi - opening), [-radius - ear, gap]])
    half = [strap(path, width, thickness, steel)]
    if dice.chance(0.5):
        half += [part.moved(y=radius) for part in _bolt(dice, thickness / 2, steel)]
    if kind == "pair":
        bolt = _bolt(dice, gap + thickness / 2, steel)
        halves = half + [part.turned(z=math.pi) for part in half]
        return halves + [part.moved(x=x) for x in (-bolt_x, bolt_x) for part in bolt]
    if dice.chance(0.4):
        fitting = _bolt(dice, thickness / 2, steel)
    else:
        fitting = [cylinder(0.008, -0.55 * thickness, 0.55 * thickness, BOLT_HOLE, 10).turned(x=QUARTER_TURN)]
    return half + [part.moved(x=x, y=gap) for x in (-bolt_x, bolt_x) for part in fitting]


def _bolt(dice: Dice, half_grip: float, steel: Finish) -> Shape:
    """Along y, with head and nut `half_grip` either side of the origin."""
    shank = dice.shape(0.006, 0.009)
    parts = [
        cylinder(shank, -half_grip, half_grip + dice.shape(0.025, 0.055), steel, sides=10),
        cylinder(1.9 * shank, -half_grip - 0.009, -half_grip, steel, sides=6),
        cylinder(1.9 * shank, half_grip, half_grip + 0.012, steel, sides=dice.pick([4, 6, 6])),
    ]
    return [part.turned(x=-QUARTER_TURN) for part in parts]
