"""Bar labels in COCO form."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import read_photo

_ANGLES_NEST_WITHIN = 0.17  # of a leg


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    width_height: tuple[int, int]
    bundle: str  # photos of one bundle stay on one side of any split
    bars: Array  # rows of x, y, size, index into SHAPES, narrow side, direction of the long side

    def read(self) -> Color:
        color = read_photo(self.path)
        if (color.shape[1], color.shape[0]) != self.width_height:
            raise InputError(
                f"{self.path}: the upright photo is {color.shape[1]}x{color.shape[0]}, "
                f"but its labels are for {self.width_height[0]}x{self.width_height[1]}"
            )
        return color


def read_coco(path: Path) -> list[LabelledPhoto]:
    """`path` is a COCO file, or a folder with `annotations.json`; photos are named relative to it."""
    file = path / "annotations.json" if path.is_dir() else path
    try:
        photos = _photos(file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except KeyError as error:
        raise InputError(f"{file}: not COCO labels: {error} is missing") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{file}: not COCO labels: {error}") from error
    if not photos:
        raise InputError(f"{file}: lists no images")
    return photos


def _photos(file: Path) -> list[LabelledPhoto]:
    coco = json.loads(file.read_bytes())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    rows = defaultdict(list)
    for label in coco["annotations"]:
        shape = names[label["category_id"]]
        if shape not in SHAPES:
            raise InputError(f"{file}: category '{shape}' must be one of {', '.join(SHAPES)}")
        left, top, width, height = (float(value) for value in label["bbox"])
        if not (width > 0 and height > 0):
            raise InputError(f"{file}: image {label['image_id']} has an empty box, {label['bbox']}")
        centre = (left + width / 2, top + height / 2)
        size = (width + height) / 2
        narrow = min(width, height) if shape.startswith("rectangular") else size
        if shape == "angle":
            narrow = size * _ANGLES_NEST_WITHIN
        rows[label["image_id"]].append(
            (*centre, size, SHAPES.index(shape), narrow, np.pi / 2 * (height > width))
        )
    return [
        LabelledPhoto(
            path=file.parent / image["file_name"],
            width_height=(image["width"], image["height"]),
            bundle=str(image.get("bundle", image["file_name"])),
            bars=np.array(rows[image["id"]], np.float32).reshape(-1, 6),
        )
        for image in coco["images"]
    ]
