"""What the counter of pieces gives."""

from dataclasses import dataclass

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Status, Word


class Arrangement(Word):
    LAYER = "layer"
    STACK = "stack"
    HEAP = "heap"


@dataclass(frozen=True)
class PieceMarker:
    """The top of one thing, in the location's frame."""

    x_m: float
    y_m: float
    z_m: float
    radius_m: float


@dataclass(frozen=True)
class PieceCount:
    """The status is counted, estimated, review or empty. Only a load without references has no numbers."""

    status: Status
    count: int | None
    low: int | None
    high: int | None
    reasons: tuple[Reason, ...] = ()
    markers: tuple[PieceMarker, ...] = ()  # the pieces seen
    foreign: tuple[PieceMarker, ...] = ()  # other things, which are not in the count
    arrangement: Arrangement | None = None
    model_hash: str = ""
