"""Progress bars. They go to standard error, and only to a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Step = TypeVar("Step")


def progress(steps: Iterable[Step], unit: str, total: int | None = None, title: str = "") -> Iterable[Step]:
    return tqdm(steps, title, total=total, unit=unit, delay=1, leave=False, disable=None)
