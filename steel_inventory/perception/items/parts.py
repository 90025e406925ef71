"""The small pictures by which a taught item is recognised."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.encoding import depth_from_png, from_jpeg, jpeg, png
from steel_inventory.imaging.masks import bounds, regions
from steel_inventory.imaging.resizing import rescale
from steel_inventory.imaging.separation import Load
from steel_inventory.perception.items.foreground import Thing, is_cut_off, lens_of
from steel_inventory.perception.items.form import WINDOW_CELL_M, WINDOW_PX, window
from steel_inventory.perception.items.preprocessing import shrunk_pair

NO_DEPTH = 1  # in a cutout, a pixel of the thing that has no depth
HEIGHT_UNIT_M = 0.0005
_CUTOUT_PX, _SCENE_SIZE = 160, (224, 128)
_CORE_M2 = 0.12**2  # of load, for each window
_TURN_DEG = 137.5  # from one window to the next, so that no direction is favoured


class Kind(Enum):
    CUTOUT = "cutout"  # a thing cut out of one view
    WINDOW = "window"  # a square of a sweep's load, seen from above
    BESIDE = "beside"  # a cutout of something that stood beside the item while it was taught
    SCENE = "scene"  # a whole view, for when there is no foreground. It never makes an item sure.


@dataclass(frozen=True, eq=False)
class Part:
    color: Color
    shape: Depth  # 0 off the load. Distances in millimetres, or a window's heights.
    weight: float  # how much of the load it stands for
    size_m: float = np.nan  # a cutout's, unless the picture's edge cuts it

    @property
    def mask(self) -> Array:
        return self.shape > 0


def cutout(frame: Frame, thing: Thing) -> Part:
    assert frame.depth is not None
    box = bounds(thing.mask)
    mask, depth = thing.mask[box], frame.depth[box]
    distances_mm = depth[mask & (depth > 0)]
    size_m = np.nan
    if distances_mm.size and not is_cut_off(thing.mask):
        size_m = float(np.sqrt(mask.sum()) * np.median(distances_mm) / 1000 / lens_of(frame).fx)
    color = rescale(frame.color[box], min(1, _CUTOUT_PX / max(mask.shape)))
    shape: Depth = np.where(mask, np.maximum(depth, NO_DEPTH), 0).astype(np.uint16)
    shape = cv2.resize(shape, color.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return Part(color, shape, thing.prominence, size_m)


def scene(frame: Frame, min_valid_depth: float) -> Part:
    color, depth = shrunk_pair(frame, _SCENE_SIZE, min_valid_depth)
    return Part(color, np.zeros(color.shape[:2], np.uint16) if depth is None else depth, 1.0)


def windows(load: Load, at_least: int, at_most: int) -> list[Part]:
    """Spread over the load, so that each separate piece of a small load has one."""
    mask, cell_m = load.mask, load.surface.grid.cell_m
    wanted = max(len(regions(mask, at_most=at_most)), round(mask.sum() * cell_m**2 / _CORE_M2))
    centres, shares = _spread_over(mask, int(np.clip(wanted, at_least, at_most)))
    # Colour is weighted by the mask, so that no pallet bleeds in at the edges.
    layers = np.dstack([load.surface.color * mask[..., None], mask]).astype(np.float32)
    parts = []
    for index, ((row, column), share) in enumerate(zip(centres.tolist(), shares.tolist(), strict=True)):
        placing = (column, row), index * _TURN_DEG, cell_m / WINDOW_CELL_M
        colors, heights_m = window(layers, *placing), window(load.heights_m, *placing)
        color = cv2.convertScaleAbs(colors[..., :3] / colors[..., 3:].clip(1e-3))
        shape = np.rint(heights_m / HEIGHT_UNIT_M).astype(np.uint16)
        shape[WINDOW_PX // 2, WINDOW_PX // 2] |= 1  # a window is never blank
        parts.append(Part(np.where(shape[..., None] > 0, color, _mean_color(color, shape > 0)), shape, share))
    return parts


def parts_to_bytes(parts: Sequence[Part]) -> bytes:
    files = {f"color_{n}": jpeg(part.color) for n, part in enumerate(parts)}
    files |= {f"shape_{n}": png(part.shape) for n, part in enumerate(parts)}
    arrays = {name: np.frombuffer(content, np.uint8) for name, content in files.items()}
    buffer = io.BytesIO()
    np.savez(buffer, numbers=np.array([(part.weight, part.size_m) for part in parts]), **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def parts_from_bytes(content: bytes) -> list[Part]:
    with np.load(io.BytesIO(content)) as stored:
        return [
            Part(
                from_jpeg(stored[f"color_{n}"].tobytes()),
                depth_from_png(stored[f"shape_{n}"].tobytes()),
                *numbers,
            )
            for n, numbers in enumerate(stored["numbers"].tolist())
        ]


def _mean_color(color: Color, mask: Array) -> Array:
    return np.asarray(color[mask].mean(axis=0), np.uint8)


def _spread_over(mask: Array, count: int) -> tuple[Array, Array]:
    """By k-means: cells of the mask, and the share of it that is nearest to each."""
    cells = np.argwhere(mask).astype(np.float32)
    cells = cells[:: max(1, len(cells) // 1500)]
    centres = cells[:1]

    def distances() -> Array:
        return np.asarray(np.linalg.norm(cells[:, None] - centres, axis=2))

    while len(centres) < min(count, len(cells)):
        centres = np.vstack([centres, cells[distances().min(axis=1).argmax()]])
    for _ in range(4):
        nearest = distances().argmin(axis=1)
        centres = np.array([cells[nearest == index].mean(axis=0) for index in np.unique(nearest)])
    shares = np.bincount(distances().argmin(axis=1), minlength=len(centres)) / len(cells)
    return cells[distances().argmin(axis=0)], shares
