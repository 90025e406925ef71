"""Running one job over many files: results on standard output, and a bad file stops nothing."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TextIO, TypeVar

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.progress import bars_aside, progress
from steel_inventory.imaging.encoding import MARKED_NAME
from steel_inventory.imaging.photos import find_photos

Row = dict[str, Any]
Name = TypeVar("Name", str, Path)


def for_each_photo(
    paths: Sequence[Path],
    job: Callable[[Path], Row],
    describe: Callable[[Row], str],
    as_json: bool,
    out: Path | None = None,
) -> int:
    photos, failed = [], False
    for path in paths:
        try:
            photos += photos_at(path, out)
        except InputError as error:
            failed = True
            _refuse(str(path), error, as_json)
    return max(for_each(photos, job, describe, as_json, "photo"), int(failed))


def photos_at(path: Path, out: Path | None) -> list[Path]:
    """In a folder, the marked pictures of an earlier run are no photos."""
    return [photo for photo in find_photos([path]) if photo == path or not _is_output(photo, out)]


def for_each(
    inputs: Sequence[Name],
    job: Callable[[Name], Row],
    describe: Callable[[Row], str],
    as_json: bool,
    unit: str,
) -> int:
    """Gives the exit status."""
    failed = False
    for name in progress(inputs, unit):
        start = time.perf_counter()
        try:
            row = timed({"file": str(name), **job(name)}, start)
        except InputError as error:
            failed = True
            _refuse(str(name), error, as_json)
        else:
            print_line(json.dumps(row) if as_json else f"{name}: {describe(row)}")
    return int(failed)


def timed(row: Row, start: float) -> Row:
    """Reading a count's tags is reported apart, as `label_seconds`."""
    return row | {"seconds": round(time.perf_counter() - start - row.get("label_seconds", 0), 3)}


def _refuse(name: str, error: InputError, as_json: bool) -> None:
    message = f"{name}: " + str(error).removeprefix(f"{name}: ")
    print_line(f"error: {message}", sys.stderr)
    if as_json:
        print_line(json.dumps({"file": name, "status": "error", "message": message}))


def print_line(line: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    with bars_aside(stream):
        print(line, file=stream, flush=True)


def with_reasons(text: str, reasons: Sequence[str]) -> str:
    return f"{text} ({'; '.join(reasons)})" if reasons else text


def _is_output(photo: Path, out: Path | None) -> bool:
    return (
        out is not None
        and photo.parent.resolve() == out.resolve()
        and bool(MARKED_NAME.fullmatch(photo.name))
    )
