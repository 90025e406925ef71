"""Pin, disc and polymer insulators for overhead lines."""

import math

from steel_inventory.learning.synthetic.scenes import finishes
from steel_inventory.learning.synthetic.scenes.meshes import (
    QUARTER_TURN,
    Shape,
    arc,
    box,
    cylinder,
    lathe,
    wire,
)
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource


def insulator(random: RandomSource) -> Shape:
    return random.pick([pin_insulator, disc_insulator, polymer_insulator])(random)


def pin_insulator(random: RandomSource) -> Shape:
    """Bell-shaped sheds under a head with a groove for the tie wire."""
    radius = random.shape(0.05, 0.1)
    sheds = random.integer(2, 5)
    pitch = radius * random.shape(0.42, 0.68)
    taper = random.shape(0.0, 0.35)
    neck = radius * random.shape(0.34, 0.48)
    profile = [(0.3 * neck, 0.5 * pitch), (neck, 0.5 * pitch), (neck, -0.15 * pitch), (1.2 * neck, 0.0)]
    for shed in range(sheds):
        rim, z = radius * (1 - taper * shed / (sheds - 1)), shed * pitch
        profile += [(0.7 * rim, z + 0.2 * pitch), (0.92 * rim, z - 0.05 * pitch), (0.98 * rim, z)]
        profile += [(rim, z + 0.12 * pitch), (0.93 * rim, z + 0.32 * pitch), (0.76 * rim, z + 0.5 * pitch)]
        profile += [(1.1 * neck, z + 0.7 * pitch), (neck, z + 0.95 * pitch)]
    top = sheds * pitch
    head = [(0.85, 0.15), (0.9, 0.35), (1.2, 0.55), (1.25, 0.8), (1.05, 1.1), (0.6, 1.2), (0.3, 1.05)]
    profile += [(across * neck, top + up * neck) for across, up in head]
    shape = [lathe(profile, finishes.glass(random) if random.chance(0.1) else finishes.porcelain(random))]
    if random.chance(0.45):
        steel, length = finishes.galvanised(random), random.shape(0.05, 0.14)
        shape += [cylinder(0.009, -length, pitch, steel), cylinder(0.019, -0.04, -0.025, steel, sides=6)]
    return shape


def disc_insulator(random: RandomSource) -> Shape:
    """Cap-and-pin discs with ribbed undersides, single or as a short string."""
    radius = random.shape(0.075, 0.14)
    dome = radius * random.shape(0.2, 0.36)
    cap = radius * random.shape(0.27, 0.38)
    ribs = random.integer(2, 4)
    shell = finishes.glass(random) if random.chance(0.45) else finishes.porcelain(random)
    steel = finishes.galvanised(random)
    profile = [(0.15 * radius, 0.4 * dome)]
    for rib in range(ribs):
        step = 0.65 * radius / ribs
        inner = 0.25 * radius + rib * step
        profile += [(inner, 0.3 * dome), (inner + 0.2 * step, -0.35 * dome)]
        profile += [(inner + 0.45 * step, -0.35 * dome), (inner + 0.65 * step, 0.2 * dome)]
    outside = [(0.94, -0.1), (0.99, -0.1), (1, 0.1), (0.94, 0.4), (0.75, 0.7), (0.5, 0.9), (0.25, 1)]
    profile += [(across * radius, up * dome) for across, up in outside]
    cap_outline = [(1.12, -0.1), (1.12, 0.15), (1, 0.25), (0.95, 0.9), (0.6, 1.25), (0.6, 1.8), (0.3, 1.85)]
    unit = [
        lathe(profile, shell, sides=28),
        lathe([(across * cap, dome + up * cap) for across, up in cap_outline], steel, sides=16),
        lathe([(0.008, -0.045), (0.016, -0.04), (0.009, -0.03), (0.009, -0.005), (0.022, 0.01)], steel, 12),
    ]
    spacing = dome + 1.85 * cap + 0.025
    return [part.moved(z=index * spacing) for index in range(random.pick([1, 1, 1, 2, 3])) for part in unit]


def polymer_insulator(random: RandomSource) -> Shape:
    """A rod with thin silicone sheds, an eye at one end and a clevis at the other."""
    radius = random.shape(0.04, 0.075)
    core = random.shape(0.011, 0.019)
    pitch = random.shape(0.028, 0.055)
    sheds = random.integer(4, 10)
    small_shed = random.pick([1.0, random.shape(0.65, 0.85)])
    profile = [(core, -0.02)]
    for shed in range(sheds):
        rim, z = radius * (small_shed if shed % 2 else 1), shed * pitch
        profile += [(core, z), (rim, z), (rim, z + 0.003), (1.3 * core, z + 0.011), (core, z + 0.016)]
    top = sheds * pitch
    profile.append((core, top))
    steel, sleeve = finishes.galvanised(random), random.shape(0.04, 0.075)
    eye = wire(arc(0.019, 0, math.tau, 14), 0.007, steel).turned(x=QUARTER_TURN)
    return [
        lathe(profile, finishes.silicone(random), sides=20),
        cylinder(1.15 * core, top, top + sleeve, steel),
        cylinder(1.15 * core, -0.02 - sleeve, -0.02, steel),
        eye.moved(z=top + sleeve + 0.018),
        *(box(0.007, 0.028, 0.05, steel).moved(x=x, z=-0.04 - sleeve) for x in (-core, core)),
    ]
