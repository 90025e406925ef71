"""What the classifier reports."""

from dataclasses import dataclass

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Status

# Items whose names mean something to the product.
BARS = "bars"
EMPTY = "empty"
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Classification:
    status: Status  # identified, review or unknown
    item: str | None  # None when unknown; a suggestion when in review
    probabilities: dict[str, float]
    reasons: tuple[Reason, ...]
    used_depth: bool
    model_hash: str
    others: tuple[str, ...] = ()  # what lies there besides `item`; `unknown` for something unknown
