"""From labelled photos to the counter's trained network."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm, trange

from steel_inventory.evaluation.coco import LabelledPhoto
from steel_inventory.photos import read_photo
from steel_inventory.training.counter_crops import Crops, Source, drawn_backgrounds, drawn_source
from steel_inventory.training.counter_network import CounterNetwork, counter_loss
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
    photos: list[LabelledPhoto], without_bars: list[Path], recipe: CounterRecipe, checkpoint: Path
) -> CounterNetwork:
    crops = cache(lambda: _crops(photos, without_bars, recipe))  # a finished checkpoint needs none
    torch.manual_seed(recipe.seed)
    network = CounterNetwork()

    def batch_loss(rng: np.random.Generator) -> torch.Tensor:
        images, targets = crops().batch(rng, _BATCH)
        return counter_loss(network(to_device(images)), torch.from_numpy(targets).to(DEVICE))

    labels = hashlib.sha256(b"".join(photo.bars.tobytes() for photo in photos)).hexdigest()
    job = Fit(checkpoint, f"{recipe} {labels} {len(without_bars)}", recipe.steps, recipe.seed)
    fit(network, torch.optim.AdamW(network.parameters(), 3e-3, weight_decay=0.03), batch_loss, job)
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
