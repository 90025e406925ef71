"""Tileable grey patterns. Looking one up renders much faster than Blender's noise nodes."""

import numpy as np
from numpy.typing import NDArray

from steel_inventory.synthetic.scenes.dice import Dice

SIZE = 256
Pattern = NDArray[np.float64]


def draw_pattern(name: str, dice: Dice) -> Pattern:
    """Values from 0 (a finish's first colour) to 1 (its second)."""
    rows, columns = np.indices((SIZE, SIZE))
    if name == "mottle":
        return clouds(dice, dice.uniform(0.9, 1.5))
    if name == "speckle":
        return clouds(dice, dice.uniform(0.3, 0.7))
    if name == "stripes":
        return np.asarray(0.5 + 0.5 * np.sin((rows + columns) * 2 * np.pi / SIZE))
    if name == "tiles":
        joints = (rows % (SIZE // 2) < 3) | (columns % (SIZE // 2) < 3)
        return np.where(joints, 1.0, 0.4 * clouds(dice, 1.0))
    if name == "print":
        return _print(dice)
    raise ValueError(f"no pattern is called {name}")


def clouds(dice: Dice, smoothness: float) -> Pattern:
    frequency = np.hypot(np.fft.fftfreq(SIZE)[:, None], np.fft.rfftfreq(SIZE)[None, :])
    frequency[0, 0] = np.inf
    noise = np.fft.irfft2(np.fft.rfft2(dice.generator.normal(size=(SIZE, SIZE))) / frequency**smoothness)
    return np.asarray(np.clip(0.5 + 0.25 * noise / noise.std(), 0, 1))


def _print(dice: Dice) -> Pattern:
    """Blocks that read as lettering, bar codes and logos."""
    ink = np.zeros((SIZE, SIZE))
    for _ in range(dice.integer(6, 14)):
        top, left = dice.integer(0, SIZE - 20), dice.integer(0, SIZE - 30)
        block = ink[top : top + dice.integer(10, 55), left : left + dice.integer(25, 110)]
        rows, columns = np.indices(block.shape)
        stroke = dice.integer(1, 4)
        marks = dice.generator.random((SIZE // 4, SIZE // 2)) < 0.55
        lettering = marks[rows // stroke, columns // stroke] & (rows // stroke % 8 < 5)
        bar_code = marks[0, columns // 2]
        disc = np.hypot(rows / block.shape[0] - 0.5, columns / block.shape[1] - 0.5) < 0.5
        block[:] = dice.pick([lettering, lettering, lettering, bar_code, disc, rows >= 0])
    return ink
