"""Random PBR materials. Colours are linear RGB."""

import colorsys
from dataclasses import dataclass, replace

from steel_inventory.synthetic.scenes.dice import Dice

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


def any_color(dice: Dice) -> Triple:
    saturation = dice.uniform(0, 0.15) if dice.chance(0.35) else dice.uniform(0.4, 0.98)
    return hsv(dice.uniform(0, 1), saturation, dice.log_uniform(0.04, 0.9))


def plain(color: Triple, roughness: float) -> Finish:
    return Finish(color, shaded(color, 0.8), roughness)


def paint(dice: Dice) -> Finish:
    return plain(any_color(dice), dice.uniform(0.15, 0.7))


def porcelain(dice: Dice) -> Finish:
    brown = hsv(dice.uniform(0.015, 0.05), dice.uniform(0.75, 0.95), dice.uniform(0.06, 0.22))
    grey = hsv(dice.uniform(0.52, 0.62), dice.uniform(0.02, 0.2), dice.uniform(0.25, 0.5))
    white = hsv(dice.uniform(0.08, 0.16), dice.uniform(0.0, 0.15), dice.uniform(0.65, 0.85))
    return plain(dice.pick([brown, brown, grey, white]), dice.uniform(0.08, 0.3))


def glass(dice: Dice) -> Finish:
    color = hsv(dice.uniform(0.38, 0.5), dice.uniform(0.25, 0.6), dice.uniform(0.55, 0.85))
    return Finish(color, color, dice.uniform(0.16, 0.24), transmission=dice.uniform(0.5, 0.75))


def silicone(dice: Dice) -> Finish:
    grey = hsv(dice.uniform(0.55, 0.63), dice.uniform(0.03, 0.35), dice.uniform(0.1, 0.45))
    red = hsv(dice.uniform(0.0, 0.02), dice.uniform(0.8, 0.92), dice.uniform(0.2, 0.45))
    return plain(dice.pick([grey, grey, red]), dice.uniform(0.4, 0.7))


def galvanised(dice: Dice) -> Finish:
    color = hsv(dice.uniform(0.52, 0.62), dice.uniform(0, 0.1), dice.uniform(0.28, 0.65))
    return Finish(
        color,
        shaded(color, dice.uniform(0.55, 0.85)),
        roughness=dice.uniform(0.3, 0.6),
        metallic=dice.uniform(0.55, 1),
        repeats=evenly(dice.uniform(3, 12)),
    )


def bar_steel(dice: Dice, rib_pitch: float | None) -> list[Finish]:
    """Several bars of one batch."""
    scale = hsv(dice.uniform(0.55, 0.65), dice.uniform(0, 0.3), dice.log_uniform(0.04, 0.3))
    rust = hsv(dice.uniform(0.03, 0.06), dice.uniform(0.4, 0.8), dice.uniform(0.05, 0.15))
    color = dice.pick([scale, scale, scale, rust])
    roughness, metallic = dice.uniform(0.35, 0.7), dice.uniform(0.3, 0.9)
    if rib_pitch:
        ribs = (0.3 / rib_pitch, 1 / rib_pitch, 0.3 / rib_pitch)
        steel = Finish(shaded(color, 1.2), shaded(color, 0.55), roughness, metallic, 0, "stripes", ribs)
    else:
        stain = dice.pick([rust, scale, shaded(color, 0.5)])
        steel = Finish(color, stain, roughness, metallic, repeats=(6, 1.5, 6))
    return [replace(steel, color=shaded(steel.color, factor)) for factor in (0.65, 1.0, 1.35)]


def timber(dice: Dice) -> list[Finish]:
    """Several boards of one wood, with the grain along y."""
    hue, saturation, value = dice.uniform(0.06, 0.105), dice.uniform(0.2, 0.75), dice.uniform(0.16, 0.65)
    colors = [hsv(hue + dice.normal(0.004), saturation, value * dice.uniform(0.7, 1.2)) for _ in range(3)]
    return [
        Finish(color, shaded(color, dice.uniform(0.35, 0.7)), 0.8, repeats=(grain, grain / 14, grain))
        for color, grain in ((color, dice.uniform(4, 12)) for color in colors)
    ]


def cardboard(dice: Dice) -> Finish:
    if dice.chance(0.3):
        return printed(dice)
    color = hsv(dice.uniform(0.065, 0.1), dice.uniform(0.4, 0.75), dice.uniform(0.25, 0.6))
    if dice.chance(0.4):
        return Finish(color, shaded(any_color(dice), 0.3), 0.8, pattern="print", repeats=evenly(2))
    return plain(color, 0.8)


def printed(dice: Dice) -> Finish:
    ground = dice.pick([evenly(dice.uniform(0.55, 0.85)), any_color(dice)])
    repeats = evenly(dice.uniform(1.5, 5))
    return Finish(ground, any_color(dice), dice.uniform(0.3, 0.8), pattern="print", repeats=repeats)


def building_surface(dice: Dice) -> Finish:
    """Concrete, tiles or paint, for floors and walls."""
    saturation = dice.uniform(0, 0.22) if dice.chance(0.7) else dice.uniform(0.3, 0.8)
    hue = dice.pick([dice.uniform(0.05, 0.15), dice.uniform(0, 1)])
    color = hsv(hue, saturation, dice.uniform(0.08, 0.6))
    return Finish(
        color,
        shaded(color, dice.uniform(0.35, 0.85)),
        roughness=dice.uniform(0.35, 0.9),
        pattern=dice.pick(["mottle", "mottle", "speckle", "tiles"]),
        repeats=evenly(dice.log_uniform(0.3, 2)),
    )


def anything(dice: Dice) -> Finish:
    """Includes the stock items' own finishes, so that a material alone identifies nothing."""
    if dice.chance(0.25):
        pattern = dice.pick(["mottle", "speckle", "tiles", "stripes"])
        repeats = evenly(dice.log_uniform(1, 20))
        return Finish(any_color(dice), any_color(dice), dice.uniform(0.2, 0.9), 0, 0, pattern, repeats)
    return dice.pick([paint, paint, paint, printed, galvanised, porcelain, silicone])(dice)
