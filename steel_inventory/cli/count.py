"""`count`: bar ends in photos."""

import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from steel_inventory.cli.batch import Row, for_each_photo, photos_at, print_line, timed, with_reasons
from steel_inventory.cli.options import POSITIVE, AsJson, MarkedOut, Model, model_folder, tell
from steel_inventory.domain.area_settings import AreaSettings
from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.validation import validated
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.imaging.photos import read_frame, read_photo
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.bars.drawing import draw_marks
from steel_inventory.perception.labels.bundle_tags import with_tags
from steel_inventory.perception.labels.reader import read_labels
from steel_inventory.perception.runtime import RuntimeSettings

_THREADS = min(4, os.cpu_count() or 1)  # a person is waiting, and no camera needs the other cores


def count(
    *photos: Annotated[Path, Parameter(required=True)],
    roi: str | None = None,
    bar_size: float | None = None,
    shape: str | None = None,
    focal: Annotated[float | None, POSITIVE] = None,
    length: float | None = None,
    size_mm: float | None = None,
    together: bool = False,
    out: MarkedOut = None,
    model: Model = None,
    as_json: AsJson = False,
) -> int:
    """Count the bar ends in photos.

    Args:
        photos: Photos, or folders of them.
        roi: X,Y,W,H. Count only the bars centred in this box.
        bar_size: A bar's width in pixels, instead of finding it.
        shape: The bars' shape, instead of finding it.
        focal: The focal length in pixels. With depth, it gives the size in mm.
        length: The bars' length in metres, to give their weight.
        size_mm: Weigh by this size, not the measured one.
        together: The photos show one bundle. Count each of its bars once.
    """
    given = {"region": roi and roi.split(","), "bar_size_px": bar_size, "shape": shape}
    area = validated(AreaSettings, given | {"length_m": length, "size_mm": size_mm}, "count").area
    if size_mm and not length:
        raise InputError("--size-mm is for the weight, which needs --length too")
    if length and not (focal or size_mm):
        raise InputError("a weight needs the bars' size too: give --size-mm, or --focal and a depth picture")
    counter = BarCounter.load(model_folder(model), RuntimeSettings(threads=_THREADS))

    def count_bundle(paths: Sequence[Path]) -> Row:
        frames = [
            _with_depth(path, focal) if focal else Frame(read_photo(path), name=str(path)) for path in paths
        ]
        # Labels first: on a large photo they need the most memory, and the counter keeps what it has used.
        start = time.perf_counter()
        labels = read_labels(frames[0].color)
        label_seconds = round(time.perf_counter() - start, 3)
        counts = [counter.count(frame, area) for frame in frames]
        result = _joined(frames, counts) if together else counts[0]
        result = with_tags(result, labels)
        row: Row = to_json(result) | {"label_seconds": label_seconds}
        if out:
            marked = draw_marks(frames[0].color, result, area.region)
            row["marked"] = str(save_marked(out, paths[0].stem, marked))
        return row

    def describe(row: Row) -> str:
        amount = "no bars" if row["count"] is None else f"{row['count']} {row['shape']}, {row['status']}"
        lines = [_describe_bundle(bundle) for bundle in row["bundles"]]
        wanted = len(lines) > 1 or focal or length or any(bundle["labels"] for bundle in row["bundles"])
        return "\n  ".join([with_reasons(amount, row["reasons"]), *(lines if wanted else ())])

    if together:
        return _for_all_photos(photos, count_bundle, describe, as_json, out)
    return for_each_photo(photos, lambda path: count_bundle([path]), describe, as_json, out)


def _joined(frames: Sequence[Frame], counts: Sequence[BarCount]) -> BarCount:
    from steel_inventory.perception.bars.together import count_together  # it loads SciPy

    return count_together(frames, counts)


def _for_all_photos(
    photos: Sequence[Path],
    job: Callable[[Sequence[Path]], Row],
    describe: Callable[[Row], str],
    as_json: bool,
    out: Path | None,
) -> int:
    from steel_inventory.perception.bars.together import check_number_of_photos

    start, paths = time.perf_counter(), list(photos)
    try:
        paths = [photo for path in photos for photo in photos_at(path, out)]
        check_number_of_photos(len(paths))
        row = timed(job(paths), start)
    except InputError as error:
        tell(f"error: {error}")
        row = {"status": "error", "message": str(error), "count": None, **as_lists([])}
    files, failed = [str(path) for path in paths], row["status"] == "error"
    if as_json:
        print_line(json.dumps({"files": files, **row}))
    elif not failed:
        print_line(f"{', '.join(files)}: {describe(row)}")
    return int(failed)


def _with_depth(path: Path, focal_px: float) -> Frame:
    frame = read_frame(path)
    if frame.depth is None:
        raise InputError("--focal needs NAME_color.* with NAME_depth.png beside it")
    width, height = frame.size
    return replace(frame, intrinsics=Intrinsics(focal_px, focal_px, width / 2, height / 2))


def _describe_bundle(bundle: dict[str, Any]) -> str:
    parts = [f"bundle at {','.join(map(str, bundle['box']))}: {bundle['count']} {bundle['shape']}"]
    for name, unit in (("size", "mm"), ("weight", "kg")):
        if (value := bundle[f"{name}_{unit}"]) is not None:
            uncertainty = bundle[f"{name}_uncertainty_{unit}"]
            parts.append(f"{value:g} ± {uncertainty:g} {unit}" if uncertainty else f"{value:g} {unit}")
    parts += [f"tag {json.dumps(text, ensure_ascii=False)}" for text in bundle["labels"]]
    return ", ".join(parts if bundle["in_count"] else [*parts, "not in the count"])
