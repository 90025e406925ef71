"""From labelled photos to the counter's trained network."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_photo
from steel_inventory.learning.evaluation.coco import LabelledPhoto
from steel_inventory.learning.training.counter_batches import Batch, Teacher, batches
from steel_inventory.learning.training.counter_crops import CROP_PX, Crops
from steel_inventory.learning.training.counter_loss import counter_loss
from steel_inventory.learning.training.counter_mining import mined
from steel_inventory.learning.training.counter_network import Running, network_from, new_network
from steel_inventory.learning.training.counter_sources import (
    Source,
    close_ups_in,
    drawn_backgrounds,
    drawn_source,
    faces_in,
)
from steel_inventory.learning.training.counter_teacher import TeacherNetwork
from steel_inventory.learning.training.export import to_onnx, with_half_size_weights
from steel_inventory.learning.training.fitting import DEVICE, Fit, fit
from steel_inventory.learning.training.workers import made_by_workers
from steel_inventory.perception.model_folder import sha256

_ROUNDS = ((0.0, 0.08), (0.08, 0.22), (0.22, 1.0))  # parts of the steps
_SHOWINGS, _SHOWN_AGAIN_FROM_BATCH = 5, 32
_MAX_DRAWN_BACKGROUNDS = 400


@dataclass(frozen=True)
class CounterRecipe:
    steps: int
    drawings: int
    rate: float
    seed: int
    batch: int
    teacher_steps: int = 0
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
    network = (new_network() if start_from is None else network_from(start_from)).to(DEVICE)
    inputs = sha256(b"".join([start_from or b"", *(photo.bars.tobytes() for photo in photos)]))
    identity = f"{recipe} {inputs} {len(without_bars)}"

    # Crops are made on first use, since a finished checkpoint needs none.
    first_crops = cache(lambda: _first_crops(photos, without_bars, recipe))
    drawings: list[Source] = []
    for index, (start, end) in enumerate(_ROUNDS):
        so_far = Running.copy_of(network, recipe.bfloat16) if index else None

        @cache
        def crops(so_far: Running | None = so_far, end: float = end) -> Crops:
            lacking = range(len(drawings), math.ceil(recipe.drawings * end))
            drawings.extend(_drawn(first_crops(), lacking, recipe))
            unmined = replace(first_crops(), drawings=drawings)
            return mined(unmined, so_far) if so_far else unmined

        teacher = None
        if recipe.teacher_steps and end == 1:
            job = Fit(checkpoints / "teacher.pt", identity, recipe.teacher_steps, recipe.seed + len(_ROUNDS))
            teacher = _fitted_teacher(crops, recipe, job)
        steps = math.ceil(recipe.steps * (end - start))
        job = Fit(checkpoints / f"round_{index + 1}.pt", identity, steps, recipe.seed + index, (start, end))
        optimiser = torch.optim.AdamW(network.parameters(), recipe.rate, weight_decay=0.03, fused=True)
        fit(network, optimiser, _batch_loss(network, crops, recipe, teacher), job)
    return with_half_size_weights(to_onnx(network, CROP_PX, CROP_PX, any_size=True, fused=False))


def _fitted_teacher(crops: Callable[[], Crops], recipe: CounterRecipe, job: Fit) -> Teacher:
    teacher = TeacherNetwork().to(DEVICE)
    in_halves = replace(recipe, batch=math.ceil(recipe.batch / 2))
    fit(teacher, teacher.optimiser(), _batch_loss(teacher, crops, in_halves), job)
    return Running(teacher, recipe.bfloat16).maps


def _batch_loss(
    network: nn.Module, crops: Callable[[], Crops], recipe: CounterRecipe, teacher: Teacher | None = None
) -> Callable[[np.random.Generator], Tensor]:
    """The labels and the teacher have an equal say."""
    showings = _SHOWINGS if recipe.batch >= _SHOWN_AGAIN_FROM_BATCH else 1
    running = Running(network, recipe.bfloat16)
    stream: Iterator[Batch] | None = None

    def batch_loss(rng: np.random.Generator) -> Tensor:
        nonlocal stream
        stream = stream or batches(crops(), recipe.batch, showings, rng, teacher)
        batch = next(stream)
        maps = running.maps(batch.images)
        return torch.stack([counter_loss(maps, targets) for targets in batch.targets]).mean()

    return batch_loss


def _first_crops(photos: list[LabelledPhoto], without_bars: list[Path], recipe: CounterRecipe) -> Crops:
    real: list[Color] = [read_photo(path) for path in without_bars]
    real += [photo.read() for photo in photos if not len(photo.bars)]
    how_many = int(np.clip(recipe.drawings // 6, 8, _MAX_DRAWN_BACKGROUNDS))
    drawn = drawn_backgrounds(np.random.default_rng(recipe.seed), how_many)
    labelled = [photo for photo in photos if len(photo.bars)]

    def prepared(number: int) -> tuple[Source, list[Color]]:
        color, bars = labelled[number].read(), labelled[number].bars
        return Source.of(color, bars).judged_only_at_its_labels(), close_ups_in(color, bars)

    made = list(progress(made_by_workers(prepared, range(len(labelled))), "picture", len(labelled), "photos"))
    return Crops(
        photos=[source for source, _ in made],
        drawings=[],
        backgrounds=drawn + real * max(1, len(drawn) // max(1, len(real))),
        close_ups=tuple(close_up for _, close_ups in made for close_up in close_ups),
    )


def _drawn(crops: Crops, numbers: range, recipe: CounterRecipe) -> list[Source]:
    faces = faces_in(crops.photos)

    def draw(number: int) -> Source:
        return drawn_source(np.random.default_rng([recipe.seed, 1, number]), crops.backgrounds, faces)

    return list(progress(made_by_workers(draw, numbers), "picture", len(numbers), "drawings"))
