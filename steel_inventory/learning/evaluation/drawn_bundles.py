"""Drawn bundles to score a counter on. Their seeds are ones that training never draws from."""

from collections.abc import Iterator

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.learning.synthetic.bundle_picture import draw_bundle
from steel_inventory.learning.synthetic.clutter import draw_clutter

FOR_THRESHOLDS, FOR_TESTS = 1, 2


def drawn_bundles(
    shape: str, pictures: int, purpose: int, rough: bool = True
) -> Iterator[tuple[Color, Array]]:
    for index in range(pictures):
        rng = np.random.default_rng([2**31 + purpose, SHAPES.index(shape), index])
        background = draw_clutter(rng, 960, 800, pieces=int(rng.integers(0, 50)))
        yield draw_bundle(rng, background, shape, int(rng.integers(20, 140)), rng.uniform(26, 40), rough)
