"""Everything in a scene but its load. Nothing here knows the class, so nothing here can give it away."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.synthetic.scenes import finishes
from steel_inventory.synthetic.scenes.dice import Dice
from steel_inventory.synthetic.scenes.finishes import Triple
from steel_inventory.synthetic.scenes.meshes import Floats, Shape, box, pose, rotation
from steel_inventory.synthetic.scenes.patterns import clouds
from steel_inventory.synthetic.scenes.rig_views import View, candidate_views, rig_views
from steel_inventory.synthetic.scenes.supports import Support, pallet, support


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


def draw_stage(dice: Dice) -> Stage:
    base = support(dice)
    height = max(dice.uniform(0.55, 1.1), base.wall_height + 0.35)
    focus = np.array([dice.uniform(-0.22, 0.22) * base.width, dice.uniform(-0.3, 0.2) * base.length, 0.05])
    return Stage(
        support=base,
        surroundings=_surroundings(dice, base),
        lamps=[_lamp(dice) for _ in range(dice.integer(1, 2))],
        sky=_sky(dice),
        led_watts=dice.log_uniform(2, 40) if dice.chance(0.7) else 0.0,
        camera_height=height,
        focus=focus,
        views=candidate_views(dice, rig_views(dice, base, height), focus),
    )


def _light_color(dice: Dice) -> Triple:
    warmth = dice.uniform(-0.15, 0.2)
    return 1 + warmth, 1 + dice.normal(0.025), 1 - warmth


def _lamp(dice: Dice) -> Lamp:
    turn = rotation(x=dice.uniform(0, 1.1), z=dice.normal(1.5))
    return Lamp(pose(turn, [0, 0, 5]), _light_color(dice), dice.log_uniform(0.3, 3), dice.uniform(0.05, 0.8))


def _sky(dice: Dice) -> Floats:
    """An uneven glow from all round, which gives metal and glaze something to mirror."""
    glow = 0.25 + 2.5 * clouds(dice, 1.6)[::8, ::4, None] ** 3
    return np.asarray(glow * np.array(_light_color(dice)) * dice.log_uniform(0.3, 1.2))


def _surroundings(dice: Dice, base: Support) -> Shape:
    in_rack = base.kind != "belt" and dice.chance(0.55)
    floor = -base.height - (dice.uniform(0.15, 2.0) if in_rack else 0)
    shape = [box(30, 30, 0.1, finishes.building_surface(dice)).moved(z=floor - 0.05)]
    back = dice.uniform(1.2, 6)
    wall = box(30, 0.1, 3 - floor, finishes.building_surface(dice))
    shape.append(wall.moved(y=back + 0.6, z=(3 + floor) / 2))
    if dice.chance(0.4):
        line = finishes.plain(dice.pick([(0.7, 0.5, 0.02), (0.7, 0.7, 0.7)]), 0.6)
        shape.append(box(0.08, 12, 0.002, line).moved(x=dice.pick([-1, 1]) * dice.uniform(0.7, 1.1), z=floor))
    if in_rack:
        shape += _rack(dice, base.width + dice.uniform(0.15, 1.2), base.length - 0.15, floor, [-base.height])
    if dice.chance(0.6):
        levels = [floor + dice.uniform(0.2, 0.8) + level for level in range(3)]
        shape += [part.moved(y=back) for part in _rack(dice, 2.7, 0.9, floor, levels)]
    if base.kind != "belt" and dice.chance(0.35):
        beside = dice.pick([-1, 1]) * (base.width / 2 + dice.uniform(0.7, 0.9))
        shape += [part.moved(x=beside) for part in pallet(dice).shape]
    return shape


def _rack(dice: Dice, bay: float, depth: float, floor: float, levels: list[float]) -> Shape:
    usual = [finishes.plain(color, 0.4) for color in [(0.8, 0.2, 0.02), (0.02, 0.1, 0.4), (0.7, 0.5, 0.03)]]
    upright, beam = (dice.pick([*usual, finishes.galvanised(dice), finishes.paint(dice)]) for _ in range(2))
    shape = []
    for y in (-depth / 2, depth / 2):
        for x in np.array([-1.5, -0.5, 0.5, 1.5]) * (bay + 0.08):
            shape.append(box(0.08, 0.07, 2.5 - floor, upright).moved(x, y, (2.5 + floor) / 2))
        shape += [box(3 * bay + 0.24, 0.05, 0.1, beam).moved(0, y, level - 0.05) for level in levels]
    return shape
