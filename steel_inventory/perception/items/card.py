"""The cards of a classifier's model folder, and of the shipped matcher."""

from typing import Literal

from pydantic import Field, JsonValue

from steel_inventory.domain.validation import StrictModel
from steel_inventory.perception.items.preprocessing import DepthEncoding
from steel_inventory.perception.model_folder import Card

COLOR_FILE = "color.onnx"
DEPTH_FILE = "depth.onnx"
DESCRIBER_FILE = "describer.onnx"
GALLERY_FILE = "gallery.npz"
FORM_FILE = "form.onnx"
PHOTOGRAPHS_FILE = "photographs.npz"


class NetworkCard(StrictModel):
    architecture: str
    temperature: float = Field(gt=0)
    weight: float = Field(ge=0, le=1)


class ItemCard(StrictModel):
    seen_in: Literal["renders", "captures"]
    approval: str = ""  # what `evaluate classifier` measured, if that was good enough
    # How far another scene of the item may lie from its nearest reference, in cosine distance.
    color_radius: float = Field(gt=0)
    depth_radius: float = Field(gt=0)

    @property
    def books_real_stock(self) -> bool:
        return self.seen_in == "captures" or bool(self.approval)


class ClassifierCard(Card):
    kind: str = "classifier"
    data: str  # sources and their terms
    classes: tuple[str, ...]  # the networks' outputs, in order
    items: dict[str, ItemCard]  # the classes but `unknown`, and items taught before site files
    input_size: tuple[int, int]
    describer_size: tuple[int, int]
    depth_encoding: DepthEncoding
    color: NetworkCard
    depth: NetworkCard
    training: dict[str, JsonValue]


class MatcherCard(Card):
    """What every classifier uses, whatever its own networks, to compare a load with references."""

    kind: str = "matcher"
    data: str
    describer: str  # the SHA-256 of the shipped classifier's, which described the photographs
    photograph_radius: float = Field(gt=0)
    training: dict[str, JsonValue]
