"""One thing that lies in a place: a bundle, a stack, a heap, or a load in a gate."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Word

_SAME_SIZE_WITHIN = 1.12  # the scatter between two measurements of one size


class Basis(Word):
    """What a number rests on."""

    SEEN = "seen"  # a machine saw every piece
    ESTIMATED = "estimated"  # some pieces are hidden
    SUGGESTED = "suggested"  # a machine's best guess, for a person to check
    STATED = "stated"  # a person's word


@dataclass(frozen=True)
class Quantity:
    count: int
    low: int
    high: int
    basis: Basis

    @staticmethod
    def exactly(count: int, basis: Basis) -> "Quantity":
        return Quantity(count, count, count, basis)

    @staticmethod
    def total(parts: Iterable["Quantity"]) -> "Quantity":
        """A sum is as doubtful as its most doubtful part."""
        parts = list(parts)
        bases = {part.basis for part in parts}
        basis = next(b for b in (Basis.SUGGESTED, Basis.ESTIMATED, Basis.SEEN, Basis.STATED) if b in bases)
        return Quantity(
            sum(part.count for part in parts),
            sum(part.low for part in parts),
            sum(part.high for part in parts),
            basis,
        )


@dataclass(frozen=True)
class Marker:
    """A bar's end or a piece, in pixels of a view."""

    x: float
    y: float
    size: float
    narrow: float


@dataclass(frozen=True)
class Observation:
    item: str | None = None  # the classifier's name for it; None if it is unknown
    quantity: Quantity | None = None  # None if it was identified but not counted
    code: str | None = None  # the site's own name for it, which a person gives
    shape: str | None = None
    size_mm: float | None = None
    size_uncertainty_mm: float | None = None
    labels: tuple[str, ...] = ()  # the texts of the tags on it
    view: int | None = None  # which of the inspection's `every_view` shows it best
    box: tuple[int, ...] = ()  # x, y, width and height in that view
    markers: tuple[Marker, ...] = ()  # in that view: the pieces seen, or as a person confirmed them
    adds_to: str = ""  # the record that began the count which this is one more bundle of
    reasons: tuple[Reason, ...] = ()

    @property
    def name(self) -> str | None:
        return self.code or self.item

    @property
    def count(self) -> int | None:
        return None if self.quantity is None else self.quantity.count

    def is_like(self, other: "Observation") -> bool:
        """Whether the two may be added up as one item."""
        if self.code or other.code:
            return self.code == other.code
        if (self.item, self.shape) != (other.item, other.shape):
            return False
        if self.size_mm and other.size_mm:
            return abs(math.log(self.size_mm / other.size_mm)) <= math.log(_SAME_SIZE_WITHIN)
        return True
