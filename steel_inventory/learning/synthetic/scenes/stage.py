"""Everything in a scene but its load. Nothing here knows the class, so nothing here can give it away."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.finishes import Triple
from steel_inventory.learning.synthetic.scenes.meshes import Floats, Shape, box, pose, rotation
from steel_inventory.learning.synthetic.scenes.patterns import clouds
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import View, candidate_views, rig_views
from steel_inventory.learning.synthetic.scenes.supports import Support, pallet, support


@dataclass(frozen=True, eq=False)
class Lamp:
    """A distant lamp. `spread` is its angular size, which softens its shadows."""

    pose: Floats
    color: Triple
    strength: float
    spread: float


@dataclass(frozen=True, eq=False)
class Stage:
    support: Support
    surroundings: Shape
    lamps: list[Lamp]
    sky: Floats
    led_watts: float
    camera_height: float
    focus: Floats
    views: list[View]


def draw_stage(random: RandomSource) -> Stage:
    base = support(random)
    height = max(random.uniform(0.55, 1.1), base.wall_height + 0.35)
    focus = np.array(
        [random.uniform(-0.22, 0.22) * base.width, random.uniform(-0.3, 0.2) * base.length, 0.05]
    )
    return Stage(
        support=base,
        surroundings=_surroundings(random, base),
        lamps=[_lamp(random) for _ in range(random.integer(1, 2))],
        sky=_sky(random),
        led_watts=random.log_uniform(2, 40) if random.chance(0.7) else 0.0,
        camera_height=height,
        focus=focus,
        views=candidate_views(random, rig_views(random, base, height), focus),
    )


def _light_color(random: RandomSource) -> Triple:
    warmth = random.uniform(-0.15, 0.2)
    return 1 + warmth, 1 + random.normal(0.025), 1 - warmth


def _lamp(random: RandomSource) -> Lamp:
    turn = rotation(x=random.uniform(0, 1.1), z=random.normal(1.5))
    return Lamp(
        pose(turn, [0, 0, 5]), _light_color(random), random.log_uniform(0.3, 3), random.uniform(0.05, 0.8)
    )


def _sky(random: RandomSource) -> Floats:
    """An uneven glow from all round, which gives metal and glaze something to mirror."""
    glow = 0.25 + 2.5 * clouds(random, 1.6)[::8, ::4, None] ** 3
    return np.asarray(glow * np.array(_light_color(random)) * random.log_uniform(0.3, 1.2))


def _surroundings(random: RandomSource, base: Support) -> Shape:
    in_rack = base.kind != "belt" and random.chance(0.55)
    floor = -base.height - (random.uniform(0.15, 2.0) if in_rack else 0)
    shape = [box(30, 30, 0.1, finishes.building_surface(random)).moved(z=floor - 0.05)]
    back = random.uniform(1.2, 6)
    wall = box(30, 0.1, 3 - floor, finishes.building_surface(random))
    shape.append(wall.moved(y=back + 0.6, z=(3 + floor) / 2))
    if random.chance(0.4):
        line = finishes.plain(random.pick([(0.7, 0.5, 0.02), (0.7, 0.7, 0.7)]), 0.6)
        shape.append(
            box(0.08, 12, 0.002, line).moved(x=random.pick([-1, 1]) * random.uniform(0.7, 1.1), z=floor)
        )
    if in_rack:
        shape += _rack(
            random, base.width + random.uniform(0.15, 1.2), base.length - 0.15, floor, [-base.height]
        )
    if random.chance(0.6):
        levels = [floor + random.uniform(0.2, 0.8) + level for level in range(3)]
        shape += [part.moved(y=back) for part in _rack(random, 2.7, 0.9, floor, levels)]
    if base.kind != "belt" and random.chance(0.35):
        beside = random.pick([-1, 1]) * (base.width / 2 + random.uniform(0.7, 0.9))
        shape += [part.moved(x=beside) for part in pallet(random).shape]
    return shape


def _rack(random: RandomSource, bay: float, depth: float, floor: float, levels: list[float]) -> Shape:
    usual = [finishes.plain(color, 0.4) for color in [(0.8, 0.2, 0.02), (0.02, 0.1, 0.4), (0.7, 0.5, 0.03)]]
    upright, beam = (
        random.pick([*usual, finishes.galvanised(random), finishes.paint(random)]) for _ in range(2)
    )
    shape = []
    for y in (-depth / 2, depth / 2):
        for x in np.array([-1.5, -0.5, 0.5, 1.5]) * (bay + 0.08):
            shape.append(box(0.08, 0.07, 2.5 - floor, upright).moved(x, y, (2.5 + floor) / 2))
        shape += [box(3 * bay + 0.24, 0.05, 0.1, beam).moved(0, y, level - 0.05) for level in levels]
    return shape
