"""The patterns in which cartons are stacked.

A layer is one block, or two blocks at right angles. The next layer is the same, the same turned half round,
or a block laid the other way. Sizes are in cells, across and then down, and the stack is squared up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import product

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import bounds

_SLACK = 4.0  # by which a pattern may be larger or smaller than the stack's outline


class Bond(Enum):
    COLUMNS = "columns"
    CROSSED = "crossed"
    TWO_BLOCKS = "two blocks"


@dataclass(frozen=True)
class Block:
    left: float
    top: float
    columns: int
    rows: int
    across: float  # the pitch
    down: float

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.left + self.columns * self.across, self.top + self.rows * self.down

    @property
    def size(self) -> Array:
        return np.array((self.columns * self.across, self.rows * self.down))

    @property
    def cartons(self) -> Array:
        """A box for each."""
        starts = np.indices((self.columns, self.rows)).reshape(2, -1).T * (self.across, self.down)
        starts += (self.left, self.top)
        return np.hstack([starts, starts + np.array((self.across, self.down))])

    def transposed(self) -> "Block":
        return Block(self.top, self.left, self.rows, self.columns, self.down, self.across)

    def turned_about(self, column: float, row: float) -> "Block":
        _, _, right, bottom = self.box
        return Block(2 * column - right, 2 * row - bottom, self.columns, self.rows, self.across, self.down)


Pattern = tuple[Block, ...]


@dataclass(frozen=True)
class Plan:
    bond: Bond
    top: Pattern  # of the top layer, and of every second one below it
    beneath: Pattern
    gap: float

    @property
    def kind(self) -> tuple[object, ...]:
        """Plans of one kind differ only in their pitch and their place."""
        blocks = (*self.top, *self.beneath)
        order = self.top[0].left < self.top[-1].left, self.top[0].top < self.top[-1].top
        return self.bond, order, *((each.columns, each.rows, each.across > each.down) for each in blocks)

    @property
    def extent(self) -> Array:
        left, top, right, bottom = zip(*(block.box for block in (*self.top, *self.beneath)), strict=True)
        return np.array((max(right) - min(left), max(bottom) - min(top)))


def plans(start: Array, end: Array, layers: int, carton: Array, gap: float) -> Iterator[Plan]:
    """Those that fill an outline. Each layer holds as many cartons as fit in its pattern."""
    extent, middle, pitch = end - start + gap, (start + end) / 2, carton + gap
    ways = pitch, pitch[::-1]
    blocks = [_centred(middle, (extent + _SLACK) // way, way) for way in ways]
    for block, other in (blocks, blocks[::-1]):
        if not block.columns * block.rows:
            continue
        if (extent - block.size).max() < _SLACK:
            yield Plan(Bond.COLUMNS, (block,), (block,), gap)
        if layers == 2:
            yield from _crossed_in_two_layers(extent, middle, block, gap)
        elif (
            layers > 2
            and other.columns * other.rows
            and (extent - np.maximum(block.size, other.size)).max() < _SLACK
        ):
            yield Plan(Bond.CROSSED, (other,), (block,), gap)
    across = _two_blocks(extent, middle, *pitch.tolist())
    down = _two_blocks(extent[::-1], middle[::-1], *pitch.tolist())
    for pattern in (*across, *(tuple(block.transposed() for block in each) for each in down)):
        turned = tuple(block.turned_about(*middle.tolist()) for block in pattern)
        yield Plan(Bond.TWO_BLOCKS, pattern, turned, gap)
        yield Plan(Bond.TWO_BLOCKS, turned, pattern, gap)


def _crossed_in_two_layers(extent: Array, middle: Array, lower: Block, gap: float) -> Iterator[Plan]:
    """A second layer that is not full may stand out on one side only, and so hide the true middle."""
    pitch, choices = np.array((lower.across, lower.down)), []
    for whole, centre, size, step in zip(extent, middle, lower.size, pitch[::-1], strict=True):
        spare, fitting = whole - size, (whole + _SLACK) // step
        own = [(centre, fitting)] if fitting and min(spare, whole - fitting * step) < _SLACK else []
        if spare < _SLACK and (fitting + 1) * step < size + pitch.sum() - step:
            own.append((centre, fitting + 1))
        for number in (fitting, fitting + 1):
            if spare > _SLACK / 2 and abs(number * step - size - 2 * spare) < 1.5 * _SLACK:
                own += [(centre + side * spare / 2, number) for side in (-1, 1)]
        choices.append(own)
    for (column, columns), (row, rows) in product(*choices):
        centre = np.array((column, row))
        upper = _centred(centre, np.array((columns, rows)), pitch[::-1])
        yield Plan(
            Bond.CROSSED, (upper,), (_centred(centre, np.array((lower.columns, lower.rows)), pitch),), gap
        )


def _centred(middle: Array, numbers: Array, pitch: Array) -> Block:
    left, top = (middle - numbers * pitch / 2).tolist()
    return Block(left, top, int(numbers[0]), int(numbers[1]), float(pitch[0]), float(pitch[1]))


def _two_blocks(extent: Array, middle: Array, length: float, width: float) -> Iterator[Pattern]:
    """Side by side, lengthwise on the left. Each has as many rows as fit."""
    (across, down), (column, row) = extent.tolist(), middle.tolist()
    rows = int((down + _SLACK) // width), int((down + _SLACK) // length)
    if not rows[1] or down - max(rows[0] * width, rows[1] * length) > _SLACK:
        return
    for lengthwise in range(1, int(across / length) + 1):
        crosswise = round((across - lengthwise * length) / width)
        total = lengthwise * length + crosswise * width
        if crosswise and abs(total - across) < _SLACK:
            left = column - total / 2
            yield (
                Block(left, row - rows[0] * width / 2, lengthwise, rows[0], length, width),
                Block(
                    left + lengthwise * length, row - rows[1] * length / 2, crosswise, rows[1], width, length
                ),
            )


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
