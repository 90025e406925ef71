"""A folder of labelled pairs: ITEM/SCENE/NAME_color.* with NAME_depth.png."""

from dataclasses import dataclass
from pathlib import Path

from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import find_photos


@dataclass(frozen=True)
class Capture:
    path: Path
    item: str
    scene: str  # pictures of one scene or specimen are near copies, and stay on one side of any split


def list_captures(folder: Path) -> list[Capture]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    captures = []
    for item in sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith(".")):
        for path in find_photos([item]):
            below = path.relative_to(item).parts
            captures.append(Capture(path, item.name, f"{item.name}/{below[0] if len(below) > 1 else ''}"))
    if not captures:
        raise InputError(f"{folder}: expected ITEM/SCENE/NAME_color.png, with NAME_depth.png beside it")
    return captures
