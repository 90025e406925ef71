"""What the classifier reports."""

from dataclasses import dataclass
from typing import Literal

# Items whose names mean something to the product.
BARS = "bars"
EMPTY = "empty"
UNKNOWN = "unknown"

ClassifyStatus = Literal["identified", "review", "unknown"]


@dataclass(frozen=True)
class Classification:
    status: ClassifyStatus
    item: str | None  # None when unknown; a suggestion when in review
    probabilities: dict[str, float]
    reasons: tuple[str, ...]
    used_depth: bool
    model_hash: str


def is_mixed(reason: str) -> bool:
    """Whether a reason says that a place holds more than one thing."""
    return reason.startswith("mixed:")
