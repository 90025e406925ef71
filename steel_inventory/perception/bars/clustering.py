"""From the network's candidate cells to one centre for each bar."""

from dataclasses import dataclass, fields

import cv2
import numpy as np
from scipy.spatial import cKDTree
from scipy.special import expit, softmax

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES
from steel_inventory.perception.bars import layout

_MIN_CANDIDATE = 0.06
_SAME_BAR_WITHIN = 0.35, 0.55  # of the size, or of the narrow side if that is less
_BESIDE_WITHIN = 2.0  # in bar sizes
_THIN_FROM = 1.8  # size over narrow side
_VOTES_IN_SCORE = 2  # so an isolated candidate scores half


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

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def gauges(self) -> Array:
        gauges: Array = np.sqrt(self.sizes * self.narrows)
        return gauges

    @property
    def are_tubes(self) -> Array:
        return np.char.endswith(np.array(SHAPES)[self.shapes.argmax(axis=1)], "tube")

    @property
    def tree(self) -> cKDTree:
        return cKDTree(self.xy)

    def nearest_to(self, xy: Array) -> tuple[Array, Array]:
        """Distances and indices. Without any centres, infinity and one past the last."""
        distances, indices = self.tree.query(xy)
        return np.asarray(distances), np.asarray(indices)

    def beside(self, bars: "Centres") -> Array:
        """Which of these lie in or at the edge of a bundle of `bars`."""
        distances, nearest = bars.nearest_to(self.xy)
        near: Array = distances < _BESIDE_WITHIN * np.append(bars.sizes, 0)[nearest]
        return near

    def joined(self, others: "Centres") -> "Centres":
        names = [field.name for field in fields(self)]
        return Centres(*(np.concatenate([getattr(self, name), getattr(others, name)]) for name in names))

    def where(self, chosen: Array) -> "Centres":
        return Centres(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def mapped(self, scale_xy: Array, shift_xy: tuple[int, int] = (0, 0)) -> "Centres":
        sizes, narrows = self.sizes * scale_xy.mean(), self.narrows * scale_xy.mean()
        return Centres(self.xy * scale_xy + shift_xy, sizes, narrows, self.scores, self.shapes)


def cluster(maps: Array) -> Centres:
    """Each candidate votes for a centre. From the strongest peak down, the votes near it make one bar."""
    centred = expit(maps[layout.CENTRED])
    rows, columns = np.nonzero(centred > _MIN_CANDIDATE)
    order = np.argsort(-centred[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    weights, cells = centred[rows, columns], maps[:, rows, columns].T
    votes = (np.column_stack([columns, rows]) + 0.5 + cells[:, layout.OFFSET]) * layout.STRIDE
    gauges = layout.GAUGE_PX * np.exp(cells[:, layout.LOG_GAUGE])
    slenderness = np.exp(cells[:, layout.LOG_SLENDERNESS].clip(0))
    sizes, narrows = gauges * slenderness, gauges / slenderness
    peaks = np.flatnonzero(weights == cv2.dilate(centred, np.ones((3, 3), np.uint8))[rows, columns])
    described = np.column_stack([votes, sizes, narrows, softmax(cells[:, layout.SHAPE], axis=1)])

    reach = np.minimum(_SAME_BAR_WITHIN[0] * sizes, _SAME_BAR_WITHIN[1] * narrows)
    tree, free = cKDTree(votes), np.ones(len(votes), bool)
    means, scores = [], []
    for peak in peaks:
        if free[peak]:
            near = np.array(tree.query_ball_point(votes[peak], reach[peak]))
            members = np.sort(near[free[near]])
            free[members] = False
            means.append(weights[members] @ described[members] / weights[members].sum())
            # Only one cell may fit on the middle of a thin bar.
            needed = 1 if sizes[peak] > _THIN_FROM * narrows[peak] else _VOTES_IN_SCORE
            scores.append(weights[members[:needed]].sum() / needed)
    table = np.array(means).reshape(-1, described.shape[1])
    return Centres(table[:, :2], table[:, 2], table[:, 3], np.array(scores), table[:, 4:])
