"""From labelled photos to the counter's trained network."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm, trange

from steel_inventory.imaging.photos import read_photo
from steel_inventory.learning.evaluation.coco import LabelledPhoto
from steel_inventory.learning.training.counter_crops import CROP_PX, Crops
from steel_inventory.learning.training.counter_mining import with_hard_places
from steel_inventory.learning.training.counter_network import CounterNetwork, counter_loss
from steel_inventory.learning.training.counter_sources import (
    Source,
    drawn_backgrounds,
    drawn_source,
    faces_in,
)
from steel_inventory.learning.training.export import to_onnx
from steel_inventory.learning.training.fitting import DEVICE, Fit, fit, to_device
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.model_folder import sha256
from steel_inventory.perception.runtime import Network, RuntimeSettings

_BATCH = 12
_ROUNDS = ((0.65, 1.0), (0.35, 0.35))  # shares of the steps and of the learning rate


@dataclass(frozen=True)
class CounterRecipe:
    steps: int
    drawings: int
    rate: float
    seed: int


def hold_out_bundles(photos: list[LabelledPhoto]) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """One bundle in eight is for the thresholds: with any seed the same, or fine-tuning would train on it."""
    bundles = np.random.default_rng(0).permutation(sorted({photo.bundle for photo in photos}))
    held_out = set(bundles[::8])
    return [p for p in photos if p.bundle not in held_out], [p for p in photos if p.bundle in held_out]


def fit_counter(
    photos: list[LabelledPhoto],
    without_bars: list[Path],
    recipe: CounterRecipe,
    checkpoints: Path,
    start_from: bytes | None = None,
) -> bytes:
    """The ONNX file after two rounds. Each looks most at the places that were wrong before it."""
    torch.manual_seed(recipe.seed)
    network = CounterNetwork()
    if start_from is not None:
        network.load_onnx(start_from)
    inputs = sha256(b"".join([start_from or b"", *(photo.bars.tobytes() for photo in photos)]))

    # Crops are made on first use, since a finished checkpoint needs none.
    @cache
    def any_crops() -> Crops:
        return _crops(photos, without_bars, recipe)

    def train(index: int, trained: bytes | None) -> bytes:
        @cache
        def crops() -> Crops:
            if trained is None:
                return any_crops()
            detector = Detector(Network(trained, RuntimeSettings()))
            return with_hard_places(any_crops(), detector)

        def batch_loss(rng: np.random.Generator) -> torch.Tensor:
            images, targets = crops().batch(rng, _BATCH)
            return counter_loss(network(to_device(images)), torch.from_numpy(targets).to(DEVICE))

        share_of_steps, share_of_rate = _ROUNDS[index]
        steps, name = math.ceil(recipe.steps * share_of_steps), f"round_{index + 1}.pt"
        job = Fit(checkpoints / name, f"{recipe} {inputs} {len(without_bars)}", steps, recipe.seed + index)
        optimiser = torch.optim.AdamW(network.parameters(), recipe.rate * share_of_rate, weight_decay=0.03)
        fit(network, optimiser, batch_loss, job)
        return to_onnx(network, CROP_PX, CROP_PX, any_size=True, fused=False)

    return train(1, train(0, start_from))


def _crops(photos: list[LabelledPhoto], without_bars: list[Path], recipe: CounterRecipe) -> Crops:
    rng = np.random.default_rng(recipe.seed)
    backgrounds = [read_photo(path) for path in without_bars]
    backgrounds += [photo.read() for photo in photos if not len(photo.bars)]
    drawn = drawn_backgrounds(rng, max(recipe.drawings // 6, 8))
    backgrounds = drawn + backgrounds * max(1, len(drawn) // max(1, len(backgrounds)))
    sources = [Source.of(photo.read(), photo.bars) for photo in tqdm(photos, "photos") if len(photo.bars)]
    faces = faces_in(sources)
    drawings = [drawn_source(rng, backgrounds, faces) for _ in trange(recipe.drawings, desc="drawings")]
    return Crops(sources, drawings, backgrounds)
