"""Fitting the network to examples."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.progress import progress
from steel_inventory.learning.pieces.architecture import PieceNetwork
from steel_inventory.learning.pieces.examples import CROP, Example
from steel_inventory.perception.pieces.network import STRIDE

_BATCH = 16


def fit(
    network: PieceNetwork,
    examples: Sequence[Example],
    steps: int,
    learning_rate: float = 4e-3,
    after_step: Callable[[int, Array], None] = lambda step, losses: None,
) -> None:
    random = np.random.default_rng(steps)
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        learning_rate,
        total_steps=steps,
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for step in progress(range(steps), "step"):
        crops = [_crop(examples[index], random) for index in random.integers(len(examples), size=_BATCH)]
        heights, proportions, answers = (
            torch.from_numpy(np.array(each, np.float32)) for each in zip(*crops, strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16):
            output = network.answer(heights[:, None], proportions[:, :, None, None])
        losses = _losses(output, answers)
        optimiser.zero_grad()
        losses.sum().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0, foreach=True)
        optimiser.step()
        schedule.step()
        after_step(step, losses.detach().numpy())


def _crop(example: Example, random: Generator) -> tuple[Array, Array, Array]:
    side = CROP // STRIDE
    top, left = (random.integers(extent - side + 1) for extent in example.answers.shape[1:])
    heights = example.heights[STRIDE * top :, STRIDE * left :][:CROP, :CROP]
    answers = example.answers[:, top : top + side, left : left + side].astype(np.float32)
    if random.random() < 0.5:
        heights, answers = heights[:, ::-1], answers[:, :, ::-1]
        answers[1] *= -1
    if random.random() < 0.5:
        heights, answers = heights[::-1], answers[:, ::-1]
        answers[2] *= -1
    if random.random() < 0.5:
        heights, answers = heights.T, answers[[0, 2, 1, 3, 4]].transpose(0, 2, 1)
    return heights, random.choice(example.descriptions), answers


def _losses(output: Tensor, answers: Tensor) -> Tensor:
    """Of the centres, the offsets and the density. A crop's edge cuts pieces, so it is left out."""
    output, answers = output[:, :, 2:-2, 2:-2], answers[:, :, 2:-2, 2:-2]
    logits, centres = output[:, 0], answers[:, 0]
    surprise = functional.binary_cross_entropy_with_logits(logits, centres, reduction="none")
    centre_loss = (surprise * (logits.sigmoid() - centres).abs()).sum() / centres.sum().clamp(min=1)

    counts = answers[:, 4:]
    offset_loss = ((output[:, 1:3] - answers[:, 1:3]).abs() * counts).sum() / counts.sum().clamp(min=1)

    error, pieces = output[:, 3:] - answers[:, 3:4], answers[:, 3].sum((1, 2)) + 3
    by_scale = [
        functional.avg_pool2d(error, side, divisor_override=1).abs().sum((1, 2, 3)) for side in (4, 12, 36)
    ]
    density_loss = ((by_scale[0] + 2 * by_scale[1] + 3 * by_scale[2]) / pieces).mean()
    return torch.stack([2 * centre_loss, 2 * offset_loss, density_loss])
