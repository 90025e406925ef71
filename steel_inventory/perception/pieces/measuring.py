"""Whether a load is made of pieces of an item's measures. It tells apart items that only look alike."""

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import grown
from steel_inventory.perception.pieces.item import Item
from steel_inventory.perception.pieces.matching import match
from steel_inventory.perception.pieces.reference import Relief
from steel_inventory.perception.pieces.stacks import find_stack, levels_of

_HEIGHT_ERROR_M, _HEIGHT_ERROR_SHARE = 0.002, 0.01
_BY_OUTLINE_ALONE = 0.45  # cartons of another size now and then fill the same outline
_ALIKE_HEIGHTS = 0.15
_STRICTER_FOR_BOXES = 5  # a box fits anywhere on a level top, and covers most of it
_DEEPER_THAN_A_LAYER = 1.5


def share_that_fits(relief: Relief, item: Item) -> float | None:
    """None where the pieces cannot be measured."""
    tallest_m = max((each.height_m for each in item.specimens), default=0.0)
    if not item.box_sizes_m and np.median(relief.heights_m[relief.mask]) > _DEEPER_THAN_A_LAYER * tallest_m:
        return None
    as_stack = max((_as_stack(relief, size_m) for size_m in item.usual_box_sizes_m), default=0.0)
    return as_stack if as_stack == 1 or not item.specimens else max(as_stack, _as_layer(relief, item))


def _as_stack(relief: Relief, size_m: Array) -> float:
    levels = levels_of(relief, size_m[2])
    if levels is None or not _has_layers_of(relief, levels, size_m[2]):
        return 0.0
    stack = find_stack(relief, [size_m])
    if stack is None or not stack.is_whole:
        return 0.0
    return 1.0 if stack.has_clear_seams else _BY_OUTLINE_ALONE


def _has_layers_of(relief: Relief, levels: Array, layer_m: float) -> bool:
    shown = [
        level for level in range(1, levels.max() + 1) if (levels == level).sum() > 0.02 * relief.mask.sum()
    ]
    if not shown:
        return False
    errors_m = np.array([np.median(relief.heights_m[levels == level]) - level * layer_m for level in shown])
    error_m = np.ptp(errors_m) if relief.is_floor_guessed else np.abs(errors_m).max()
    return bool(error_m < _HEIGHT_ERROR_M + _HEIGHT_ERROR_SHARE * shown[-1] * layer_m)


def _as_layer(relief: Relief, item: Item) -> float:
    """By area."""
    tops_m = relief.heights_m[relief.mask]
    poses = [
        pose for pose in item.poses if (np.abs(tops_m / pose.height_m - 1) < _ALIKE_HEIGHTS).mean() > 0.02
    ]
    fitted = np.zeros_like(relief.mask)
    for fit in match(relief.heights_m, relief.cell_m, poses) if poses else ():
        fitted.ravel()[fit.cells] = True
    share = float((grown(fitted, 1) & relief.mask).sum() / relief.mask.sum())
    return share**_STRICTER_FOR_BOXES if item.box_sizes_m else share
