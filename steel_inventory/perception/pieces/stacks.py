"""Cartons in layers.

Seams between cartons often cannot be seen, and never in the lower layers. But every straight run across a
layer is a whole number of cartons long. That gives the pitch, and the layer's area then gives its count.
Where layers overhang each other their areas say too much, so the usual bonds are tried first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import closed, grown, opened, regions, shrunk
from steel_inventory.perception.pieces.bonds import tiling
from steel_inventory.perception.pieces.plan_fitting import CLEAR_SEAMS, fitting, likeliest, seen_from_the_side
from steel_inventory.perception.pieces.reference import Relief

_WIDEST_GAP_M = 0.03
_GAPS_M = np.arange(-0.006, _WIDEST_GAP_M, 0.0005)  # below 0, since fusion widens a lone carton a little
_SKEWS_M = np.arange(-0.003, 0.0031, 0.001)  # how much more the length is off than the width
_UNSEEN_GAP_M = 0.011  # a wider gap shows as a seam
_WORST_MISFIT_M, _MIXED_PENALTY_M = 0.02, 0.003
_GOOD_MISFIT_M = 0.008
_NARROWEST_LEDGE, _GOOD_FIT_IN_ONE_LAYER = 3, 2.0  # cells


@dataclass(frozen=True, eq=False)
class Stack:
    layers: tuple[float, ...]  # cartons in each, before rounding
    misfit_m: float
    tops: Array  # column and row of each carton seen
    width_m: float
    layer_m: float
    has_ledges: bool = False  # in no known bond, so a layer's area may be another's overhang
    other_counts: tuple[int, ...] = ()  # by bonds that fit as well
    seams: float = 0.0  # as `Fit` has them, if its bond is known

    @property
    def count(self) -> int:
        return sum(round(layer) for layer in self.layers)

    @property
    def has_clear_seams(self) -> bool:
        return self.seams >= CLEAR_SEAMS

    @property
    def is_whole(self) -> bool:
        """Whether its runs and its layers' areas all come out as whole cartons."""
        are_whole = all(abs(each - round(each)) < 0.3 for each in self.layers)
        return self.misfit_m < _GOOD_MISFIT_M and are_whole and not self.has_ledges


@dataclass(frozen=True, eq=False)
class _Runs:
    """Unbroken stretches of a layer along one axis."""

    lengths_m: Array
    is_cut: Array  # it ends where no camera saw


def levels_of(relief: Relief, layer_m: float) -> Array | None:
    """How many layers lie in each cell, or None if the heights are no multiples of one layer."""
    heights_m = relief.heights_m
    is_flat = cv2.morphologyEx(heights_m, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < 0.012
    inner = shrunk(relief.mask, 2)
    tops_m = heights_m[inner & is_flat]
    if tops_m.size < max(1, 0.55 * inner.sum()):
        return None
    # A covered deck's height is only a guess.
    offset_m = float(np.median((tops_m / layer_m + 0.5) % 1 - 0.5)) * layer_m
    layers = (tops_m - offset_m) / layer_m
    is_on_level = np.abs(layers - np.rint(layers)) < min(0.2, 0.008 / layer_m + 0.03)
    if (
        abs(offset_m) > min(0.25 * layer_m, 0.012 + 0.05 * tops_m.max())
        or (is_on_level & (layers > 0.5)).mean() < 0.95
    ):
        return None
    return np.asarray(np.rint((heights_m - offset_m) / layer_m) * relief.mask, np.int32)


def find_stack(relief: Relief, sizes_m: Sequence[Array]) -> Stack | None:
    """The best reading of the load as layers of cartons of one of these sizes, the likeliest first."""
    stacks = []
    for size_m in sizes_m:
        levels = levels_of(relief, size_m[2])
        if levels is not None and (stack := _stack(relief, levels, size_m)) is not None:
            if stack.misfit_m < _GOOD_MISFIT_M / 2 and stack.is_whole:
                return stack
            stacks.append(stack)
    return min(stacks, key=lambda stack: stack.misfit_m, default=None)


@dataclass(frozen=True, eq=False)
class SquaredUp:
    """A load's layers, turned so that the cartons' edges lie along the picture's."""

    layers: list[Array]  # without seams, and without what is too narrow to be a carton
    levels: Array  # with narrow ledges too
    unseen: Array
    color: Array
    turn: Array  # from the load's own grid

    @classmethod
    def of(cls, relief: Relief, levels: Array, width: float) -> "SquaredUp | None":
        """None if much of the load is narrower than a carton of this width in cells."""
        upright, size = _squaring_up(relief.mask, levels)

        def squared(mask: Array) -> Array:
            return np.asarray(cv2.warpAffine(mask.astype(np.uint8) * 255, upright, size) > 127)

        exposed = [squared(levels >= level) for level in range(1, levels.max() + 1)]
        seamless = [closed(each, min(_WIDEST_GAP_M / relief.cell_m + 1, width / 2)) for each in exposed]
        layers = [layer for each in seamless if (layer := opened(each, width / 2)).any()]
        if not layers or (layers[0] & exposed[0]).sum() < 0.96 * exposed[0].sum():
            return None
        return cls(
            layers,
            np.sum([opened(each, 5) for each in seamless[: len(layers)]], axis=0),
            squared(grown(relief.unknown, 2)),
            cv2.warpAffine(relief.color, upright, size),
            upright,
        )

    def on_the_grid(self, points: Array) -> Array:
        return np.asarray((points - self.turn[:, 2]) @ self.turn[:, :2])

    def side_of(self, level: int, relief: Relief, layer_m: float) -> Array:
        """The points that cameras saw on a layer's side, away from its upper and lower edges."""
        points = relief.side_points[np.abs(relief.side_points[:, 2] / layer_m + 0.5 - level) < 0.3, :2]
        return np.asarray(points @ self.turn[:, :2].T + self.turn[:, 2])


def _stack(relief: Relief, levels: Array, size_m: Array) -> Stack | None:
    cell_m, width = relief.cell_m, min(size_m[:2]) / relief.cell_m
    if (squared := SquaredUp.of(relief, levels, width)) is None:
        return None
    layers, unseen = squared.layers, squared.unseen
    gaps_m = _possible_gaps_m(_seam_m(relief, levels, size_m))
    cartons = [(size_m[:2] + np.array((skew_m, -skew_m))) / cell_m for skew_m in (0, -0.0015, 0.0015)]
    fits = fitting(squared.levels, ~unseen, squared.color, cartons, gaps_m[::2] / cell_m)
    sides = [squared.side_of(len(layers) - below, relief, size_m[2]) for below in (0, 1)]
    fits = likeliest([seen_from_the_side(fit, *sides) for fit in fits])
    if fits and (len(layers) > 1 or fits[0].misfit < _GOOD_FIT_IN_ONE_LAYER):
        best, others = fits[0], tuple(count for fit in fits for count in fit.possible_counts)
        misfit_m, tops = best.misfit * cell_m / 4, squared.on_the_grid(best.tops)
        return Stack(
            best.layers, misfit_m, tops, width * cell_m, size_m[2], other_counts=others, seams=best.seams
        )

    runs = [(_runs(layer, unseen, cell_m), _runs(layer.T, unseen.T, cell_m)) for layer in layers]
    gap_m, pitch_m, misfit_m = _pitch(runs, size_m, gaps_m)
    covered = list(zip(layers, [*layers[1:], np.zeros_like(layers[0])], strict=True))
    counts = tuple(_cartons(each, gap_m, pitch_m, cell_m) for each in runs)
    middles = [top for layer, cover in covered for top in _tops(layer, cover, pitch_m / cell_m)]
    has_ledges = any(_has_ledge(layer & ~cover, width) for layer, cover in covered[:-1])
    return Stack(
        counts,
        misfit_m,
        squared.on_the_grid(np.reshape(middles, (-1, 2))),
        width * cell_m,
        size_m[2],
        has_ledges,
    )


def _has_ledge(in_view: Array, width: float) -> bool:
    """Whether a strip of a layer shows that is too narrow to be a carton."""
    strips = opened(in_view & ~opened(in_view, 0.8 * width), _NARROWEST_LEDGE + 1)
    return bool(regions(strips, 3 * width, at_most=1))


def _squaring_up(mask: Array, levels: Array) -> tuple[Array, tuple[int, int]]:
    """The turn that lays the cartons' edges along the picture's, and the size of the turned picture."""
    smooth = cv2.GaussianBlur(levels.astype(np.float32), (0, 0), 2.5)
    slopes = cv2.Scharr(smooth, -1, 1, 0) + 1j * cv2.Scharr(smooth, -1, 0, 1)
    slopes = slopes[np.abs(slopes) > 1]
    angle = float(np.angle((slopes**4 / np.abs(slopes) ** 3).sum())) / 4
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    points = np.argwhere(mask)[::7, ::-1] @ turn.T
    lowest, highest = points.min(axis=0) - 12, points.max(axis=0) + 12
    columns, rows = (highest - lowest).astype(int).tolist()
    return np.column_stack([turn, -lowest]), (columns, rows)


def _runs(layer: Array, unseen: Array, cell_m: float) -> _Runs:
    changes = np.diff(np.pad(layer, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    (rows, starts), (_, ends) = np.nonzero(changes > 0), np.nonzero(changes < 0)
    return _Runs((ends - starts) * cell_m, unseen[rows, starts] | unseen[rows, ends - 1])


def _seam_m(relief: Relief, levels: Array, size_m: Array) -> float:
    """The mean width of the seams that show."""
    is_top = (
        relief.heights_m
        > cv2.morphologyEx(relief.heights_m, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)) - 0.01
    )
    seams = closed(levels > 0, 9) & ~is_top
    return float(seams.sum() / (levels > 0).sum() * size_m[0] * size_m[1] / (size_m[0] + size_m[1]))


def _possible_gaps_m(seam_m: float) -> Array:
    gaps_m: Array = _GAPS_M[(seam_m - 0.009 < _GAPS_M) & (1.3 * seam_m + _UNSEEN_GAP_M > _GAPS_M)]
    return gaps_m if gaps_m.size else _GAPS_M


def _lengths_by_pattern(pitch_m: Array) -> list[tuple[Array, Array, float]]:
    """What runs across and down can measure, and a penalty: lengthwise, crosswise, crossed or mixed."""
    long, short = (np.arange(1, int(2 / each) + 2) * each for each in pitch_m)
    either = np.sort(np.concatenate([long, short]))
    mixed = np.sort(np.concatenate([either, np.add.outer(long, short).ravel()]))
    return [
        (long, short, 0.0),
        (short, long, 0.0),
        (either, either, _MIXED_PENALTY_M / 3),
        (mixed, mixed, _MIXED_PENALTY_M),
    ]


def _misfits_m(lengths_m: Array, allowed_m: Array) -> Array:
    nearest = np.searchsorted((allowed_m[1:] + allowed_m[:-1]) / 2, lengths_m)
    return np.asarray(np.minimum(np.abs(lengths_m - allowed_m[nearest]), _WORST_MISFIT_M))


def _pattern(runs: tuple[_Runs, _Runs], gap_m: float, pitch_m: Array) -> tuple[float, Array, Array]:
    """The pattern that fits a layer best: its misfit, and the lengths that it allows across and down."""
    across_m, down_m = (each.lengths_m[~each.is_cut] + gap_m for each in runs)
    whole = max(1, len(across_m) + len(down_m))
    fits = [
        (
            penalty_m + (_misfits_m(across_m, across).sum() + _misfits_m(down_m, down).sum()) / whole,
            across,
            down,
        )
        for across, down, penalty_m in _lengths_by_pattern(pitch_m)
    ]
    return min(fits, key=lambda fit: fit[0])


def _pitch(runs: list[tuple[_Runs, _Runs]], size_m: Array, gaps_m: Array) -> tuple[float, Array, float]:
    """The gap, the pitch along a carton's length and width, and how badly the runs fit them."""
    witnesses = runs[:1] if len(runs) == 1 else [runs[0], runs[-1]]

    def misfit_m(gap_m: float, skew_m: float) -> float:
        pitch_m = size_m[:2] + gap_m + (skew_m / 2, -skew_m / 2)
        fits_m = [_pattern(each, gap_m, pitch_m)[0] for each in witnesses]
        cartons = [each[0].lengths_m.sum() for each in witnesses]
        return float(np.average(fits_m, weights=np.sqrt(cartons))) + 0.2 * abs(skew_m)

    candidates = sorted(gaps_m, key=lambda gap_m: misfit_m(gap_m, 0))[:6]
    best_m, gap_m, skew_m = min((misfit_m(*each), *each) for each in product(candidates, _SKEWS_M))
    return gap_m, size_m[:2] + gap_m + (skew_m / 2, -skew_m / 2), best_m


def _cartons(runs: tuple[_Runs, _Runs], gap_m: float, pitch_m: Array, cell_m: float) -> float:
    """The layer's area, with half a gap all round and its cut runs made whole, over one carton's."""
    length_m = runs[0].lengths_m.sum() + gap_m * sum(len(each.lengths_m) for each in runs)
    for each, allowed_m in zip(runs, _pattern(runs, gap_m, pitch_m)[1:], strict=True):
        cut_m = each.lengths_m[each.is_cut] + gap_m
        next_whole = np.searchsorted(allowed_m, cut_m - 2 * cell_m).clip(0, len(allowed_m) - 1)
        length_m += (allowed_m[next_whole] - cut_m).sum()
    return float(length_m * cell_m / pitch_m.prod())


def _tops(layer: Array, cover: Array, pitch: Array) -> list[tuple[float, float]]:
    """The middles of those cartons of a layer that the next one leaves in view."""
    if (layer & ~cover).sum() < 0.4 * pitch.prod():
        return []
    return [(column, row) for column, row in tiling(layer, pitch) if not cover[int(row), int(column)]]
