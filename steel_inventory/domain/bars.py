"""What the counter reports. Coordinates are pixels of the upright photo at its own size."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Status

SHAPES = ("round", "square", "rectangular", "round_tube", "rectangular_tube", "angle")

STEEL_KG_PER_M3 = 7850.0


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @staticmethod
    def around(picture: Array) -> "Region":
        return Region(0, 0, picture.shape[1], picture.shape[0])

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def lies_in(self, picture: "Region") -> bool:
        return self.width > 0 and self.height > 0 and self.grown(0, picture) == self

    def grown(self, margin: int, picture: "Region") -> "Region":
        left, top = max(0, self.x - margin), max(0, self.y - margin)
        right = min(picture.width, self.x + self.width + margin)
        bottom = min(picture.height, self.y + self.height + margin)
        return Region(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    size: float
    score: float
    doubtful: bool
    bundle: int = 0
    narrow: float = 0.0  # the narrow side of a flat bar, or the step between nested angles; else the size


@dataclass(frozen=True)
class Bundle:
    count: int
    shape: str
    box: Region
    size_mm: float | None = None
    size_uncertainty_mm: float | None = None
    weight_kg: float | None = None
    weight_uncertainty_kg: float | None = None
    in_count: bool = True  # false for a stack behind, or a reflection
    labels: tuple[str, ...] = ()  # the texts of the tags on it


@dataclass(frozen=True)
class Suspect:
    """A place where a bar may be hiding. It is not counted."""

    x: float
    y: float
    size: float
    narrow: float = 0.0

    DERIVED: ClassVar = ("doubtful",)
    doubtful: ClassVar = True


@dataclass(frozen=True)
class BarCount:
    status: Status  # counted, review or no_bars
    reasons: tuple[Reason, ...]
    shape: str | None
    bars: tuple[Bar, ...]
    suspects: tuple[Suspect, ...]
    model_hash: str
    bundles: tuple[Bundle, ...] = ()  # the one with most bars first

    DERIVED: ClassVar = ("count",)

    @property
    def count(self) -> int | None:
        """None without bars: seeing none is not the same as a stock of zero."""
        return len(self.bars) or None
