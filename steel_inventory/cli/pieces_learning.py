"""`train pieces` and `evaluate pieces`."""

import json
from typing import Annotated

from cyclopts import Parameter, validators

from steel_inventory.cli.options import POSITIVE, AsJson, Model, model_folder
from steel_inventory.cli.train import ModelOut, require_torch
from steel_inventory.learning.pieces.scoring import FIRST_SEED, summary, trials
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.services.tables import print_rows


def train(
    *,
    out: ModelOut,
    shapes: Annotated[int, Parameter(validator=validators.Number(gte=2, lte=FIRST_SEED))] = 4800,
    steps: Annotated[int, Parameter(validator=validators.Number(gte=3))] = 40_000,
) -> None:
    """Train the counter of pieces on generated loads. A run that is stopped starts again from nothing.

    Args:
        shapes: How many pieces to make up. Each lies in one layer and in one heap.
        steps: Of 16 crops each.
    """
    require_torch()
    from steel_inventory.learning.pieces.training import train_pieces

    print(json.dumps(train_pieces(out, shapes, steps).training, indent=2))


def evaluate(
    *,
    pallets: Annotated[int, POSITIVE] = 200,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=FIRST_SEED))] = FIRST_SEED,
    model: Model = None,
    as_json: AsJson = False,
) -> None:
    """Score the counter of pieces on simulated sweeps of shapes that it never trained on.

    Args:
        pallets: For each kind of load.
        seed: The first piece's. Lower ones are kept for training.
    """
    counter = PieceCounter.load(model_folder(model))
    print_rows(summary(list(trials(counter, pallets, seed))), as_json)
