"""A carton's size, from stacks that people have counted. It is for items that were never laid out apart."""

from collections.abc import Sequence

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.pieces.plan_fitting import CLEAR_SEAMS, fitting
from steel_inventory.perception.pieces.reference import Relief
from steel_inventory.perception.pieces.stacks import SquaredUp, find_stack, levels_of

_MOST_LAYERS, _THINNEST_M = 12, 0.03
_SEARCHED, _HEIGHTS_TRIED = 3, 2
_LONGEST = 2.6  # times its width
_STEP_M = 0.003
_GAPS_M = np.arange(-0.012, 0.0031, 0.002)  # mostly below 0, since overhangs add to a stack's volume


def carton_size_m(stacks: Sequence[tuple[Relief, int]]) -> Array | None:
    """Length, width and height, if one size gives most of these stacks their count and their seams."""
    stacks = sorted(stacks, key=lambda stack: stack[0].volume_m3 / stack[1])
    for layer_m in _layer_heights_m([relief for relief, _ in stacks]):
        guesses_m = [_size_m(relief, pieces, layer_m) for relief, pieces in stacks[:_SEARCHED]]
        sizes_m = [size_m for size_m in guesses_m if size_m is not None]
        borne_out = [sum(_bears_out(*stack, size_m) for stack in stacks) for size_m in sizes_m]
        if 2 * max(borne_out, default=0) > len(stacks):
            return sizes_m[int(np.argmax(borne_out))]
    return None


def _layer_heights_m(reliefs: Sequence[Relief]) -> list[float]:
    """Those that most loads are whole layers of, the greatest first."""
    measured = [relief for relief in reliefs if not relief.is_floor_guessed] or reliefs
    top_m = _top_m(measured[0])
    heights_m = [top_m / layers for layers in range(1, _MOST_LAYERS + 1) if top_m / layers > _THINNEST_M]
    level_loads = [sum(levels_of(relief, each) is not None for relief in reliefs) for each in heights_m]
    most = max([*level_loads, len(reliefs) // 2 + 1])
    return [each for each, loads in zip(heights_m, level_loads, strict=True) if loads == most][
        :_HEIGHTS_TRIED
    ]


def _top_m(relief: Relief) -> float:
    heights_m = relief.heights_m[relief.mask]
    return float(np.median(heights_m[heights_m > np.quantile(heights_m, 0.99) - 0.01]))


def _size_m(relief: Relief, pieces: int, layer_m: float) -> Array | None:
    """The volume gives a carton's area, so only its proportions are searched."""
    side = np.sqrt(relief.volume_m3 / pieces / layer_m) / relief.cell_m
    levels = levels_of(relief, layer_m)
    squared = None if levels is None else SquaredUp.of(relief, levels, side / np.sqrt(_LONGEST))
    if squared is None:
        return None
    lengths = np.arange(side * np.sqrt(_LONGEST), side, -_STEP_M / relief.cell_m)
    cartons = [np.array((length, side**2 / length)) for length in lengths]
    fits = fitting(squared.levels, ~squared.unseen, squared.color, cartons, _GAPS_M / relief.cell_m)
    fits = [fit for fit in fits if sum(fit.layers) == pieces and fit.seams >= CLEAR_SEAMS]
    if not fits:
        return None
    block = max(fits, key=lambda fit: fit.seams - fit.misfit).plan.top[0]
    return np.append(np.sort((block.across, block.down))[::-1] * relief.cell_m, layer_m)


def _bears_out(relief: Relief, pieces: int, size_m: Array) -> bool:
    stack = find_stack(relief, [size_m])
    return stack is not None and stack.is_whole and stack.count == pieces
