"""Which points of a picture lie near each other.

It stands on OpenCV, since loading SciPy for this takes longer than counting a photo.
"""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array

_EXACT_KD_TREE = {"algorithm": 4}


class Neighbours:
    def __init__(self, xy: Array) -> None:
        self._xy = np.ascontiguousarray(xy, np.float32)
        self._tree = cv2.flann_Index(self._xy, _EXACT_KD_TREE) if len(xy) else None  # type: ignore[attr-defined]

    def nearest(self, xy: Array, how_many: int = 1) -> tuple[Array, Array]:
        """Distances and indices, by place. Where the points run out: infinity, and one past the last."""
        distances = np.full((len(xy), how_many), np.inf)
        indices = np.full((len(xy), how_many), len(self._xy))
        if self._tree is not None and len(xy):
            found = min(how_many, len(self._xy))
            places = np.ascontiguousarray(xy, np.float32)
            indices[:, :found], squares = self._tree.knnSearch(places, found, params={})
            distances[:, :found] = np.sqrt(squares)
        return distances, indices

    def within(self, xy: Array, reach: Array | float, expected: int = 16) -> tuple[Array, Array]:
        """The index of a place and of a point, for each point that lies in a place's reach.

        It is quickest where most places have just under `expected` points in reach.
        """
        reaches = np.broadcast_to(reach, len(xy))[:, None]
        places, points = [np.zeros(0, int)], [np.zeros(0, int)]
        asking, how_many = np.arange(len(xy)), expected
        while len(asking):
            distances, indices = self.nearest(xy[asking], how_many)
            is_near = distances <= reaches[asking]
            may_have_more = is_near[:, -1]
            rows, columns = np.nonzero(is_near & ~may_have_more[:, None])
            places.append(asking[rows])
            points.append(indices[rows, columns])
            asking, how_many = asking[may_have_more], 4 * how_many
        return np.concatenate(places), np.concatenate(points)

    def count_within(self, xy: Array, reach: Array | float) -> Array:
        return np.bincount(self.within(xy, reach)[0], minlength=len(xy))

    def pairs_within(self, reach: Array | float, expected: int = 16) -> tuple[Array, Array]:
        """Each pair once, with the lower index first, if either point has the other in its reach."""
        pairs = np.sort(self.within(self._xy, reach, expected), axis=0)
        numbers = np.sort((pairs[0] * len(self._xy) + pairs[1])[pairs[0] != pairs[1]])
        return np.divmod(numbers[np.diff(numbers, prepend=-1) > 0], len(self._xy))


def linked_groups(points: int, first: Array, second: Array) -> Array:
    """For each point, the lowest index that a chain of links leads to."""
    groups = np.arange(points)
    while (groups[first] != groups[second]).any():
        ends = np.sort([groups[first], groups[second]], axis=0)
        np.minimum.at(groups, ends[1], ends[0])
        while (groups[groups] != groups).any():
            groups = groups[groups]
    return groups
