"""Things that turn up in a warehouse and are not in the catalogue."""

import math
from dataclasses import replace

import numpy as np

from steel_inventory.synthetic.scenes import finishes
from steel_inventory.synthetic.scenes.dice import Dice
from steel_inventory.synthetic.scenes.meshes import QUARTER_TURN, Shape, arc, ball, box, cylinder, lathe, wire


def distractor(dice: Dice) -> Shape:
    packaging = [carton, carton, carton, carton, sack, drum, bucket, cable_reel, bottle]
    return dice.pick([*packaging, hand_tool, hose, furniture, appliance, lump, assembly])(dice)


def carton(dice: Dice) -> Shape:
    x, y, z = dice.shape(0.14, 0.5), dice.shape(0.12, 0.42), dice.shape(0.05, 0.36)
    board = finishes.cardboard(dice)
    if dice.chance(0.15):
        shape = [box(x, y, 0.004, board).moved(z=-z / 2)]
        for side in (-1, 1):
            flap = box(x, y / 2, 0.004, board).moved(y=side * y / 4).turned(x=side * dice.uniform(-0.6, 1.2))
            shape += [box(x, 0.004, z, board).moved(y=side * y / 2), flap.moved(y=side * y / 2, z=z / 2)]
            shape.append(box(0.004, y, z, board).moved(x=side * x / 2))
        return shape
    shape = [box(x, y, z, board)]
    if dice.chance(0.75):
        tape = dice.pick([finishes.plain((0.4, 0.22, 0.07), 0.25), finishes.paint(dice)])
        shape.append(box(x + 0.002, 0.048, z + 0.002, tape))
    label = finishes.Finish((0.85,) * 3, (0.03,) * 3, 0.6, pattern="print", repeats=(6, 6, 6))
    if dice.chance(0.7):
        shape.append(box(0.3 * x, 0.25 * y, z + 0.003, label).moved(dice.uniform(-0.3, 0.3) * x, 0.3 * y))
    if dice.chance(0.5):
        shape.append(box(0.35 * x, y + 0.003, 0.4 * z, label).moved(dice.uniform(-0.3, 0.3) * x))
    return shape


def sack(dice: Dice) -> Shape:
    sphere = ball(1, dice.pick([finishes.printed, finishes.cardboard])(dice))
    pillow = np.sign(sphere.vertices) * np.abs(sphere.vertices) ** np.array([0.4, 0.4, 1.0])
    pillow += 0.04 * np.sin(pillow @ dice.generator.normal(0, 4, (3, 3)))
    size = dice.shape(0.17, 0.32), dice.shape(0.12, 0.21), dice.shape(0.04, 0.09)
    return [replace(sphere, vertices=pillow).scaled(*size)]


def drum(dice: Dice) -> Shape:
    radius, height = dice.shape(0.07, 0.22), dice.shape(0.15, 0.5)
    profile = [(radius, 0.0)]
    for hoop in (height / 3, 2 * height / 3):
        profile += [(radius, hoop - 0.012), (1.04 * radius, hoop), (radius, hoop + 0.012)]
    profile += [(radius, height), (0.95 * radius, height), (0.95 * radius, height - 0.012)]
    bung = cylinder(0.14 * radius, height - 0.012, height, finishes.paint(dice)).moved(x=0.6 * radius)
    return [lathe(profile, finishes.anything(dice)), bung]


def bucket(dice: Dice) -> Shape:
    radius, height, base = dice.shape(0.06, 0.17), dice.shape(0.07, 0.32), dice.shape(0.55, 0.9)
    outside = [(base * radius, 0.0), (radius, height - 0.01), (1.06 * radius, height)]
    inside = [(0.96 * radius, height), (0.95 * base * radius, 0.01)]
    handle = wire(arc(1.08 * radius, 0, math.pi), 0.003, finishes.galvanised(dice))
    return [lathe(outside + inside, finishes.anything(dice)), handle.turned(x=-0.5).moved(z=0.9 * height)]


def cable_reel(dice: Dice) -> Shape:
    radius, height = dice.shape(0.1, 0.26), dice.shape(0.1, 0.3)
    flange = dice.pick([finishes.timber(dice)[0], finishes.paint(dice)])
    wound = radius * dice.shape(0.55, 0.88)
    turns = [(wound + 0.005 * (step % 2), height * step / 30) for step in range(31)]
    return [
        *(cylinder(radius, z - 0.01, z + 0.01, flange, sides=28) for z in (0, height)),
        lathe(turns, finishes.paint(dice)),
        cylinder(0.14 * radius, -0.011, height + 0.011, finishes.plain((0.01,) * 3, 0.9)),
    ]


def bottle(dice: Dice) -> Shape:
    radius, height, neck = dice.shape(0.035, 0.08), dice.shape(0.14, 0.32), dice.shape(0.25, 0.7)
    profile = [
        (radius, 0.0),
        (radius, 0.65 * height),
        (neck * radius, 0.85 * height),
        (neck * radius, height),
    ]
    return [
        lathe(profile, dice.pick([finishes.anything, finishes.anything, finishes.glass])(dice)),
        cylinder(1.02 * radius, 0.15 * height, 0.55 * height, finishes.printed(dice), sides=24),
        cylinder(1.15 * neck * radius, 0.93 * height, 1.02 * height, finishes.paint(dice)),
    ]


def hand_tool(dice: Dice) -> Shape:
    """A hammer, a spade or a screwdriver."""
    length, steel = dice.shape(0.22, 0.5), finishes.galvanised(dice)
    head = dice.pick(
        [box(0.13, 0.04, 0.04, steel), box(0.14, 0.005, 0.17, steel), box(0.02, 0.004, 0.04, steel)]
    )
    grip = cylinder(dice.shape(0.015, 0.025), 0, 0.55 * length, finishes.paint(dice))
    parts = [grip, cylinder(0.009, 0, length, steel), head.moved(z=length)]
    return [part.turned(x=QUARTER_TURN) for part in parts]


def hose(dice: Dice) -> Shape:
    radius, thickness, rubber = dice.shape(0.09, 0.22), dice.shape(0.006, 0.02), finishes.paint(dice)
    loop = wire(arc(radius, 0, math.tau, 24), thickness, rubber)
    return [
        loop.turned(dice.normal(0.06)).moved(dice.normal(0.015), dice.normal(0.015), turn * thickness)
        for turn in range(dice.integer(4, 8))
    ]


def furniture(dice: Dice) -> Shape:
    """A stool, a chair or a small shelf."""
    x, y, z = dice.shape(0.28, 0.6), dice.shape(0.25, 0.42), dice.shape(0.2, 0.42)
    top, frame = dice.pick([finishes.timber(dice)[0], finishes.anything(dice)]), finishes.paint(dice)
    corners = [(a * 0.45 * x, b * 0.45 * y) for a in (-1, 1) for b in (-1, 1)]
    shape = [box(0.03, 0.03, z, frame).moved(*corner) for corner in corners]
    extras = [box(x, 0.03, 0.6 * z, top).moved(y=y / 2, z=0.9 * z), box(x, y, 0.02, top).moved(z=-z / 4)]
    return [*shape, box(x, y, 0.03, top).moved(z=z / 2), *extras[: dice.integer(0, 2)]]


def appliance(dice: Dice) -> Shape:
    """A case with a screen or keys."""
    x, y, z = dice.shape(0.2, 0.55), dice.shape(0.13, 0.36), dice.shape(0.02, 0.16)
    dark = finishes.evenly(dice.uniform(0.01, 0.08))
    keys = finishes.Finish(dark, finishes.any_color(dice), 0.4, pattern="tiles", repeats=(22, 22, 22))
    panel = dice.pick([keys, finishes.plain(dark, 0.15), finishes.printed(dice)])
    return [box(x, y, z, finishes.paint(dice)), box(0.9 * x, 0.8 * y, 0.006, panel).moved(z=z / 2)]


def lump(dice: Dice) -> Shape:
    """From a smooth ball to a crumpled bag."""
    sphere = ball(1, finishes.anything(dice))
    waves = np.sin(sphere.vertices @ dice.generator.normal(0, 3, (3, 3)))
    radius = dice.shape(0.05, 0.19)
    crumpled = replace(sphere, vertices=sphere.vertices + dice.pick([0, dice.shape(0.03, 0.3)]) * waves)
    return [crumpled.scaled(radius, radius * dice.shape(0.7, 1.1), radius * dice.shape(0.5, 1.1))]


def assembly(dice: Dice) -> Shape:
    """Blocks, cones and balls joined at random."""
    shape = []
    for _ in range(dice.integer(2, 6)):
        x, y, z = (dice.shape(0.03, 0.26) for _ in range(3))
        finish = finishes.anything(dice)
        cone = lathe([(x / 2, -z / 2), (y / 5, z / 2)], finish, dice.pick([3, 6, 20]))
        part = dice.pick([box(x, y, z, finish), cone, ball(x / 3, finish)])
        turns = (dice.pick([0, QUARTER_TURN, dice.angle()]) for _ in range(3))
        shape.append(part.turned(*turns).moved(dice.normal(0.04), dice.normal(0.04), dice.normal(0.02)))
    return shape
