"""Which way of stacking explains the outlines of a stack's layers, and the seams on its top."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import shrunk
from steel_inventory.perception.pieces.bonds import Bond, Pattern, Plan, plans

CLEAR_SEAMS = 2.0
_BEST_OUTLINES = 4  # of each kind of plan, which are then compared carton by carton
# Misfits are in cells, as the mean width of what is wrong along two sides of the stack.
_WORST_MISFIT, _POOR_FIT, _AS_GOOD = 4.5, 2.5, 0.35
_AGAINST_INTERLOCKING = 0.7  # a full top layer can hide any bond, and columns are then the likeliest
_FEWER_SEAMS = 0.8
_LEAST_SUPPORT = 0.55  # of a carton's base; on half of it, a carton tips
_ENOUGH_SIDE_POINTS, _SIDE_NOISE = 30, 0.7
_SEAM_CELLS, _ALONG_A_SEAM_CELLS, _DARKEST_SEAM = 5, 21, 0.1
_MOST_ROWS = 32_000  # that OpenCV remaps at once
_INWARDS = np.array((1.0, 1.0, -1.0, -1.0))


@dataclass(frozen=True, eq=False)
class Fit:
    plan: Plan
    layers: tuple[int, ...]
    misfit: float
    seams: float  # how many times as strongly they show where the plan has them as over the whole top
    tops: Array  # the middle of each carton that is seen
    hanging: int  # cartons that would fall, if the plan were right
    side_misfit: float = 0.0

    @property
    def cost(self) -> float:
        return self.misfit + self.side_misfit + _AGAINST_INTERLOCKING * (self.plan.bond is not Bond.COLUMNS)

    @property
    def possible_counts(self) -> tuple[int, ...]:
        """Under a carton that seems to stand on too little, there may be one that the plan lacks.

        Where an interlocked bond fits poorly, a ledge may be in shadow, and hidden layers a row off.
        """
        count = sum(self.layers)
        if self.plan.bond is Bond.COLUMNS or self.misfit < _POOR_FIT:
            return count, count + self.hanging
        row = max(max(block.columns, block.rows) for block in self.plan.beneath) * (len(self.layers) // 2)
        return count - row, count, count + max(row, self.hanging)


class _Sums:
    """The sums of a picture over boxes, whose edges may fall within cells."""

    def __init__(self, picture: Array) -> None:
        self._sums = cv2.integral(picture.astype(np.float32), sdepth=cv2.CV_32F)
        self.total = float(self._sums[-1, -1])

    def within(self, boxes: Array) -> Array:
        if len(boxes) > _MOST_ROWS:
            return np.concatenate([self.within(part) for part in np.array_split(boxes, 2)])
        boxes = boxes.astype(np.float32)
        at = boxes[:, [2, 0, 0, 2]], boxes[:, [3, 1, 3, 1]]
        corners = cv2.remap(self._sums, *at, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(corners @ _INWARDS)


def fitting(levels: Array, is_known: Array, color: Array, cartons: Sequence[Array], gaps: Array) -> list[Fit]:
    """The best of each kind of plan, if it fits at all. `cartons` are what its length and width may be."""
    evidence = _Evidence(levels, is_known, color, narrowest=min(cartons[0]))
    candidates = [
        plan
        for carton in cartons
        for gap in gaps.tolist()
        for plan in plans(evidence.start, evidence.end, evidence.layers, carton, gap)
    ]
    if not candidates:
        return []
    outline_misfits = evidence.outline_misfits(candidates)
    by_kind: dict[object, list[int]] = {}
    for index in np.argsort(outline_misfits)[: (outline_misfits < _WORST_MISFIT).sum()]:
        by_kind.setdefault(candidates[index].kind, []).append(index)
    fits = [
        min(
            (evidence.fit(candidates[index], outline_misfits[index]) for index in same[:_BEST_OUTLINES]),
            key=lambda fit: fit.misfit,
        )
        for same in by_kind.values()
    ]
    return [fit for fit in fits if fit.misfit < _WORST_MISFIT]


def seen_from_the_side(fit: Fit, on_top: Array, beneath: Array) -> Fit:
    """A full top layer may hide a smaller one, whose side is then set back.

    The points are on the two layers' sides. Only their difference counts, so a camera's own error does not.
    """
    is_full = fit.layers[-1] == sum(block.columns * block.rows for block in fit.plan.top)
    if not is_full or min(len(on_top), len(beneath)) < _ENOUGH_SIDE_POINTS:
        return fit
    off = abs(_inset(beneath, fit.plan.beneath) - _inset(on_top, fit.plan.top))
    return replace(fit, side_misfit=max(0.0, off - _SIDE_NOISE))


def _inset(points: Array, pattern: Pattern) -> float:
    """How far inside the pattern they lie, as a rule."""
    boxes = np.array([block.box for block in pattern])
    insets = (np.hstack([points, points])[:, None] - boxes) * _INWARDS
    return float(np.median(insets.min(axis=2).max(axis=1)))


def likeliest(fits: Sequence[Fit]) -> list[Fit]:
    """The best, and then any others that are as good."""
    fits = sorted(fits, key=lambda fit: fit.cost)
    near = [fit for fit in fits if fit.cost < 1.2 * fits[0].cost + _AS_GOOD + _AGAINST_INTERLOCKING]
    near = [fit for fit in near if fit.seams >= _FEWER_SEAMS * max(each.seams for each in near)]
    return [fit for fit in near if fit.cost < near[0].cost + 0.2 * near[0].misfit + _AS_GOOD]


class _Evidence:
    """What the surface says of each layer. Under a higher layer it says nothing, since that may overhang."""

    def __init__(self, levels: Array, is_known: Array, color: Array, narrowest: float) -> None:
        self.layers = top = int(levels.max())
        inner = shrunk(levels > 0, 3)
        self._levels, self._seams = levels, _Sums(_seams_in(color) * inner)
        self._mean_seam = self._seams.total / max(1, inner.sum())

        def cells(mask: Array) -> _Sums:
            return _Sums(shrunk(mask, 1) & is_known)

        is_like_top = (top - levels) % 2 == 0
        self._on_top, self._not_on_top = cells(levels == top), cells(levels < top)
        self._present = cells((levels > 0) & is_like_top), cells((levels > 0) & ~is_like_top)
        self._absent = cells(levels < top - 2), cells(levels < top - 1)
        spans = [_span((levels > 0).sum(axis=axis), narrowest) for axis in (0, 1)]
        self.start, self.end = np.transpose(spans)

    def outline_misfits(self, candidates: Sequence[Plan]) -> Array:
        """What shows outside each plan's layers, and what is missing inside its full ones."""
        extent, gaps = self.end - self.start, np.array([plan.gap for plan in candidates])
        wrong = np.zeros(len(candidates))
        by_parity = [plan.top for plan in candidates], [plan.beneath for plan in candidates]
        for patterns, present, absent in zip(by_parity, self._present, self._absent, strict=True):
            owners = np.repeat(np.arange(len(candidates)), [len(pattern) for pattern in patterns])
            boxes = np.array([block.box for pattern in patterns for block in pattern])
            wrong += present.total - np.bincount(owners, present.within(boxes))
            wrong += np.bincount(owners, absent.within(boxes + gaps[owners, None] / 2 * _INWARDS))
        off = np.abs(np.array([plan.extent for plan in candidates]) - extent - gaps[:, None])
        return np.asarray(wrong / extent.sum() + 0.03 * off.clip(0, 3).sum(axis=1))

    def fit(self, plan: Plan, outline_misfit: float) -> Fit:
        """Each place in the top layer holds a whole carton or none."""
        top, beneath = (np.vstack([block.cartons for block in each]) for each in (plan.top, plan.beneath))
        there, not_there = (
            each.within(top + plan.gap / 2 * _INWARDS) for each in (self._on_top, self._not_on_top)
        )
        is_there = there >= not_there
        misfit = outline_misfit + np.minimum(there, not_there).sum() / (self.end - self.start).sum()
        full = [len((beneath, top)[below % 2]) for below in range(self.layers - 1)]
        columns, rows = _middles(beneath).astype(int).clip(0, np.array(self._levels.shape[::-1]) - 1).T
        is_bare = (self._levels[rows, columns] == self.layers - 1) & (self.layers > 1)
        seen = np.vstack([top[is_there], beneath[is_bare]])
        layers = (*reversed(full), int(is_there.sum()))
        downwards = [top[is_there], *((beneath, top)[below % 2] for below in range(self.layers - 1))]
        hanging = sum(_hanging(upper, lower) for upper, lower in pairwise(downwards))
        return Fit(plan, layers, float(misfit), self._seams_around(seen), _middles(seen) - 0.5, hanging)

    def _seams_around(self, cartons: Array) -> float:
        if not len(cartons):
            return 0.0
        along = self._seams.within(cartons - 2 * _INWARDS) - self._seams.within(cartons + 2 * _INWARDS)
        area = 8 * (cartons[:, 2:] - cartons[:, :2]).sum()
        return float(along.sum() / max(area * self._mean_seam, 1e-6))


def _hanging(upper: Array, lower: Array) -> int:
    """How many cartons of a layer have too little of the one below to stand on."""
    shared = np.minimum(upper[:, None, 2:], lower[:, 2:]) - np.maximum(upper[:, None, :2], lower[:, :2])
    supported = shared.clip(0).prod(axis=2).sum(axis=1) / (upper[:, 2:] - upper[:, :2]).prod(axis=1)
    return int((supported < _LEAST_SUPPORT).sum())


def _seams_in(color: Array) -> Array:
    """Thin, straight, dark lines."""
    brightness = np.log(cv2.cvtColor(color, cv2.COLOR_BGR2GRAY) + np.float32(8))
    lines = [
        cv2.morphologyEx(cv2.blur(brightness, along), cv2.MORPH_BLACKHAT, np.ones(across, np.uint8))
        for along, across in (
            ((1, _ALONG_A_SEAM_CELLS), (1, _SEAM_CELLS)),
            ((_ALONG_A_SEAM_CELLS, 1), (_SEAM_CELLS, 1)),
        )
    ]
    return np.asarray(np.maximum(*lines).clip(0, _DARKEST_SEAM) ** 2)


def _span(filled: Array, narrowest: float) -> tuple[float, float]:
    """Without frayed edges."""
    places = np.flatnonzero(filled >= min(0.7 * narrowest, filled.max()))
    return float(places[0]), float(places[-1] + 1)


def _middles(boxes: Array) -> Array:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)
