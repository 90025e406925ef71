"""Tied bundles of round or square steel bars, lying along y."""

import math

import numpy as np

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.finishes import Finish
from steel_inventory.learning.synthetic.scenes.meshes import QUARTER_TURN, Floats, Shape, cylinder, strap
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource

MOST_BARS = 260


def bar_bundle(random: RandomSource, length: float, widest: float) -> Shape:
    square = random.chance(0.3)
    size = random.shape(0.012, 0.04)
    width = min(random.shape(0.16, 0.55), widest)
    height = min(width * random.shape(0.4, 0.85), 0.3)
    size = max(size, math.sqrt(width * height / MOST_BARS))
    centres = _packing(size, width, height, square, boxed=random.chance(0.5 if square else 0.2))
    steel = finishes.bar_steel(random, 0.65 * size if not square and random.chance(0.6) else None)
    ends = _end_finishes(random)
    radius, sides = (0.62 * size, 4) if square else (0.48 * size, 10)
    stagger = random.log_uniform(0.002, 0.025)
    half = length / 2
    shape = []
    for x, z in centres + random.generator.normal(0, 0.045 * size, centres.shape):
        bar = cylinder(radius, -half, half, random.pick(steel), sides)
        end_finish = random.pick(ends)
        faces = [cylinder(0.95 * radius, at - 5e-4, at + 5e-4, end_finish, sides) for at in (-half, half)]
        slide, twist = random.normal(stagger), random.normal(0.09)
        shape += [part.turned(x=QUARTER_TURN, y=twist).moved(x, slide, z) for part in (bar, *faces)]
    tie_finish = random.pick([finishes.galvanised, finishes.paint])(random)
    tie = strap(_outline(centres, radius), random.uniform(0.006, 0.03), 0.003, tie_finish)
    ties = np.linspace(-0.36, 0.36, random.integer(2, 4)) * length
    return shape + [tie.turned(x=QUARTER_TURN).moved(y=y + random.normal(0.03)) for y in ties]


def _packing(size: float, width: float, height: float, square: bool, boxed: bool) -> Floats:
    """Bar centres (x, z): a block, or the flat-bottomed oval that a tied bundle sags into."""
    row_pitch = size if square else size * math.sqrt(3) / 2
    rows = max(2, round(height / row_pitch))
    centres = []
    for row in range(rows):
        narrowing = 1.0 if boxed else math.sqrt(1 - ((row / rows - 0.35) / 0.7) ** 2)
        reach = max(width * narrowing / 2, size)
        shift = 0.0 if square else row % 2 / 2
        steps = int(reach / size) + 1
        across = [(column + shift) * size for column in range(-steps, steps + 1)]
        centres += [(x, row * row_pitch) for x in across if abs(x) <= reach]
    return np.array(centres)


def _outline(centres: Floats, radius: float) -> Floats:
    angles = np.linspace(0, math.tau, 25)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centres[np.argmax(directions @ centres.T, axis=1)] + radius * directions)


def _end_finishes(random: RandomSource) -> list[Finish]:
    """Sheared ends are bright or rusty; some mills paint them."""
    bright = finishes.hsv(random.uniform(0.5, 0.65), random.uniform(0, 0.15), random.uniform(0.3, 0.7))
    rusty = finishes.hsv(0.06, random.uniform(0.3, 0.7), random.uniform(0.2, 0.45))
    painted = finishes.hsv(random.uniform(0, 1), random.uniform(0.6, 0.95), random.uniform(0.3, 0.8))
    color = random.pick([bright, bright, rusty, painted])
    return [
        Finish(finishes.shaded(color, factor), finishes.shaded(color, 0.5), 0.6, 0.2, repeats=(9, 9, 9))
        for factor in (0.7, 1.0, 1.25)
    ]
