"""One colour and one depth sheet for each item, to check a set by eye."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from steel_inventory.domain.errors import InputError

COLUMNS, ROWS = 6, 5
TILE_WIDTH, TILE_HEIGHT = 320, 180
NEAR_MM, FAR_MM = 250, 1750


def write_contact_sheets(folder: Path, item: str) -> None:
    """Takes a view from each scene in turn, so that a sheet shows as many scenes as it can."""
    scenes = [sorted(scene.glob("*_color.jpg")) for scene in sorted((folder / item).glob("scene*"))]
    turns = sorted(
        ((view - number) % len(paths), number, path)
        for number, paths in enumerate(scenes)
        for view, path in enumerate(paths)
    )
    colors = [path for _, _, path in turns[: COLUMNS * ROWS]]
    depths = [path.with_name(path.name.replace("_color.jpg", "_depth.png")) for path in colors]
    if colors:
        # Not NAME_color and NAME_depth, which would read as a captured pair.
        write_image(folder / f"color-sheet-{item}.png", _sheet([_read(path) for path in colors]))
        write_image(folder / f"depth-sheet-{item}.png", _sheet([_painted(_read(path)) for path in depths]))


def write_image(path: Path, image: NDArray[Any]) -> None:
    """Unlike cv2.imwrite, raises when the disk is full."""
    options = [cv2.IMWRITE_JPEG_QUALITY, 93] if path.suffix == ".jpg" else []
    path.write_bytes(cv2.imencode(path.suffix, image, options)[1].tobytes())


def _read(path: Path) -> NDArray[Any]:
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED) if path.is_file() else None
    if image is None:
        raise InputError(f"{path} cannot be read: delete {path.parent} and run again to render it anew")
    return image


def _painted(depth_mm: NDArray[Any]) -> NDArray[Any]:
    nearness = np.interp(depth_mm, [NEAR_MM, FAR_MM], [255, 0]).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(nearness, cv2.COLORMAP_TURBO) * (depth_mm > 0)[:, :, None])


def _sheet(images: list[NDArray[Any]]) -> NDArray[np.uint8]:
    rows = -(-len(images) // COLUMNS)
    sheet = np.full((rows * (TILE_HEIGHT + 4), COLUMNS * (TILE_WIDTH + 4), 3), 255, np.uint8)
    for index, image in enumerate(images):
        top, left = index // COLUMNS * (TILE_HEIGHT + 4) + 2, index % COLUMNS * (TILE_WIDTH + 4) + 2
        tile = cv2.resize(image, (TILE_WIDTH, TILE_HEIGHT), interpolation=cv2.INTER_AREA)
        sheet[top : top + TILE_HEIGHT, left : left + TILE_WIDTH] = tile
    return sheet
