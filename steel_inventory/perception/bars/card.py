"""The card in a counter's model folder."""

from typing import ClassVar

from pydantic import Field, JsonValue

from steel_inventory.domain.validation import StrictModel
from steel_inventory.perception.model_folder import Card

NETWORK_FILE = "counter.onnx"
INT8_NETWORK_FILE = "counter_int8.onnx"  # the same network, twice as fast on a CPU; format 1 has none


class Thresholds(StrictModel):
    """Scores from `counted` are counted, and those from `suspect` may be marked.

    A group of ends needs some from `sure`. Several together from `alarm` may be a bundle in shadow.
    """

    suspect: float = Field(default=0.2, gt=0, lt=1)
    alarm: float = Field(default=0.25, gt=0, lt=1)
    counted: float = Field(default=0.45, gt=0, lt=1)
    sure: float = Field(default=0.6, gt=0, lt=1)


class Calibration(StrictModel):
    """From scores to the number of errors to expect. The defaults were fitted on sites that were left out."""

    steepness: float = Field(default=1.8, gt=0)  # of the log odds that an end is real, against its score's
    per_doubt: float = Field(default=0.31, ge=0)  # under 1, as errors gather in the same photos and cancel
    # Errors that no mark shows: mostly ends that hide behind others.
    per_bar: float = Field(default=0.00052, ge=0)
    per_overlap: float = Field(default=0.086, ge=0)


class CounterCard(Card):
    NEWEST_FORMAT: ClassVar[int] = 2

    kind: str = "counter"
    thresholds: Thresholds
    calibration: Calibration = Calibration()
    photographed_shapes: tuple[str, ...]  # the rest were learned from drawings alone
    data: str  # sources and their terms
    training: dict[str, JsonValue]
