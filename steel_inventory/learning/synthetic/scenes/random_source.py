"""Seeded random draws, with shape parameters split between training and holdout."""

import hashlib
import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")

BANDS = 5
TRAINING_BANDS = (0, 2, 4)
HOLDOUT_BANDS = (1, 3)


class RandomSource:
    """A random stream named by a key: the same key gives the same draws."""

    def __init__(self, *key: object, holdout: bool = False) -> None:
        digest = hashlib.sha256(repr((*key, holdout)).encode()).digest()
        self.generator = np.random.default_rng(int.from_bytes(digest[:16], "big"))
        self._bands = HOLDOUT_BANDS if holdout else TRAINING_BANDS

    def shape(self, low: float, high: float) -> float:
        """A shape parameter. Training and holdout draw from different fifths of the range."""
        return low + (high - low) * (self.pick(self._bands) + self.uniform(0, 1)) / BANDS

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * float(self.generator.random())

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def normal(self, sigma: float) -> float:
        return float(self.generator.normal(0, sigma))

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""
        return int(self.generator.integers(low, high + 1))

    def chance(self, probability: float) -> bool:
        return self.uniform(0, 1) < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def angle(self) -> float:
        return self.uniform(0, math.tau)
