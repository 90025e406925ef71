"""From labelled photos to the counter's trained network."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch

from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_photo
from steel_inventory.learning.evaluation.coco import LabelledPhoto
from steel_inventory.learning.training.counter_crops import CROP_PX, Crops
from steel_inventory.learning.training.counter_mining import mined
from steel_inventory.learning.training.counter_network import counter_loss, network_from, new_network
from steel_inventory.learning.training.counter_sources import (
    Source,
    drawn_backgrounds,
    drawn_source,
    faces_in,
)
from steel_inventory.learning.training.export import to_onnx, with_half_size_weights
from steel_inventory.learning.training.fitting import DEVICE, Fit, fit, to_device
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.model_folder import sha256
from steel_inventory.perception.runtime import Network, RuntimeSettings

_BATCH = 10
_ROUNDS = ((0.0, 0.2), (0.2, 0.6), (0.6, 1.0))  # parts of the steps


@dataclass(frozen=True)
class CounterRecipe:
    steps: int
    drawings: int
    rate: float
    seed: int
    bfloat16: bool = False  # twice as fast on a processor that has it, and far slower on others


def fit_counter(
    photos: list[LabelledPhoto],
    without_bars: list[Path],
    recipe: CounterRecipe,
    checkpoints: Path,
    start_from: bytes | None = None,
) -> bytes:
    """The ONNX file after three rounds. Before the later ones, the network so far mends the labels."""
    torch.manual_seed(recipe.seed)
    network = new_network() if start_from is None else network_from(start_from)
    inputs = sha256(b"".join([start_from or b"", *(photo.bars.tobytes() for photo in photos)]))

    # Crops are made on first use, since a finished checkpoint needs none.
    @cache
    def first_crops() -> Crops:
        return _crops(photos, without_bars, recipe, layout.working_width_px(network.head.out_channels))

    def train(index: int, teacher: bytes | None) -> bytes:
        @cache
        def crops() -> Crops:
            if teacher is None:
                return first_crops()
            return mined(first_crops(), Detector(Network(teacher, RuntimeSettings())))

        def batch_loss(rng: np.random.Generator) -> torch.Tensor:
            images, targets = crops().batch(rng, _BATCH)
            with torch.autocast(DEVICE.type, torch.bfloat16, enabled=recipe.bfloat16):
                maps = network(to_device(images))
            on_device = {name: torch.from_numpy(target).to(DEVICE) for name, target in targets.items()}
            return counter_loss(maps.float().contiguous(), on_device)

        start, end = _ROUNDS[index]
        job = Fit(
            checkpoint=checkpoints / f"round_{index + 1}.pt",
            recipe=f"{recipe} {inputs} {len(without_bars)}",
            steps=math.ceil(recipe.steps * (end - start)),
            seed=recipe.seed + index,
            part_of_decay=(start, end),
        )
        network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimiser = torch.optim.AdamW(network.parameters(), recipe.rate, weight_decay=0.03, fused=True)
        fit(network, optimiser, batch_loss, job)
        return to_onnx(network, CROP_PX, CROP_PX, any_size=True, fused=False)

    return with_half_size_weights(train(2, train(1, train(0, None))))


def _crops(
    photos: list[LabelledPhoto], without_bars: list[Path], recipe: CounterRecipe, bar_width_px: float
) -> Crops:
    rng = np.random.default_rng(recipe.seed)
    backgrounds = [read_photo(path) for path in without_bars]
    backgrounds += [photo.read() for photo in photos if not len(photo.bars)]
    drawn = drawn_backgrounds(rng, max(recipe.drawings // 6, 8))
    backgrounds = drawn + backgrounds * max(1, len(drawn) // max(1, len(backgrounds)))
    sources = [
        Source.of(photo.read(), photo.bars).judged_only_at_its_labels()
        for photo in progress(photos, "picture", title="photos")
        if len(photo.bars)
    ]
    faces = faces_in(sources)
    drawings = [
        drawn_source(rng, backgrounds, faces)
        for _ in progress(range(recipe.drawings), "picture", title="drawings")
    ]
    return Crops(sources, drawings, backgrounds, bar_width_px)
