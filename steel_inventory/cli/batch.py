"""Running one job over many files: results on standard output, and a bad file stops nothing."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.encoding import MARKED_NAME
from steel_inventory.imaging.photos import find_photos

Row = dict[str, Any]


def for_each_photo(
    paths: Sequence[Path],
    job: Callable[[Path], Row],
    describe: Callable[[Row], str],
    as_json: bool,
    out: Path | None = None,
) -> int:
    failed = False

    def refuse(path: Path, error: InputError) -> None:
        nonlocal failed
        failed = True
        message = f"{path}: " + str(error).removeprefix(f"{path}: ")
        print_line(f"error: {message}", sys.stderr)
        if as_json:
            print_line(json.dumps({"file": str(path), "status": "error", "message": message}))

    photos = []
    for path in paths:
        try:
            photos += [photo for photo in find_photos([path]) if photo == path or not _is_output(photo, out)]
        except InputError as error:
            refuse(path, error)
    for photo in progress(photos, "photo"):
        start = time.perf_counter()
        try:
            row = {"file": str(photo), **job(photo), "seconds": round(time.perf_counter() - start, 3)}
        except InputError as error:
            refuse(photo, error)
        else:
            print_line(json.dumps(row) if as_json else f"{photo}: {describe(row)}")
    return int(failed)


def print_line(line: str, stream: TextIO | None = None) -> None:
    """On a terminal the progress bar steps aside for it."""
    stream = stream or sys.stdout
    with tqdm.external_write_mode(stream) if stream.isatty() else nullcontext():
        print(line, file=stream, flush=True)


def with_reasons(text: str, reasons: Sequence[str]) -> str:
    return f"{text} ({'; '.join(reasons)})" if reasons else text


def _is_output(photo: Path, out: Path | None) -> bool:
    return (
        out is not None
        and photo.parent.resolve() == out.resolve()
        and bool(MARKED_NAME.fullmatch(photo.name))
    )
