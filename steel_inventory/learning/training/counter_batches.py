"""Batches of crops on the device that trains, with what the labels and the teacher say of them."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import torch
from torch import Tensor

from steel_inventory.learning.training.counter_crops import Crops
from steel_inventory.learning.training.counter_loss import Maps, targets_from
from steel_inventory.learning.training.counter_restyling import restyled
from steel_inventory.learning.training.fitting import DEVICE
from steel_inventory.learning.training.workers import made_by_workers

Teacher = Callable[[Tensor], Tensor]

_STEPS_BETWEEN_SHOWINGS = 20


@dataclass(frozen=True)
class Batch:
    images: Tensor  # as the network takes them
    targets: list[Maps]  # by the labels and, if there is one, by the teacher


def batches(
    crops: Crops, size: int, showings: int, rng: np.random.Generator, teacher: Teacher | None = None
) -> Iterator[Batch]:
    """A GPU trains faster than the cores cut crops, so each may be shown several times, restyled."""
    seed = int(rng.integers(2**31))

    def cut(number: int) -> Maps:
        arrays = crops.batch(np.random.default_rng([seed, number]), size)
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    recent: deque[list[Maps]] = deque(maxlen=1 + _STEPS_BETWEEN_SHOWINGS * (showings - 1) // showings)
    for made in made_by_workers(cut, count()):
        fresh = [{name: maps.to(DEVICE) for name, maps in made.items()}]
        fresh[0]["color"] = fresh[0]["color"].permute(0, 3, 1, 2).contiguous()
        if teacher:
            with torch.no_grad():
                fresh.append(targets_from(teacher(_as_input(_levels(fresh[0]["color"])))))
        recent.append(fresh)
        stocks = [_joined(parts) for parts in zip(*recent, strict=True)]
        for _ in range(showings):
            chosen = torch.randperm(len(recent) * size, device=DEVICE)[:size]
            mirrored, transposed = rng.random(2) < 0.5
            targets = [_turned(stock, chosen, mirrored, transposed) for stock in stocks]
            yield Batch(_as_input(restyled(_levels(targets[0].pop("color")))), targets)


def _levels(colors: Tensor) -> Tensor:
    return colors / 255


def _as_input(levels: Tensor) -> Tensor:
    return (2 * levels - 1).contiguous(memory_format=torch.channels_last)


def _joined(parts: tuple[Maps, ...]) -> Maps:
    return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}


def _turned(stock: Maps, chosen: Tensor, mirrored: bool, transposed: bool) -> Maps:
    turned = {name: maps[chosen] for name, maps in stock.items()}
    if mirrored:
        turned = {name: maps.flip(-1) for name, maps in turned.items()}
        turned["offset"][:, 0] *= -1
    if transposed:
        turned = {name: maps.transpose(-1, -2).contiguous() for name, maps in turned.items()}
        turned["offset"] = turned["offset"].flip(1)
    return turned
