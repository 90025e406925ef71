"""From labelled photos to the counter's trained network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm, trange

from steel_inventory.counting.detector import Detector
from steel_inventory.evaluation.coco import LabelledPhoto
from steel_inventory.model_folder import sha256
from steel_inventory.photos import read_photo
from steel_inventory.runtime import Network, RuntimeSettings
from steel_inventory.training.counter_crops import CROP_PX, Crops, Source, drawn_backgrounds, drawn_source
from steel_inventory.training.counter_mining import with_hard_places
from steel_inventory.training.counter_network import CounterNetwork, counter_loss
from steel_inventory.training.export import to_onnx
from steel_inventory.training.fitting import DEVICE, Fit, fit, to_device

_BATCH = 12


@dataclass(frozen=True)
class CounterRecipe:
    steps: int
    drawings: int
    seed: int


def hold_out_bundles(
    photos: list[LabelledPhoto], seed: int
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """Photos to train on, and those of one bundle in eight to choose thresholds on."""
    bundles = np.random.default_rng(seed).permutation(sorted({photo.bundle for photo in photos}))
    held_out = set(bundles[::8])
    return [p for p in photos if p.bundle not in held_out], [p for p in photos if p.bundle in held_out]


def fit_counter(
    photos: list[LabelledPhoto], without_bars: list[Path], recipe: CounterRecipe, checkpoints: Path
) -> CounterNetwork:
    """A first round on crops at random, and a third as many steps again on what that got wrong."""
    torch.manual_seed(recipe.seed)
    network = CounterNetwork()
    labels = sha256(b"".join(photo.bars.tobytes() for photo in photos))

    # Crops are made on first use, since a finished checkpoint needs none.
    @cache
    def any_crops() -> Crops:
        return _crops(photos, without_bars, recipe)

    def train(name: str, crops: Callable[[], Crops], steps: int, rate: float, seed: int) -> None:
        def batch_loss(rng: np.random.Generator) -> torch.Tensor:
            images, targets = crops().batch(rng, _BATCH)
            return counter_loss(network(to_device(images)), torch.from_numpy(targets).to(DEVICE))

        job = Fit(checkpoints / f"{name}.pt", f"{recipe} {labels} {len(without_bars)}", steps, seed)
        fit(network, torch.optim.AdamW(network.parameters(), rate, weight_decay=0.03), batch_loss, job)

    train("counter", any_crops, recipe.steps, 3e-3, recipe.seed)
    first = Detector(Network(to_onnx(network, CROP_PX, CROP_PX, any_size=True), RuntimeSettings()))

    @cache
    def hard_crops() -> Crops:
        return replace(any_crops(), photos=with_hard_places(any_crops().photos, first))

    train("hard_places", hard_crops, recipe.steps // 3, 1e-3, recipe.seed + 1)
    return network


def _crops(photos: list[LabelledPhoto], without_bars: list[Path], recipe: CounterRecipe) -> Crops:
    rng = np.random.default_rng(recipe.seed)
    backgrounds = [read_photo(path) for path in without_bars]
    backgrounds += [photo.read() for photo in photos if not len(photo.bars)]
    backgrounds += drawn_backgrounds(rng, max(len(backgrounds), 8))
    return Crops(
        photos=[Source.of(photo.read(), photo.bars) for photo in tqdm(photos, "photos") if len(photo.bars)],
        drawings=[drawn_source(rng, backgrounds) for _ in trange(recipe.drawings, desc="drawings")],
        backgrounds=backgrounds,
    )
