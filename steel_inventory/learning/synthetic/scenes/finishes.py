"""Random PBR materials. Colours are linear RGB."""

import colorsys
from dataclasses import dataclass, replace

from steel_inventory.learning.synthetic.scenes.random_source import RandomSource

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Finish:
    """Two colours, mixed by a pattern that repeats `repeats` times a metre along each axis."""

    color: Triple
    second_color: Triple
    roughness: float
    metallic: float = 0.0
    transmission: float = 0.0
    pattern: str = "mottle"
    repeats: Triple = (3.0, 3.0, 3.0)


def hsv(hue: float, saturation: float, value: float) -> Triple:
    return colorsys.hsv_to_rgb(hue % 1, saturation, value)


def shaded(color: Triple, factor: float) -> Triple:
    red, green, blue = (min(channel * factor, 0.95) for channel in color)
    return red, green, blue


def evenly(repeats: float) -> Triple:
    return repeats, repeats, repeats


def any_color(random: RandomSource) -> Triple:
    saturation = random.uniform(0, 0.15) if random.chance(0.35) else random.uniform(0.4, 0.98)
    return hsv(random.uniform(0, 1), saturation, random.log_uniform(0.04, 0.9))


def plain(color: Triple, roughness: float) -> Finish:
    return Finish(color, shaded(color, 0.8), roughness)


def paint(random: RandomSource) -> Finish:
    return plain(any_color(random), random.uniform(0.15, 0.7))


def porcelain(random: RandomSource) -> Finish:
    brown = hsv(random.uniform(0.015, 0.05), random.uniform(0.75, 0.95), random.uniform(0.06, 0.22))
    grey = hsv(random.uniform(0.52, 0.62), random.uniform(0.02, 0.2), random.uniform(0.25, 0.5))
    white = hsv(random.uniform(0.08, 0.16), random.uniform(0.0, 0.15), random.uniform(0.65, 0.85))
    return plain(random.pick([brown, brown, grey, white]), random.uniform(0.08, 0.3))


def glass(random: RandomSource) -> Finish:
    color = hsv(random.uniform(0.38, 0.5), random.uniform(0.25, 0.6), random.uniform(0.55, 0.85))
    return Finish(color, color, random.uniform(0.16, 0.24), transmission=random.uniform(0.5, 0.75))


def silicone(random: RandomSource) -> Finish:
    grey = hsv(random.uniform(0.55, 0.63), random.uniform(0.03, 0.35), random.uniform(0.1, 0.45))
    red = hsv(random.uniform(0.0, 0.02), random.uniform(0.8, 0.92), random.uniform(0.2, 0.45))
    return plain(random.pick([grey, grey, red]), random.uniform(0.4, 0.7))


def galvanised(random: RandomSource) -> Finish:
    color = hsv(random.uniform(0.52, 0.62), random.uniform(0, 0.1), random.uniform(0.28, 0.65))
    return Finish(
        color,
        shaded(color, random.uniform(0.55, 0.85)),
        roughness=random.uniform(0.3, 0.6),
        metallic=random.uniform(0.55, 1),
        repeats=evenly(random.uniform(3, 12)),
    )


def bar_steel(random: RandomSource, rib_pitch: float | None) -> list[Finish]:
    """Several bars of one batch."""
    scale = hsv(random.uniform(0.55, 0.65), random.uniform(0, 0.3), random.log_uniform(0.04, 0.3))
    rust = hsv(random.uniform(0.03, 0.06), random.uniform(0.4, 0.8), random.uniform(0.05, 0.15))
    color = random.pick([scale, scale, scale, rust])
    roughness, metallic = random.uniform(0.35, 0.7), random.uniform(0.3, 0.9)
    if rib_pitch:
        ribs = (0.3 / rib_pitch, 1 / rib_pitch, 0.3 / rib_pitch)
        steel = Finish(shaded(color, 1.2), shaded(color, 0.55), roughness, metallic, 0, "stripes", ribs)
    else:
        stain = random.pick([rust, scale, shaded(color, 0.5)])
        steel = Finish(color, stain, roughness, metallic, repeats=(6, 1.5, 6))
    return [replace(steel, color=shaded(steel.color, factor)) for factor in (0.65, 1.0, 1.35)]


def timber(random: RandomSource) -> list[Finish]:
    """Several boards of one wood, with the grain along y."""
    hue, saturation, value = (
        random.uniform(0.06, 0.105),
        random.uniform(0.2, 0.75),
        random.uniform(0.16, 0.65),
    )
    colors = [hsv(hue + random.normal(0.004), saturation, value * random.uniform(0.7, 1.2)) for _ in range(3)]
    return [
        Finish(color, shaded(color, random.uniform(0.35, 0.7)), 0.8, repeats=(grain, grain / 14, grain))
        for color, grain in ((color, random.uniform(4, 12)) for color in colors)
    ]


def cardboard(random: RandomSource) -> Finish:
    if random.chance(0.3):
        return printed(random)
    color = hsv(random.uniform(0.065, 0.1), random.uniform(0.4, 0.75), random.uniform(0.25, 0.6))
    if random.chance(0.4):
        return Finish(color, shaded(any_color(random), 0.3), 0.8, pattern="print", repeats=evenly(2))
    return plain(color, 0.8)


def printed(random: RandomSource) -> Finish:
    ground = random.pick([evenly(random.uniform(0.55, 0.85)), any_color(random)])
    repeats = evenly(random.uniform(1.5, 5))
    return Finish(ground, any_color(random), random.uniform(0.3, 0.8), pattern="print", repeats=repeats)


def building_surface(random: RandomSource) -> Finish:
    """Concrete, tiles or paint, for floors and walls."""
    saturation = random.uniform(0, 0.22) if random.chance(0.7) else random.uniform(0.3, 0.8)
    hue = random.pick([random.uniform(0.05, 0.15), random.uniform(0, 1)])
    color = hsv(hue, saturation, random.uniform(0.08, 0.6))
    return Finish(
        color,
        shaded(color, random.uniform(0.35, 0.85)),
        roughness=random.uniform(0.35, 0.9),
        pattern=random.pick(["mottle", "mottle", "speckle", "tiles"]),
        repeats=evenly(random.log_uniform(0.3, 2)),
    )


def anything(random: RandomSource) -> Finish:
    """Includes the stock items' own finishes, so that a material alone identifies nothing."""
    if random.chance(0.25):
        pattern = random.pick(["mottle", "speckle", "tiles", "stripes"])
        repeats = evenly(random.log_uniform(1, 20))
        return Finish(any_color(random), any_color(random), random.uniform(0.2, 0.9), 0, 0, pattern, repeats)
    return random.pick([paint, paint, paint, printed, galvanised, porcelain, silicone])(random)
