"""The card in the model folder of the counter of pieces."""

from pydantic import Field, JsonValue

from steel_inventory.domain.validation import StrictModel
from steel_inventory.perception.model_folder import Card

NETWORK_FILE = "pieces.onnx"


class Spreads(StrictModel):
    """Standard deviations of the logarithm of a heap's count."""

    between_items: float = Field(default=0.085, gt=0)  # a counted heap takes this part away
    between_heaps: float = Field(default=0.036, gt=0)
    by_volume: float = Field(default=0.1, gt=0)


class PiecesCard(Card):
    kind: str = "pieces"
    spreads: Spreads = Spreads()
    data: str
    training: dict[str, JsonValue]
