"""The patterns in which cartons are laid. All sizes are in cells, and layers are squared up."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import bounds, opened, regions

_NARROWEST_LEDGE = 3
_SLACK = 3.5


def without_overhangs(
    layers: list[Array], above: list[Array], by_area: list[float], pitch: Array, gap: float
) -> tuple[float, ...]:
    """The cartons in each layer.

    Where a layer is turned against the next, they overhang each other, and their areas say too much.
    """
    extent = _extent(layers[0]) + gap
    blocks = [(extent + _SLACK) // size * size for size in (pitch, pitch[::-1])]
    plain_misfit = np.abs(extent - np.maximum(*blocks)).sum()
    mixed_misfit, mixed = _two_blocks(extent, pitch, by_area[0])
    in_view = [opened(layer & ~cover, _NARROWEST_LEDGE) for layer, cover in zip(layers, above, strict=True)]
    has_ledge = any(_has_ledge(each, pitch) for each in in_view[:-1])
    if not has_ledge:
        for block in blocks:
            full = float(block.prod() / pitch.prod())
            if np.abs(extent - block).max() < _SLACK and abs(by_area[0] - full) < 0.15 + 0.025 * full:
                return tuple(count * full / by_area[0] for count in by_area)
        if _is_whole(by_area[0]) and any(np.abs(extent - block).max() < _SLACK for block in blocks):
            return tuple(by_area)

    crossed = _crossed(layers, in_view, by_area, pitch, gap) if plain_misfit < 2 * _SLACK else None
    if crossed is not None and (plain_misfit < mixed_misfit + 2.5 or mixed < max(crossed)):
        return crossed
    # Cartons that are nearly square make a plain block whichever way they lie.
    nearest = [np.rint(extent / size).prod() for size in (pitch, pitch[::-1])]
    is_plain = not has_ledge and any(abs(by_area[0] - each) < 0.35 for each in nearest)
    if mixed_misfit < 2 * _SLACK and not is_plain:
        return (*(min(count, mixed) for count in by_area[:-1]), by_area[-1])
    counts = list(by_area)
    for level in reversed(range(len(layers) - 1)):
        if not opened(in_view[level], 0.8 * pitch.min()).any():
            counts[level] = counts[level + 1]
    return tuple(counts)


def _has_ledge(in_view: Array, pitch: Array) -> bool:
    """Whether a strip of the layer shows that is too narrow to be a carton."""
    return any(
        not opened(part, 0.8 * pitch.min()).any() for part in regions(in_view, 3 * pitch.min(), at_most=30)
    )


def _is_whole(count: float) -> bool:
    return abs(count - round(count)) < 0.25


def _extent(layer: Array) -> Array:
    """Across and down, without frayed edges."""
    filled = [np.flatnonzero(layer.sum(axis=axis) > 0.25 * layer.sum(axis=axis).max()) for axis in (0, 1)]
    return np.array([each[-1] - each[0] + 1 for each in filled], float)


def _two_blocks(extent: Array, pitch: Array, by_area: float) -> tuple[float, int]:
    """The misfit and the count of the best pattern of two blocks, side by side and at right angles."""
    length, width = pitch
    fits = [(np.inf, 0)]
    for side_by_side, depth in (extent, extent[::-1]):
        rows = (depth + _SLACK) // width, (depth + _SLACK) // length
        depth_misfit = abs(depth - max(rows[0] * width, rows[1] * length))
        for first, second in product(
            range(1, int(side_by_side / length) + 1), range(1, int(side_by_side / width) + 1)
        ):
            count = int(first * rows[0] + second * rows[1])
            if 0.85 * by_area - 0.3 < count < by_area + 0.4:
                misfit = depth_misfit + abs(side_by_side - first * length - second * width)
                fits.append((misfit + 0.5 * abs(by_area - count), count))
    return min(fits)


def _crossed(
    layers: list[Array], in_view: list[Array], by_area: list[float], pitch: Array, gap: float
) -> tuple[float, ...] | None:
    """Plain blocks that take turns lengthwise and crosswise; None if what is seen of them says otherwise."""
    extent = _extent(layers[0]) + gap
    ways = [((extent + _SLACK) // size, size) for size in (pitch, pitch[::-1])]
    readings = []
    for first in (0, 1):
        blocks = [ways[(first + level) % 2] for level in range(len(layers))]
        left_out = sum(
            _left_out(layer, seen, numbers * size - gap)
            for layer, seen, (numbers, size) in zip(layers[:-1], in_view, blocks, strict=False)
        )
        counts = [float(numbers.prod()) for numbers, _ in blocks]
        if by_area[-1] < counts[-1] + 0.5:
            readings.append((left_out, (*counts[:-1], by_area[-1])))
    return min(readings)[1] if readings and min(readings)[0] < 0.06 * pitch.prod() else None


def _left_out(layer: Array, in_view: Array, size: Array) -> float:
    """How much of what is seen of a layer lies outside a block of this size, at its best place."""
    across, down = np.maximum(np.rint(size), 7).astype(int).tolist()
    fits = cv2.blur(layer.astype(np.float32), (across - 4, down - 4), borderType=cv2.BORDER_CONSTANT) > 0.99
    held = cv2.boxFilter(
        in_view.astype(np.float32),
        -1,
        (across + 3, down + 3),
        normalize=False,
        borderType=cv2.BORDER_CONSTANT,
    )
    return float(in_view.sum() - held[fits].max()) if fits.any() else np.inf


def tiling(layer: Array, pitch: Array) -> list[tuple[float, float]]:
    """The column and row of each carton's middle."""
    ways = (pitch, pitch[::-1])
    return max((_tiling(layer, order) for order in (ways, ways[::-1])), key=len)


def _tiling(layer: Array, sizes: Sequence[Array]) -> list[tuple[float, float]]:
    """Cartons laid in from the top left, the first way round for as long as they fit, and then the other."""
    window = bounds(layer, margin=2)
    left, middles = layer[window].astype(np.uint8), []
    distance = np.add.outer(3 * np.arange(left.shape[0]), np.arange(left.shape[1]))
    for size in sizes:
        core = np.maximum(np.rint(size * 0.86 - 2).astype(int), 1)
        while (fits := cv2.erode(left, np.ones(core[::-1], np.uint8), borderValue=(0,))).any():
            row, column = np.unravel_index(np.where(fits, distance, distance.max() + 1).argmin(), fits.shape)
            corner = np.array([column, row]) - core // 2
            (x0, y0), (x1, y1) = corner.tolist(), np.rint(corner + size).astype(int).tolist()
            left[y0:y1, x0:x1] = 0
            middles.append((window[1].start + (x0 + x1 - 1) / 2, window[0].start + (y0 + y1 - 1) / 2))
    return middles
