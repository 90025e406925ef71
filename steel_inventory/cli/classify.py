"""`classify`: the item in colour and depth pairs."""

from functools import cache
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
from steel_inventory.cli.options import AsJson, MarkedOut, Model, RigFile, model_folder
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.status import Status
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.imaging.photos import read_frame
from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import INDEX_NAME, read_sweep
from steel_inventory.perception.bars.drawing import captioned
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.rigs.setup.file import read_rig


def classify(
    *photos: Annotated[
        Path, Parameter(required=True, help="NAME_color.* with NAME_depth.png, folders, or a sweep.json.")
    ],
    out: MarkedOut = None,
    model: Model = None,
    rig: RigFile = None,
    as_json: AsJson = False,
) -> int:
    classifier = read_rig(rig).classifier.load(model_folder(model))
    counter = cache(PieceCounter.load)

    def classify_one(path: Path) -> Row:
        if path.name == INDEX_NAME:
            sweep = read_sweep(path)
            load = load_in(sweep)
            result, shown, name = (
                LoadReader(classifier, counter()).identify(sweep, load),
                load.surface.color,
                path.resolve().parent.name,
            )
        else:
            frame = read_frame(path)
            result, shown, name = classifier.classify(frame), frame.color, path.stem
        row: Row = to_json(result)
        if out:
            caption = f"{result.item or ''} {result.status}"
            picture = captioned(shown, caption, sure=result.status is Status.IDENTIFIED)
            row["marked"] = str(save_marked(out, name, picture))
        return row

    def describe(row: Row) -> str:
        item = f"{row['item']} {row['probabilities'][row['item']]:.2f}, " if row["item"] else ""
        return with_reasons(item + row["status"], row["reasons"])

    return for_each_photo(photos, classify_one, describe, as_json, out)
