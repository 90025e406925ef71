"""The card in a counter's model folder."""

from pydantic import Field, JsonValue

from steel_inventory.domain.validation import StrictModel
from steel_inventory.perception.model_folder import Card

NETWORK_FILE = "counter.onnx"


class Thresholds(StrictModel):
    """Scores from `counted` are counted, and from `sure` raise no doubt.

    A lower one from `alarm` means review. A count that is reviewed anyway shows all from `suspect`.
    """

    suspect: float = Field(default=0.2, gt=0, lt=1)
    alarm: float = Field(default=0.25, gt=0, lt=1)
    counted: float = Field(default=0.45, gt=0, lt=1)
    sure: float = Field(default=0.6, gt=0, lt=1)


class CounterCard(Card):
    kind: str = "counter"
    thresholds: Thresholds
    photographed_shapes: tuple[str, ...]  # the rest were learned from drawings alone
    data: str  # sources and their terms
    training: dict[str, JsonValue]
