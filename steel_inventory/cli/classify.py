"""`classify`: the item in colour and depth pairs."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
from steel_inventory.cli.options import AsJson, MarkedOut, Model, RigFile, model_folder
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.status import Status
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.imaging.photos import read_frame
from steel_inventory.perception.bars.drawing import captioned
from steel_inventory.rigs.setup.file import read_rig


def classify(
    *photos: Annotated[Path, Parameter(required=True, help="NAME_color.* with NAME_depth.png, or folders.")],
    out: MarkedOut = None,
    model: Model = None,
    rig: RigFile = None,
    as_json: AsJson = False,
) -> int:
    classifier = read_rig(rig).classifier.load(model_folder(model))

    def classify_one(path: Path) -> Row:
        frame = read_frame(path)
        result = classifier.classify(frame)
        row: Row = to_json(result)
        if out:
            caption = f"{result.item or ''} {result.status}"
            picture = captioned(frame.color, caption, sure=result.status is Status.IDENTIFIED)
            row["marked"] = str(save_marked(out, path.stem, picture))
        return row

    def describe(row: Row) -> str:
        item = f"{row['item']} {row['probabilities'][row['item']]:.2f}, " if row["item"] else ""
        return with_reasons(item + row["status"], row["reasons"])

    return for_each_photo(photos, classify_one, describe, as_json, out)
