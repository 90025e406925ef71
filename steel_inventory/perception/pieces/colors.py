"""Things of another colour among the pieces."""

from collections.abc import Sequence

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import closed, grown, opened, regions, shrunk
from steel_inventory.perception.pieces.reference import Relief

_PALETTE_SIZE = 48
# Shading changes brightness a great deal, and hue a little.
_WEIGHTS = np.array([1 / 0.17, 1 / 0.17, 1 / 0.6], np.float32)
_STEP_M = 0.01


def _tones(color: Array) -> Array:
    """Two numbers for the hue and one for the brightness. A distance of 1 is another colour."""
    blue, green, red = np.moveaxis(np.log(color.astype(np.float32) + 20), -1, 0)
    tones = np.stack([red - green, blue - (red + green) / 2, (blue + green + red) / 3], axis=-1)
    return np.asarray(tones * _WEIGHTS)


def _inner_tones(relief: Relief) -> Array:
    inner = shrunk(relief.mask, 1)
    return _tones(cv2.medianBlur(relief.color, 3)[inner if inner.sum() > 20 else relief.mask])


def palette_of(reliefs: Sequence[Relief]) -> Array:
    tones = np.concatenate([_inner_tones(relief) for relief in reliefs])
    return np.asarray(np.random.default_rng(0).permutation(tones)[:_PALETTE_SIZE])


def _distances(tones: Array, palette: Array) -> Array:
    squares = (tones**2).sum(axis=1)[:, None] - 2 * tones @ palette.T + (palette**2).sum(axis=1)
    return np.asarray(np.sqrt(squares.min(axis=1).clip(0)))


def other_colored(relief: Relief, palette: Array, min_area: float) -> list[Array]:
    """A mask for each thing that stands by itself and has a colour that the references lack."""
    sample = _inner_tones(relief)[::5]
    is_alike = _distances(sample, palette) < 1
    # The light may have changed since the references were taken.
    pieces = sample[is_alike] if is_alike.mean() > 0.15 else sample
    palette = np.vstack([palette + np.median(pieces, axis=0) - np.median(palette, axis=0), palette])
    is_odd = np.zeros_like(relief.mask)
    is_odd[relief.mask] = _distances(_tones(cv2.medianBlur(relief.color, 3)[relief.mask]), palette) > 1
    narrowest = 3 if relief.is_loose else 7  # a crate's colour bleeds into what lies against it
    cores = regions(closed(opened(is_odd, narrowest), 3), min_area, at_most=20)
    things = [grown(core, 2) & is_odd | core for core in cores]
    return [thing for thing in things if _stands_alone(thing, relief.heights_m)]


def _stands_alone(thing: Array, heights_m: Array) -> bool:
    """A label or a stripe goes on level with what is around it."""
    edge = thing & ~shrunk(thing, 1)
    is_step = cv2.morphologyEx(heights_m, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _STEP_M
    return bool(is_step[edge].mean() > 0.5)
