"""Making pictures on every core, so that a GPU need not wait for them."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import cv2
from torch.utils.data import DataLoader, Dataset

from steel_inventory.learning.training.fitting import DEVICE

# Without a GPU, the cores are better spent on the network.
WORKERS = min(16, len(os.sched_getaffinity(0))) if DEVICE.type == "cuda" else 0

Made = TypeVar("Made")


class _Jobs(Dataset[Any]):
    def __init__(self, make: Callable[[int], Any]) -> None:
        self._make = make

    def __getitem__(self, number: int) -> Any:
        return self._make(number)


def made_by_workers(make: Callable[[int], Made], numbers: Iterable[int]) -> Iterator[Made]:
    """Like `map`. Tensors come back through shared memory."""
    if not WORKERS:
        return map(make, numbers)
    cv2.setNumThreads(0)  # OpenCV's own threads do not survive a fork
    loader = DataLoader(
        _Jobs(make),
        batch_size=None,
        sampler=numbers,
        num_workers=WORKERS,
        collate_fn=lambda made: made,
        worker_init_fn=lambda _: _give_way(),
        multiprocessing_context="fork",
        prefetch_factor=1,
    )
    return iter(loader)


def _give_way() -> None:
    """The process that feeds the GPU goes first."""
    os.nice(10)
