"""Tileable grey patterns. Looking one up renders much faster than Blender's noise nodes."""

import numpy as np
from numpy.typing import NDArray

from steel_inventory.learning.synthetic.scenes.random_source import RandomSource

SIZE = 256
Pattern = NDArray[np.float64]


def draw_pattern(name: str, random: RandomSource) -> Pattern:
    """Values from 0 (a finish's first colour) to 1 (its second)."""
    rows, columns = np.indices((SIZE, SIZE))
    if name == "mottle":
        return clouds(random, random.uniform(0.9, 1.5))
    if name == "speckle":
        return clouds(random, random.uniform(0.3, 0.7))
    if name == "stripes":
        return np.asarray(0.5 + 0.5 * np.sin((rows + columns) * 2 * np.pi / SIZE))
    if name == "tiles":
        joints = (rows % (SIZE // 2) < 3) | (columns % (SIZE // 2) < 3)
        return np.where(joints, 1.0, 0.4 * clouds(random, 1.0))
    if name == "print":
        return _print(random)
    raise ValueError(f"no pattern is called {name}")


def clouds(random: RandomSource, smoothness: float) -> Pattern:
    frequency = np.hypot(np.fft.fftfreq(SIZE)[:, None], np.fft.rfftfreq(SIZE)[None, :])
    frequency[0, 0] = np.inf
    noise = np.fft.irfft2(np.fft.rfft2(random.generator.normal(size=(SIZE, SIZE))) / frequency**smoothness)
    return np.asarray(np.clip(0.5 + 0.25 * noise / noise.std(), 0, 1))


def _print(random: RandomSource) -> Pattern:
    """Blocks that read as lettering, bar codes and logos."""
    ink = np.zeros((SIZE, SIZE))
    for _ in range(random.integer(6, 14)):
        top, left = random.integer(0, SIZE - 20), random.integer(0, SIZE - 30)
        block = ink[top : top + random.integer(10, 55), left : left + random.integer(25, 110)]
        rows, columns = np.indices(block.shape)
        stroke = random.integer(1, 4)
        marks = random.generator.random((SIZE // 4, SIZE // 2)) < 0.55
        lettering = marks[rows // stroke, columns // stroke] & (rows // stroke % 8 < 5)
        bar_code = marks[0, columns // 2]
        disc = np.hypot(rows / block.shape[0] - 0.5, columns / block.shape[1] - 0.5) < 0.5
        block[:] = random.pick([lettering, lettering, lettering, bar_code, disc, rows >= 0])
    return ink
