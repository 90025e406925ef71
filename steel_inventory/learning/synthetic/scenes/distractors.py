"""Things that turn up in a warehouse and are not in the catalogue."""

import math
from dataclasses import replace

import numpy as np

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.meshes import (
    QUARTER_TURN,
    Shape,
    arc,
    ball,
    box,
    cylinder,
    lathe,
    wire,
)
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource


def distractor(random: RandomSource) -> Shape:
    packaging = [carton, carton, carton, carton, sack, drum, bucket, cable_reel, bottle]
    return random.pick([*packaging, hand_tool, hose, furniture, appliance, lump, assembly])(random)


def carton(random: RandomSource) -> Shape:
    x, y, z = random.shape(0.14, 0.5), random.shape(0.12, 0.42), random.shape(0.05, 0.36)
    board = finishes.cardboard(random)
    if random.chance(0.15):
        shape = [box(x, y, 0.004, board).moved(z=-z / 2)]
        for side in (-1, 1):
            flap = (
                box(x, y / 2, 0.004, board).moved(y=side * y / 4).turned(x=side * random.uniform(-0.6, 1.2))
            )
            shape += [box(x, 0.004, z, board).moved(y=side * y / 2), flap.moved(y=side * y / 2, z=z / 2)]
            shape.append(box(0.004, y, z, board).moved(x=side * x / 2))
        return shape
    shape = [box(x, y, z, board)]
    if random.chance(0.75):
        tape = random.pick([finishes.plain((0.4, 0.22, 0.07), 0.25), finishes.paint(random)])
        shape.append(box(x + 0.002, 0.048, z + 0.002, tape))
    label = finishes.Finish((0.85,) * 3, (0.03,) * 3, 0.6, pattern="print", repeats=(6, 6, 6))
    if random.chance(0.7):
        shape.append(box(0.3 * x, 0.25 * y, z + 0.003, label).moved(random.uniform(-0.3, 0.3) * x, 0.3 * y))
    if random.chance(0.5):
        shape.append(box(0.35 * x, y + 0.003, 0.4 * z, label).moved(random.uniform(-0.3, 0.3) * x))
    return shape


def sack(random: RandomSource) -> Shape:
    sphere = ball(1, random.pick([finishes.printed, finishes.cardboard])(random))
    pillow = np.sign(sphere.vertices) * np.abs(sphere.vertices) ** np.array([0.4, 0.4, 1.0])
    pillow += 0.04 * np.sin(pillow @ random.generator.normal(0, 4, (3, 3)))
    size = random.shape(0.17, 0.32), random.shape(0.12, 0.21), random.shape(0.04, 0.09)
    return [replace(sphere, vertices=pillow).scaled(*size)]


def drum(random: RandomSource) -> Shape:
    radius, height = random.shape(0.07, 0.22), random.shape(0.15, 0.5)
    profile = [(radius, 0.0)]
    for hoop in (height / 3, 2 * height / 3):
        profile += [(radius, hoop - 0.012), (1.04 * radius, hoop), (radius, hoop + 0.012)]
    profile += [(radius, height), (0.95 * radius, height), (0.95 * radius, height - 0.012)]
    bung = cylinder(0.14 * radius, height - 0.012, height, finishes.paint(random)).moved(x=0.6 * radius)
    return [lathe(profile, finishes.anything(random)), bung]


def bucket(random: RandomSource) -> Shape:
    radius, height, base = random.shape(0.06, 0.17), random.shape(0.07, 0.32), random.shape(0.55, 0.9)
    outside = [(base * radius, 0.0), (radius, height - 0.01), (1.06 * radius, height)]
    inside = [(0.96 * radius, height), (0.95 * base * radius, 0.01)]
    handle = wire(arc(1.08 * radius, 0, math.pi), 0.003, finishes.galvanised(random))
    return [lathe(outside + inside, finishes.anything(random)), handle.turned(x=-0.5).moved(z=0.9 * height)]


def cable_reel(random: RandomSource) -> Shape:
    radius, height = random.shape(0.1, 0.26), random.shape(0.1, 0.3)
    flange = random.pick([finishes.timber(random)[0], finishes.paint(random)])
    wound = radius * random.shape(0.55, 0.88)
    turns = [(wound + 0.005 * (step % 2), height * step / 30) for step in range(31)]
    return [
        *(cylinder(radius, z - 0.01, z + 0.01, flange, sides=28) for z in (0, height)),
        lathe(turns, finishes.paint(random)),
        cylinder(0.14 * radius, -0.011, height + 0.011, finishes.plain((0.01,) * 3, 0.9)),
    ]


def bottle(random: RandomSource) -> Shape:
    radius, height, neck = random.shape(0.035, 0.08), random.shape(0.14, 0.32), random.shape(0.25, 0.7)
    profile = [
        (radius, 0.0),
        (radius, 0.65 * height),
        (neck * radius, 0.85 * height),
        (neck * radius, height),
    ]
    return [
        lathe(profile, random.pick([finishes.anything, finishes.anything, finishes.glass])(random)),
        cylinder(1.02 * radius, 0.15 * height, 0.55 * height, finishes.printed(random), sides=24),
        cylinder(1.15 * neck * radius, 0.93 * height, 1.02 * height, finishes.paint(random)),
    ]


def hand_tool(random: RandomSource) -> Shape:
    """A hammer, a spade or a screwdriver."""
    length, steel = random.shape(0.22, 0.5), finishes.galvanised(random)
    head = random.pick(
        [box(0.13, 0.04, 0.04, steel), box(0.14, 0.005, 0.17, steel), box(0.02, 0.004, 0.04, steel)]
    )
    grip = cylinder(random.shape(0.015, 0.025), 0, 0.55 * length, finishes.paint(random))
    parts = [grip, cylinder(0.009, 0, length, steel), head.moved(z=length)]
    return [part.turned(x=QUARTER_TURN) for part in parts]


def hose(random: RandomSource) -> Shape:
    radius, thickness, rubber = random.shape(0.09, 0.22), random.shape(0.006, 0.02), finishes.paint(random)
    loop = wire(arc(radius, 0, math.tau, 24), thickness, rubber)
    return [
        loop.turned(random.normal(0.06)).moved(random.normal(0.015), random.normal(0.015), turn * thickness)
        for turn in range(random.integer(4, 8))
    ]


def furniture(random: RandomSource) -> Shape:
    """A stool, a chair or a small shelf."""
    x, y, z = random.shape(0.28, 0.6), random.shape(0.25, 0.42), random.shape(0.2, 0.42)
    top, frame = random.pick([finishes.timber(random)[0], finishes.anything(random)]), finishes.paint(random)
    corners = [(a * 0.45 * x, b * 0.45 * y) for a in (-1, 1) for b in (-1, 1)]
    shape = [box(0.03, 0.03, z, frame).moved(*corner) for corner in corners]
    extras = [box(x, 0.03, 0.6 * z, top).moved(y=y / 2, z=0.9 * z), box(x, y, 0.02, top).moved(z=-z / 4)]
    return [*shape, box(x, y, 0.03, top).moved(z=z / 2), *extras[: random.integer(0, 2)]]


def appliance(random: RandomSource) -> Shape:
    """A case with a screen or keys."""
    x, y, z = random.shape(0.2, 0.55), random.shape(0.13, 0.36), random.shape(0.02, 0.16)
    dark = finishes.evenly(random.uniform(0.01, 0.08))
    keys = finishes.Finish(dark, finishes.any_color(random), 0.4, pattern="tiles", repeats=(22, 22, 22))
    panel = random.pick([keys, finishes.plain(dark, 0.15), finishes.printed(random)])
    return [box(x, y, z, finishes.paint(random)), box(0.9 * x, 0.8 * y, 0.006, panel).moved(z=z / 2)]


def lump(random: RandomSource) -> Shape:
    """From a smooth ball to a crumpled bag."""
    sphere = ball(1, finishes.anything(random))
    waves = np.sin(sphere.vertices @ random.generator.normal(0, 3, (3, 3)))
    radius = random.shape(0.05, 0.19)
    crumpled = replace(sphere, vertices=sphere.vertices + random.pick([0, random.shape(0.03, 0.3)]) * waves)
    return [crumpled.scaled(radius, radius * random.shape(0.7, 1.1), radius * random.shape(0.5, 1.1))]


def assembly(random: RandomSource) -> Shape:
    """Blocks, cones and balls joined at random."""
    shape = []
    for _ in range(random.integer(2, 6)):
        x, y, z = (random.shape(0.03, 0.26) for _ in range(3))
        finish = finishes.anything(random)
        cone = lathe([(x / 2, -z / 2), (y / 5, z / 2)], finish, random.pick([3, 6, 20]))
        part = random.pick([box(x, y, z, finish), cone, ball(x / 3, finish)])
        turns = (random.pick([0, QUARTER_TURN, random.angle()]) for _ in range(3))
        shape.append(part.turned(*turns).moved(random.normal(0.04), random.normal(0.04), random.normal(0.02)))
    return shape
