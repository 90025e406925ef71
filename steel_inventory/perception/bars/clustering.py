"""From the network's candidate cells to one centre for each bar."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES, Region
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.neighbours import Neighbours
from steel_inventory.perception.odds import expit, logit, softmax

MIN_CANDIDATE = 0.05
_SAME_BAR_WITHIN = 0.32, 0.55  # of the size, or of the narrow side if that is less
_BESIDE_WITHIN = 2.0  # in bar sizes
_THIN_FROM = 1.8  # size over narrow side
_AROUND = np.indices((3, 3)).reshape(2, 9, 1)


@dataclass(frozen=True)
class Centres:
    xy: Array
    sizes: Array
    narrows: Array  # the narrow side: how near a neighbour's centre can be
    scores: Array
    shapes: Array  # a probability for each of SHAPES

    @staticmethod
    def none() -> "Centres":
        return Centres(np.zeros((0, 2)), np.zeros(0), np.zeros(0), np.zeros(0), np.zeros((0, len(SHAPES))))

    @staticmethod
    def at(xy: Array, widths: Array, scores: Array) -> "Centres":
        """Places of no known shape."""
        return Centres(xy, widths, widths, scores, np.zeros((len(xy), len(SHAPES))))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def widths(self) -> Array:
        widths: Array = np.sqrt(self.sizes * self.narrows)
        return widths

    @property
    def are_tubes(self) -> Array:
        return np.char.endswith(np.array(SHAPES)[self.shapes.argmax(axis=1)], "tube")

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.xy)

    def nearest_to(self, xy: Array) -> tuple[Array, Array]:
        """Distances and indices. Without any centres, infinity and one past the last."""
        distances, indices = self.neighbours.nearest(xy)
        return distances[:, 0], indices[:, 0]

    def beside(self, bars: "Centres") -> Array:
        """Which of these lie in or at the edge of a bundle of `bars`."""
        return self.within(bars, _BESIDE_WITHIN)

    def within(self, others: "Centres", sizes: float) -> Array:
        """Which of these lie within so many of its sizes from the nearest of `others`."""
        distances, nearest = others.nearest_to(self.xy)
        near: Array = distances < sizes * np.append(others.sizes, 0)[nearest]
        return near

    def inside(self, box: Region) -> Array:
        return np.asarray(((self.xy >= box[:2]) & (self.xy < np.add(box[:2], box[2:]))).all(axis=1))

    def joined(self, others: "Centres") -> "Centres":
        names = [field.name for field in fields(self)]
        return Centres(*(np.concatenate([getattr(self, name), getattr(others, name)]) for name in names))

    def where(self, chosen: Array) -> "Centres":
        return Centres(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def mapped(self, scale_xy: Array, shift_xy: tuple[int, int] = (0, 0)) -> "Centres":
        sizes, narrows = self.sizes * scale_xy.mean(), self.narrows * scale_xy.mean()
        return Centres(self.xy * scale_xy + shift_xy, sizes, narrows, self.scores, self.shapes)


def cluster(maps: Array) -> Centres:
    """Each candidate votes for a centre. The votes near a peak make one bar, unless a stronger one is by."""
    centred = maps[layout.CENTRED]
    rows, columns = np.nonzero(centred > logit(MIN_CANDIDATE))
    if not len(rows):
        return Centres.none()
    order = np.argsort(-centred[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    weights, cells = expit(centred[rows, columns]), maps[:, rows, columns].T
    votes = (np.column_stack([columns, rows]) + 0.5 + cells[:, layout.OFFSET]) * layout.STRIDE
    widths = layout.BAR_WIDTH_PX * np.exp(cells[:, layout.LOG_WIDTH])
    slenderness = np.exp(cells[:, layout.LOG_SLENDERNESS].clip(0))
    sizes, narrows = widths * slenderness, widths / slenderness
    reach = _reach(sizes, narrows)

    peaks = _peaks(rows, columns, votes, reach)
    peaks = peaks[strongest_apart(votes[peaks], reach[peaks])]
    distances, bars = (column[:, 0] for column in Neighbours(votes[peaks]).nearest(votes))
    voters = np.flatnonzero(distances <= reach[peaks][bars])
    voters = voters[np.argsort(bars[voters], kind="stable")]  # bar by bar, each one's strongest first
    ballots = np.bincount(bars[voters])
    first, weights = np.cumsum(ballots) - ballots, weights[voters]
    described = np.column_stack([votes, sizes, narrows, softmax(cells[:, layout.SHAPE], axis=1)])[voters]
    table = np.add.reduceat(weights[:, None] * described, first) / np.add.reduceat(weights, first)[:, None]

    # An isolated candidate scores half, except on a thin bar, whose middle may fit only one cell.
    has_second = ballots > 1
    best, second = weights[first], weights[first + has_second] * has_second
    scores = np.where(sizes[peaks] > _THIN_FROM * narrows[peaks], best, (best + second) / 2)
    return Centres(table[:, :2], table[:, 2], table[:, 3], scores.astype(float), table[:, 4:])


def _peaks(rows: Array, columns: Array, votes: Array, reach: Array) -> Array:
    """Of candidates from the strongest down, those with no stronger one beside them that votes alike.

    A half-hidden end makes no peak of its own in the scores, but its cells vote for another centre.
    """
    own = np.arange(len(rows))
    ranks = np.full((rows.max() + 3, columns.max() + 3), len(rows) - 1)
    ranks[rows + 1, columns + 1] = own
    beside = ranks[rows + _AROUND[0], columns + _AROUND[1]]
    x, y = np.ascontiguousarray(votes.T)
    alike = (x[beside] - x) ** 2 + (y[beside] - y) ** 2 <= reach**2
    return np.flatnonzero(~((beside < own) & alike).any(axis=0))


def averaged(first: Centres, second: Centres, boxes: list[Region], weight_of_second: float) -> Centres:
    """Two looks as one, of which the second saw only `boxes`. One that lacks an end scores it 0."""
    both = first.joined(second)
    order = np.argsort(-both.scores, kind="stable")
    ends = both.where(order[strongest_apart(both.xy[order], _reach(both.sizes, both.narrows)[order])])
    scores = np.zeros((2, len(ends)))
    for look, its_scores in zip((first, second), scores, strict=True):
        np.maximum.at(its_scores, ends.nearest_to(look.xy)[1], look.scores)
    # At a box's border, one look may place an end inside it and the other outside.
    seen_twice = (scores[1] > 0) | _well_inside(ends, boxes)
    return replace(
        ends,
        scores=np.where(seen_twice, [1 - weight_of_second, weight_of_second] @ scores, scores.max(axis=0)),
    )


def _well_inside(ends: Centres, boxes: list[Region]) -> Array:
    left, top, width, height = np.transpose(boxes)[:, :, None]
    x, y = ends.xy.T
    to_border = np.minimum.reduce([x - left, y - top, left + width - x, top + height - y])
    return np.asarray((to_border > _reach(ends.sizes, ends.narrows)).any(axis=0))


def _reach(sizes: Array, narrows: Array) -> Array:
    reach: Array = np.minimum(_SAME_BAR_WITHIN[0] * sizes, _SAME_BAR_WITHIN[1] * narrows)
    return reach


def strongest_apart(xy: Array, reach: Array) -> Array:
    """Of places listed from the strongest down, those that are not in the reach of a stronger one."""
    pairs = np.column_stack(Neighbours(xy).within(xy, reach, expected=3))
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    kept = np.ones(len(xy), bool)
    for stronger, weaker in sorted(pairs.tolist()):
        if kept[stronger]:
            kept[weaker] = False
    return kept
