"""`train`: make a model folder from labelled data."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from steel_inventory.domain.errors import InputError

ModelOut = Annotated[Path, Parameter(name="--out", help="The model folder to write.")]
Credit = Annotated[str, Parameter(help="The data's sources and terms, for the model's card.")]

train = App(name="train")
train.command("steel_inventory.cli.counter_learning:train", name="counter", help="Train the bar counter.")
train.command(
    "steel_inventory.cli.classifier_learning:train",
    name="classifier",
    help="Train the colour and depth networks and their vote.",
)
train.command("steel_inventory.cli.pieces_learning:train", name="pieces", help="Train the counter of pieces.")
train.command(
    "steel_inventory.cli.classifier_learning:train_matcher",
    name="matcher",
    help="Rebuild the shipped form network and photographs of bars.",
)


def require_torch() -> None:
    if not all(find_spec(name) for name in ("torch", "timm", "onnx")):
        raise InputError("training needs PyTorch: in the checkout, run pip install '.[train]'")
