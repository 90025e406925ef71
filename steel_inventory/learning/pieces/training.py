"""From generated loads to a model folder."""

from pathlib import Path

import torch
from pydantic import JsonValue

from steel_inventory.domain.progress import progress
from steel_inventory.learning.pieces.architecture import PieceNetwork
from steel_inventory.learning.pieces.examples import CROP, examples_of
from steel_inventory.learning.pieces.fitting import fit
from steel_inventory.learning.training.export import to_onnx, with_half_size_weights
from steel_inventory.perception.model_folder import write_model
from steel_inventory.perception.pieces.card import NETWORK_FILE, PiecesCard
from steel_inventory.perception.pieces.specimens import DESCRIPTION_SIZE
from steel_inventory.simulation.loads.shapes import TRAINING_FAMILIES


def train_pieces(folder: Path, shapes: int, steps: int) -> PiecesCard:
    examples = [example for seed in progress(range(shapes), "shape") for example in examples_of(seed)]
    torch.manual_seed(0)
    network = PieceNetwork()
    fit(network, examples, steps)
    return save(network, folder, {"shapes": shapes, "loads": len(examples), "steps": steps})


def save(network: PieceNetwork, folder: Path, training: dict[str, JsonValue]) -> PiecesCard:
    onnx_file = to_onnx(network, CROP, CROP, any_size=True, channels=1 + DESCRIPTION_SIZE)
    data = f"Simulated loads alone, of this project's own shapes: {', '.join(TRAINING_FAMILIES)}."
    card = PiecesCard(files={}, data=data, training=training)
    return write_model(folder, card, {NETWORK_FILE: with_half_size_weights(onnx_file)})
