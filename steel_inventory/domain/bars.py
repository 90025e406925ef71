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

    def holds(self, other: "Region") -> bool:
        return self.joined(other) == self

    def joined(self, other: "Region") -> "Region":
        left, top = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return Region(left, top, right - left, bottom - top)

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
    doubt: float = 0.0  # the chance that this is no bar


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
    doubt: float = 0.0  # the chance that a bar is there
    covered: bool = False  # by a tag or a hand

    DERIVED: ClassVar = ("doubtful",)
    doubtful: ClassVar = True


@dataclass(frozen=True)
class BarCount:
    status: Status  # counted, review or no_bars
    reasons: tuple[Reason, ...]
    shape: str | None
    bars: tuple[Bar, ...]  # every end, also of the bundles that are not in the count
    suspects: tuple[Suspect, ...]
    model_hash: str
    bundles: tuple[Bundle, ...] = ()  # those in the count first, and among them the one with most bars
    exact_probability: float | None = None  # that the count is right to the bar
    errors_per_doubt: float | None = None  # of the model's calibration, for counting several looks together

    DERIVED: ClassVar = ("count",)

    @property
    def count(self) -> int | None:
        """None without bars: seeing none is not the same as a stock of zero."""
        return len(self.counted_bars) or None

    @property
    def counted_bars(self) -> list[Bar]:
        if all(bundle.in_count for bundle in self.bundles):
            return list(self.bars)
        return [bar for bar in self.bars if self.is_counted(bar)]

    @property
    def marks(self) -> list[Bar | Suspect]:
        """The places that a person should look at, most doubtful first."""
        places: list[Bar | Suspect] = [*self.bars, *self.suspects]
        return sorted((place for place in places if place.doubtful), key=lambda place: -place.doubt)

    def is_counted(self, bar: Bar) -> bool:
        return not self.bundles or self.bundles[bar.bundle].in_count
