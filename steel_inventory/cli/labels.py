"""`labels`: the barcodes in photos."""

import json
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.batch import Row, for_each_photo
from steel_inventory.cli.options import AsJson
from steel_inventory.domain.record_json import to_json
from steel_inventory.imaging.photos import read_photo
from steel_inventory.perception.labels.reader import load_finder, read_labels


def labels(
    *photos: Annotated[Path, Parameter(required=True, help="Photos, or folders of them.")],
    as_json: AsJson = False,
) -> int:
    def read_one(path: Path) -> Row:
        return {"labels": [to_json(label) for label in read_labels(read_photo(path))]}

    load_finder()  # so that the first photo's time is only its own
    return for_each_photo(photos, read_one, _describe, as_json)


def _describe(row: Row) -> str:
    # In quotes and escaped, since a stranger wrote the text and a terminal obeys control characters.
    lines = [f"{each['format']} {json.dumps(each['text'], ensure_ascii=False)}" for each in row["labels"]]
    return "\n  ".join([f"{len(lines)} labels", *lines]) if len(lines) > 1 else "".join(lines) or "no labels"
