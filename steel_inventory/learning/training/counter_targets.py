"""What the counter's network should answer for a crop."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.neighbours import Neighbours

_OVALNESS = 0.75
_CENTRED_WITHIN, _OFF_CENTRE_FROM, _DESCRIBED_WITHIN = 0.18, 0.32, 0.36  # in narrow sides
_ON_AN_END_WITHIN, _OFF_AN_END_FROM = 0.55, 0.75  # in sizes
_CENTRES_SHOW_FROM_PX = 10.0
_COMPARED_WITH_ALL_UP_TO = 90  # flat bars


@dataclass(frozen=True)
class Targets:
    """Maps with one value for each cell. A weight of 0 leaves a cell unjudged."""

    centred: Array
    centre_weight: Array
    near_a_centre: Array
    on_an_end: Array
    end_weight: Array
    covered: Array
    offset: Array  # this and the rest describe the nearest bar
    log_width: Array
    log_slenderness: Array
    shape: Array


def targets_for(bars: Array, judged: Array, covered: Array, blurred: bool = False) -> Targets:
    """`judged` marks the cells where every end is labelled, and `covered` those where one is hidden."""
    nothing = np.zeros(judged.shape, np.float32)
    if not len(bars):
        offset = np.stack([nothing, nothing])
        return Targets(nothing, judged, nothing, nothing, judged, covered, offset, nothing, nothing, nothing)
    cells = (np.indices(judged.shape, np.float32)[::-1] + 0.5) * layout.STRIDE
    nearest, distance = _nearest_bars(bars, cells)
    x, y, size, shape, narrow, _ = bars[nearest].transpose(2, 0, 1)
    offset, width = np.stack([x, y]) - cells, np.sqrt(size * narrow)

    centres_show = (width >= _CENTRES_SHOW_FROM_PX) & (not blurred)
    centred = distance <= np.maximum(_CENTRED_WITHIN * narrow, layout.STRIDE / np.sqrt(2))
    off_centre = distance > np.maximum(_OFF_CENTRE_FROM * narrow, 0.95 * layout.STRIDE)
    reach = np.hypot(*offset) / np.maximum(size, layout.STRIDE)
    on_an_end, off_an_end = (reach < _ON_AN_END_WITHIN) & (covered == 0), reach > _OFF_AN_END_FROM
    return Targets(
        centred=centred,
        centre_weight=np.where(centred, centres_show, off_centre * judged * (centres_show | off_an_end)),
        near_a_centre=(centred | (distance < _DESCRIBED_WITHIN * narrow)) & centres_show,
        on_an_end=on_an_end,
        end_weight=np.maximum(np.maximum(on_an_end, covered), off_an_end * judged),
        covered=covered,
        offset=offset / layout.STRIDE,
        log_width=np.log(width / layout.BAR_WIDTH_PX),
        log_slenderness=np.log(size / narrow) / 2,
        shape=shape,
    )


def _nearest_bars(bars: Array, cells: Array) -> tuple[Array, Array]:
    """Each cell's bar, and its distance. The middle of a flat bar is sharp across it but vague along it."""
    is_flat = (bars[:, 2] > bars[:, 4]).any()
    if not is_flat or len(bars) > _COMPARED_WITH_ALL_UP_TO:
        _, nearest = Neighbours(bars[:, :2]).nearest(cells.reshape(2, -1).T, 2 if is_flat else 1)
        candidates = nearest.reshape(*cells.shape[1:], -1)
    else:
        candidates = np.arange(len(bars))[None, None]
    x, y, size, shape, narrow, turn = np.moveaxis(bars[candidates], -1, 0)
    dx, dy = x - cells[0, ..., None], y - cells[1, ..., None]
    cos, sin = np.cos(turn), np.sin(turn)
    length = np.where(shape != SHAPES.index("angle"), 2 * size / narrow - 1, 1).clip(1) ** _OVALNESS
    squared = ((dx * cos + dy * sin) / length) ** 2 + (dy * cos - dx * sin) ** 2
    best = squared.argmin(axis=2)[..., None]
    nearest = np.take_along_axis(np.broadcast_to(candidates, squared.shape), best, axis=2)[..., 0]
    return nearest, np.sqrt(np.take_along_axis(squared, best, axis=2)[..., 0])
