"""Progress bars. They go to standard error, and only to a terminal, so other runs need not load them."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TextIO, TypeVar

Step = TypeVar("Step")


def progress(steps: Iterable[Step], unit: str, total: int | None = None, title: str = "") -> Iterable[Step]:
    if not sys.stderr.isatty():
        return steps
    from tqdm import tqdm

    return tqdm(steps, title, total=total, unit=unit, delay=1, leave=False, disable=None)


def bars_aside(stream: TextIO) -> AbstractContextManager[None]:
    """While a line is printed to the terminal that they are on."""
    if not stream.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode(stream)
