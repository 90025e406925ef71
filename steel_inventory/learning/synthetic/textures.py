"""Noise and polygons for drawn pictures."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array

SUBPIXEL_BITS = 3


def blotches(rng: np.random.Generator, width: int, height: int, cell: float) -> Array:
    """Smooth noise of about unit spread, with features `cell` pixels wide."""
    cell = max(cell, 1.5)
    coarse = rng.standard_normal((int(height / cell) + 2, int(width / cell) + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def fixed_point(points: Array) -> Array:
    return np.asarray(np.round(points * 2**SUBPIXEL_BITS), np.int32)


def fill(image: Array, outline: Array, color: list[float]) -> None:
    cv2.fillPoly(image, [fixed_point(outline)], color, cv2.LINE_AA, SUBPIXEL_BITS)


def any_colour(rng: np.random.Generator, spread: float = 25) -> list[float]:
    return [float(value) for value in (rng.uniform(10, 245) + rng.normal(0, spread, 3)).clip(0, 255)]
