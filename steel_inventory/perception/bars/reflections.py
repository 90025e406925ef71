"""A wet floor shows a bundle once more, upside down."""

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.patches import normalised, patches_at

_MIN_ENDS = 3
_SQUASHES = (1.0, 0.93, 0.86, 0.79, 0.72)  # from above, a reflection looks lower than the bundle
_MIRRORED_WITHIN = 0.25  # in bar widths
_MIN_MIRRORED_SHARE = 0.6
_MIN_LIKENESS = 0.6
_MAX_CONTRAST = 1.1
_VOTERS, _LINES_TRIED = 300, 3
_PATCH_PX, _PATCH_WIDTHS = 8, 1.5


def floor_line(photo: Color, ends: Centres) -> float | None:
    """The row of the photo below which the ends are a mirror image of those above, if there is one."""
    if len(ends) < 2 * _MIN_ENDS:
        return None
    width_px = float(np.median(ends.widths))
    lines = _voted_lines(ends.xy, width_px)
    for _, row, squash in sorted(lines, reverse=True)[:_LINES_TRIED]:
        if _mirrors(photo, ends, width_px, row, squash):
            return row
    return None


def _voted_lines(xy: Array, width_px: float) -> list[tuple[float, float, float]]:
    """Two ends above each other vote for the row between them. For each squash: merit, best row, squash."""
    voters = xy[:: -(-len(xy) // _VOTERS)]
    reach = _MIRRORED_WITHIN * width_px
    lower, upper = np.nonzero((np.abs(voters[:, :1] - xy[:, 0]) < reach) & (voters[:, 1:] > xy[:, 1]))
    lines = []
    for squash in _SQUASHES:
        rows = np.sort((voters[lower, 1] + squash * xy[upper, 1]) / (1 + squash))
        last = np.searchsorted(rows, rows + reach)
        votes, middles = last - np.arange(len(rows)), rows[(np.arange(len(rows)) + last - 1) // 2]
        below = len(voters) - np.searchsorted(np.sort(voters[:, 1]), middles)
        is_enough = votes >= np.maximum(_MIN_ENDS, _MIN_MIRRORED_SHARE * below)
        if is_enough.any():
            merits = is_enough * votes**2 / below.clip(1)
            lines.append((float(merits.max()), float(middles[merits.argmax()]), squash))
    return lines


def _mirrors(photo: Color, ends: Centres, width_px: float, row: float, squash: float) -> bool:
    """A neat stack is symmetric too. Only in a reflection does each end repeat its partner's own marks."""
    above, below = ends.xy[ends.xy[:, 1] < row], ends.xy[ends.xy[:, 1] >= row]
    mirrored = np.column_stack([below[:, 0], row - (below[:, 1] - row) / squash])
    distances, partners = ends.where(ends.xy[:, 1] < row).nearest_to(mirrored)
    paired = distances < 1.5 * _MIRRORED_WITHIN * width_px
    if paired.sum() < max(_MIN_ENDS, _MIN_MIRRORED_SHARE * len(below)):
        return False
    step = _PATCH_WIDTHS * width_px / _PATCH_PX
    steps = np.repeat([np.diag([step, step]), np.diag([step, -step * squash])], paired.sum(), axis=0)
    places = np.vstack([above[partners[paired]], below[paired]])
    real, reflected = np.split(patches_at(photo, places, steps, _PATCH_PX), 2)
    own_marks = [normalised(unit - unit.mean(axis=0)) for unit in (normalised(real), normalised(reflected))]
    likeness = np.median((own_marks[0] * own_marks[1]).sum(axis=1))
    contrast = np.median(reflected.std(axis=1) / (real.std(axis=1) + 1e-3))
    return bool(likeness >= _MIN_LIKENESS and contrast <= _MAX_CONTRAST)
