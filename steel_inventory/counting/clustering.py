"""From the network's candidate cells to one centre for each bar."""

from dataclasses import dataclass, fields

import cv2
import numpy as np
from scipy.spatial import cKDTree
from scipy.special import expit, softmax

from steel_inventory.arrays import Array
from steel_inventory.counting import layout

_MIN_CANDIDATE = 0.06
_SAME_BAR_WITHIN = 0.35  # in bar sizes
_VOTES_IN_SCORE = 2  # so an isolated candidate scores half


@dataclass(frozen=True)
class Centres:
    xy: Array
    sizes: Array
    scores: Array
    shapes: Array  # a probability for each of SHAPES

    def __len__(self) -> int:
        return len(self.scores)

    def where(self, chosen: Array) -> "Centres":
        return Centres(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def mapped(self, scale_xy: Array, shift_xy: tuple[int, int] = (0, 0)) -> "Centres":
        return Centres(self.xy * scale_xy + shift_xy, self.sizes * scale_xy.mean(), self.scores, self.shapes)


def cluster(maps: Array) -> Centres:
    """Each candidate votes for a centre. From the strongest peak down, the votes near it make one bar."""
    centred = expit(maps[layout.CENTRED])
    rows, columns = np.nonzero(centred > _MIN_CANDIDATE)
    order = np.argsort(-centred[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    weights, cells = centred[rows, columns], maps[:, rows, columns].T
    votes = (np.column_stack([columns, rows]) + 0.5 + cells[:, layout.OFFSET]) * layout.STRIDE
    sizes = layout.BAR_PX * np.exp(cells[:, layout.LOG_SIZE])
    peaks = np.flatnonzero(weights == cv2.dilate(centred, np.ones((3, 3), np.uint8))[rows, columns])
    described = np.column_stack([votes, sizes, softmax(cells[:, layout.SHAPE], axis=1)])

    tree, free = cKDTree(votes), np.ones(len(votes), bool)
    means, scores = [], []
    for peak in peaks:
        if free[peak]:
            near = np.array(tree.query_ball_point(votes[peak], _SAME_BAR_WITHIN * sizes[peak]))
            members = np.sort(near[free[near]])
            free[members] = False
            means.append(weights[members] @ described[members] / weights[members].sum())
            scores.append(weights[members[:_VOTES_IN_SCORE]].sum() / _VOTES_IN_SCORE)
    table = np.array(means).reshape(-1, described.shape[1])
    return Centres(table[:, :2], table[:, 2], np.array(scores), table[:, 3:])
