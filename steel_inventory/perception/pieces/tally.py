"""What one way of counting found, in cells of the load's grid."""

import math
from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.pieces import Arrangement
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.perception.pieces.specimens import Specimen

_NINE_IN_TEN = 1.645  # standard deviations


@dataclass(frozen=True)
class Spot:
    column: float
    row: float
    radius: float

    @classmethod
    def of(cls, cells: Array) -> "Spot":
        """From rows of row and column."""
        row, column = cells.mean(axis=0).tolist()
        return cls(column, row, float(np.sqrt(len(cells) / np.pi)))


@dataclass(frozen=True)
class Tally:
    """Without reasons, every piece was seen."""

    arrangement: Arrangement | None
    best: float
    low: int
    high: int
    reasons: tuple[Reason, ...] = ()
    pieces: tuple[Spot, ...] = ()
    foreign: tuple[Spot, ...] = ()
    lying_otherwise: tuple[Specimen, ...] = ()  # clearly seen pieces that no specimen fits

    @property
    def count(self) -> int:
        return round(self.best)


def range_around(best: float, spread: float) -> tuple[int, int]:
    """Holds the truth nine times in ten, where `spread` is the standard deviation of its logarithm."""
    factor = math.exp(_NINE_IN_TEN * spread)
    return round(best / factor), round(best * factor)
