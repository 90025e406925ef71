"""Pallets, crates and belts. The loading surface is at z = 0, centred on the origin."""

from dataclasses import dataclass, replace

import numpy as np

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.finishes import Finish
from steel_inventory.learning.synthetic.scenes.meshes import QUARTER_TURN, Part, Shape, box, cylinder
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource

PALLET_HEIGHT = 0.144


@dataclass(frozen=True)
class Support:
    kind: str
    width: float
    length: float
    height: float
    shape: Shape
    colliders: Shape
    wall_height: float = 0.0


def support(random: RandomSource) -> Support:
    return random.pick([pallet, pallet, pallet, crate, crate, belt])(random)


def pallet(random: RandomSource) -> Support:
    width, length = random.shape(0.8, 1.25), random.shape(1.0, 1.3)
    boards = [finishes.paint(random)] if random.chance(0.15) else finishes.timber(random)
    crosswise = random.chance(0.5)
    across, along = (length, width) if crosswise else (width, length)
    count = random.integer(5, 10)
    board = across / count * random.shape(0.65, 0.98)
    shape = [
        box(board, along, 0.022, random.pick(boards)).turned(z=random.normal(0.003)).moved(x, 0, -0.011)
        for x in np.linspace(-1, 1, count) * (across - board) / 2
    ]
    nail = cylinder(0.004, 0, 0.0006, finishes.plain((0.04, 0.03, 0.03), 0.6), sides=6)
    board_centres = [float(part.vertices[:, 0].mean()) for part in shape]
    for side in (-1, 0, 1):
        y = side * (along - 0.1) / 2
        shape += [nail.moved(x + random.normal(0.02), y + random.normal(0.02)) for x in board_centres]
        shape.append(box(across, 0.1, 0.022, random.pick(boards)).moved(0, y, -0.033))
        shape.append(box(0.1, along, 0.022, random.pick(boards)).moved(side * (across - 0.1) / 2, 0, -0.133))
        for x in (-(across - 0.1) / 2, 0, (across - 0.1) / 2):
            shape.append(box(0.098, 0.098, 0.078, random.pick(boards)).moved(x, y, -0.083))
    if crosswise:
        shape = [_quarter_turned(part) for part in shape]
    deck = box(width, length, 0.3, boards[0]).moved(z=-0.15)
    return Support("pallet", width, length, PALLET_HEIGHT, shape, [deck])


def crate(random: RandomSource) -> Support:
    base, height = pallet(random), random.shape(0.15, 0.45)
    boards = [finishes.paint(random)] if random.chance(0.15) else finishes.timber(random)
    slats, cover = random.integer(2, 4), random.shape(0.6, 1.0)
    shape, colliders = list(base.shape), list(base.colliders)
    if random.chance(0.5):
        shape.append(box(base.width - 0.01, base.length - 0.01, 0.004, random.pick(boards)))
    for side in (-1, 1):
        x, y = side * (base.width / 2 - 0.01), side * (base.length / 2 - 0.01)
        for z in (np.arange(slats) + 0.5) * height / slats:
            slat = height / slats * cover
            shape.append(box(0.02, base.length, slat, random.pick(boards)).moved(x, 0, z))
            end = box(0.02, base.width - 0.04, slat, random.pick(boards))
            shape.append(_quarter_turned(end).moved(0, y, z))
        shape += [
            box(0.05, 0.05, height, boards[0]).moved(0.94 * x, k * 0.95 * y, height / 2) for k in (-1, 1)
        ]
        colliders.append(box(0.2, base.length, height, boards[0]).moved(x + side * 0.09, 0, height / 2))
        colliders.append(box(base.width, 0.2, height, boards[0]).moved(0, y + side * 0.09, height / 2))
    return replace(base, kind="crate", shape=shape, colliders=colliders, wall_height=height)


def belt(random: RandomSource) -> Support:
    width, run, height, rail = random.shape(0.6, 1.0), 4.0, random.shape(0.5, 0.9), random.shape(0.01, 0.09)
    black = finishes.evenly(random.uniform(0.02, 0.1))
    color = random.pick(
        [black, black, finishes.hsv(random.uniform(0.33, 0.62), 0.8, random.uniform(0.08, 0.3))]
    )
    rubber = Finish(color, finishes.shaded(color, 1.7), random.uniform(0.45, 0.85), repeats=(4, 0.4, 4))
    frame = random.pick([finishes.galvanised, finishes.paint])(random)
    # The belt runs past the front of the rig's field and on into the distance.
    start = -0.6
    surface = box(width, run, 0.3, rubber).moved(0, start + run / 2, -0.15)
    rails = [
        box(0.05, run, 0.12 + rail, frame).moved(side * (width / 2 + 0.025), start + run / 2, rail / 2 - 0.06)
        for side in (-1, 1)
    ]
    legs = [
        box(0.05, 0.05, height, frame).moved(side * (width / 2 + 0.02), start + y, -height / 2)
        for side in (-1, 1)
        for y in (0.2, 1.4, 2.6, 3.8)
    ]
    band = box(width, run, 0.1, rubber).moved(0, start + run / 2, -0.05)
    pulley = cylinder(0.05, -width / 2, width / 2, rubber).turned(y=QUARTER_TURN).moved(0, start, -0.05)
    return Support("belt", width, -2 * start, height, [band, pulley, *rails, *legs], [surface, *rails])


def _quarter_turned(part: Part) -> Part:
    """Turns the grain with the board."""
    x, y, z = part.finish.repeats
    return replace(part.turned(z=QUARTER_TURN), finish=replace(part.finish, repeats=(y, x, z)))
