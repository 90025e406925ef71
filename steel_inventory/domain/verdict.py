"""What the quality gate says of one frame."""

from dataclasses import dataclass
from typing import ClassVar

from steel_inventory.domain.reasons.base import Reason


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[Reason, ...]
    mean: float  # grey level, 0 to 255
    peak: int  # the most frequent grey level
    contrast: float
    brisque: float | None  # None for a flat frame, whose score would mean nothing
    edge_width: float | None
    needs_equalising: bool

    DERIVED: ClassVar = ("accepted",)

    @property
    def accepted(self) -> bool:
        return not self.reasons
