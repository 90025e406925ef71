"""Bar labels in COCO form."""

import json
import sys
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import read_photo

_ANGLES_NEST_WITHIN = 0.17  # of a leg
_MAX_PX = 1_000_000
_STRAY_CLICK_BELOW_PX = 1.0
_MAX_PHOTOS_OF_A_BUNDLE, _RUN = 24, 6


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


class _Part(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)


_Id = Annotated[int | str, Field(union_mode="left_to_right")]  # 1, 1.0 and "1" are one id
_Corner = Annotated[FiniteFloat, Field(ge=-_MAX_PX, le=_MAX_PX)]
_Side = Annotated[_Corner, Field(ge=0)]


class _Image(_Part):
    id: _Id
    file_name: str
    width: int
    height: int
    bundle: _Id | None = None


class _Category(_Part):
    id: _Id
    name: str


class _Label(_Part):
    image_id: _Id
    category_id: _Id
    bbox: tuple[_Corner, _Corner, _Side, _Side]


class _Coco(_Part):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Label]


def read_coco(path: Path) -> list[LabelledPhoto]:
    """`path` is a COCO file, or a folder with `annotations.json`; photos are named relative to it."""
    file = path / "annotations.json" if path.is_dir() else path
    try:
        coco = _Coco.model_validate(json.loads(file.read_bytes()))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{file}: not COCO labels: {where}: {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not COCO labels, as it is not JSON in UTF-8: {error}") from error
    if not coco.images:
        raise InputError(f"{file}: lists no images")
    bars = _bars_by_image(coco, file)
    return [
        LabelledPhoto(
            path=_photo_path(file.parent, image.file_name),
            width_height=(image.width, image.height),
            bundle=unicodedata.normalize(
                "NFC", image.file_name if image.bundle is None else str(image.bundle)
            ),
            bars=np.array(bars[image.id], np.float32).reshape(-1, 6),
        )
        for image in coco.images
    ]


def hold_out_bundles(photos: list[LabelledPhoto]) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    """One site's photos to train on, and those of one bundle in eight.

    The split needs no seed, or fine-tuning would train on what the model before it held out.
    """
    parts: dict[str, list[LabelledPhoto]] = defaultdict(list)
    for photo in sorted(photos, key=lambda photo: photo.path):
        parts[photo.bundle].append(photo)
    # More photos than anybody takes of one bundle are a day's work, which is held out in runs.
    for name in [name for name, part in parts.items() if len(part) > _MAX_PHOTOS_OF_A_BUNDLE]:
        day = parts.pop(name)
        parts |= {f"{name}/{at:05}": day[at : at + _RUN] for at in range(0, len(day), _RUN)}
    names = np.random.default_rng(0).permutation(sorted(parts))[::8][: max(1, round(len(parts) / 8))]
    held_out = {photo.path for name in names for photo in parts[name]}
    return [p for p in photos if p.path not in held_out], [p for p in photos if p.path in held_out]


def _photo_path(folder: Path, name: str) -> Path:
    """Windows writes backslashes, and macOS writes accents as separate characters."""
    written = name.replace("\\", "/")
    paths = [folder / unicodedata.normalize(form, written) for form in ("NFC", "NFD")]
    return next((path for path in paths if path.exists()), paths[0])


def _bars_by_image(coco: _Coco, file: Path) -> dict[int | str, list[tuple[float, ...]]]:
    names = {category.id: category.name for category in coco.categories}
    bars: dict[int | str, list[tuple[float, ...]]] = {image.id: [] for image in coco.images}
    if len(bars) < len(coco.images):
        raise InputError(f"{file}: two images have the same id")
    labels = [label for label in coco.annotations if min(label.bbox[2:]) >= _STRAY_CLICK_BELOW_PX]
    if stray_clicks := len(coco.annotations) - len(labels):
        print(f"{file}: boxes left out for being under a pixel wide: {stray_clicks}", file=sys.stderr)
    for label in labels:
        if label.image_id not in bars:
            raise InputError(f"{file}: a box is for image {label.image_id}, which is not listed")
        if label.category_id not in names:
            raise InputError(f"{file}: a box is of category {label.category_id}, which is not listed")
        shape = "_".join(names[label.category_id].lower().replace("-", " ").split())
        if shape not in SHAPES:
            raise InputError(f"{file}: category '{shape}' must be one of {', '.join(SHAPES)}")
        left, top, width, height = label.bbox
        centre = (left + width / 2, top + height / 2)
        size = (width + height) / 2
        narrow = min(width, height) if shape.startswith("rectangular") else size
        if shape == "angle":
            narrow = size * _ANGLES_NEST_WITHIN
        bars[label.image_id].append(
            (*centre, size, SHAPES.index(shape), narrow, np.pi / 2 * (height > width))
        )
    return bars
