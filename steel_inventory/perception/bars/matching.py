"""Which end in one photo of a bundle is which in another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from scipy.sparse import csr_matrix, hstack, identity
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import rescale
from steel_inventory.perception.bars.patches import normalised, patches_at

_FEATURE_WIDTH_PX, _MAX_FEATURE_PIXELS, _MAX_FEATURES = 48.0, 2.5e6, 6000
_DISTINCT_BELOW = 0.85  # the best match's distance over the second best's
_MIN_FEATURES = 12
# In bar widths. Ends stick out unevenly, so each lies off the bundle's plane, but on its epipolar line.
_OFF_THE_PLANE, _OFF_THE_LINE = 1.5, 0.06
_SPREAD_ALONG, _SPREAD_ACROSS = 0.7, 0.2
_CANDIDATES, _NEIGHBOURS = 14, 5
_PATCH_PX, _PATCH_WIDTHS = 12, 0.8
_SHIFTS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]) * 0.08
_COST_OF_UNLIKENESS, _COST_OF_NO_MATCH = 5.0, 11.0


@dataclass(frozen=True, eq=False)
class EndsInPhoto:
    color: Color
    xy: Array
    sizes: Array
    chances: Array  # of being real

    @cached_property
    def width_px(self) -> float:
        return float(np.median(self.sizes))

    @cached_property
    def features(self) -> tuple[Array, Array]:
        """RootSIFT on the faces alone: the yard behind is the same for every bundle."""
        margin = 2 * self.width_px
        corner, far = (
            (self.xy.min(axis=0) - margin).clip(0).astype(int),
            (self.xy.max(axis=0) + margin).astype(int),
        )
        part = self.color[corner[1] : far[1], corner[0] : far[0]]
        zoom = min(_FEATURE_WIDTH_PX / self.width_px, 2.0, np.sqrt(_MAX_FEATURE_PIXELS / part[..., 0].size))
        grey = cv2.cvtColor(rescale(part, zoom), cv2.COLOR_BGR2GRAY)
        faces = np.zeros_like(grey)
        for x, y, size in np.column_stack([self.xy - corner, self.sizes]) * zoom:
            cv2.circle(faces, (int(x), int(y)), int(0.55 * size), (255,), -1)
        points, descriptors = cv2.SIFT.create(_MAX_FEATURES, contrastThreshold=0.02).detectAndCompute(
            grey, faces
        )
        if not points:
            return np.zeros((0, 2)), np.zeros((0, 128), np.float32)
        rooted = np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))
        return (np.array([point.pt for point in points]) + 0.5) / zoom + corner, rooted


@dataclass(frozen=True)
class Match:
    partners: Array  # for each end of the second photo: its index in the first, or -1
    likeness: Array  # the correlation of each with its partner


def match_ends(first: EndsInPhoto, second: EndsInPhoto) -> Match | None:
    """None if the photos have too little in common to be laid over each other."""
    source, target = _matching_features(second, first)
    if len(source) < _MIN_FEATURES:
        return None
    plane, on_plane = fitted(cv2.findHomography, source, target, _OFF_THE_PLANE * first.width_px / 2)
    if plane is None or on_plane.sum() < _MIN_FEATURES:
        return None
    near = np.linalg.norm(_through(plane, source) - target, axis=1) < 2 * _OFF_THE_PLANE * first.width_px
    source, target = source[near], target[near]
    fundamental, on_line = fitted(cv2.findFundamentalMat, source, target, _OFF_THE_LINE * first.width_px)
    # There is none where the camera only turned, and then the plane explains everything.
    if fundamental is not None and on_line.sum() >= _MIN_FEATURES:
        source, target = source[on_line.ravel() > 0], target[on_line.ravel() > 0]
    else:
        fundamental = None

    expected = _carried_over(second.xy, plane, source, target)
    _, candidates = cKDTree(first.xy).query(expected, k=list(range(1, min(_CANDIDATES, len(first.xy)) + 1)))
    apart = np.linalg.norm(first.xy[candidates] - expected[:, None], axis=2) / first.width_px
    across = apart if fundamental is None else _off_the_lines(fundamental, second.xy, first.xy[candidates])
    across = across / (1 if fundamental is None else first.width_px)
    likeness = _likeness(first, second, plane, np.asarray(candidates))
    costs = 2 * np.log1p((apart / _SPREAD_ALONG) ** 2) + 2 * np.log1p((across / _SPREAD_ACROSS) ** 2)
    costs += _COST_OF_UNLIKENESS * (1 - likeness) + 2 * (1 - first.chances[candidates])
    partners = _cheapest_pairs(
        costs, np.asarray(candidates), len(first.xy), _COST_OF_NO_MATCH * (0.7 + 0.3 * second.chances)
    )
    return Match(partners, (likeness * (candidates == partners[:, None])).sum(axis=1))


def fitted(
    find: Callable[..., Any], source: Array, target: Array, within_px: float
) -> tuple[Array | None, Array]:
    """A homography or a fundamental matrix, if there is one, and which pairs of points fit it."""
    try:
        matrix, fits = find(source, target, cv2.USAC_MAGSAC, within_px)
    except cv2.error:  # some degenerate points trip an assertion, where others just give no matrix
        return None, np.zeros(len(source), np.uint8)
    return matrix, fits


def laid_over(xy: Array, source: Array, target: Array) -> Array:
    """Places of one photo in another's pixels, given some that are known in both."""
    affine = np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target, rcond=None)[0]
    return _carried_over(xy, np.vstack([affine.T, [0, 0, 1]]), source, target)


def _matching_features(one: EndsInPhoto, other: EndsInPhoto) -> tuple[Array, Array]:
    (points, descriptors), (other_points, other_descriptors) = one.features, other.features
    if min(len(points), len(other_points)) < 2:
        return points[:0], other_points[:0]
    pairs = cv2.BFMatcher().knnMatch(descriptors, other_descriptors, k=2)
    # One match for each target: many that share one would fit a homography that collapses the picture.
    distinct = {
        tuple(other_points[best.trainIdx].round()): (best.queryIdx, best.trainIdx)
        for best, next_best in sorted(pairs, key=lambda pair: -pair[0].distance)
        if best.distance < _DISTINCT_BELOW * next_best.distance
    }
    indices, other_indices = np.array(list(distinct.values()), int).reshape(-1, 2).T
    return points[indices], other_points[other_indices]


def _through(homography: Array, xy: Array) -> Array:
    return np.asarray(cv2.perspectiveTransform(xy[None].astype(float), homography)[0])


def _carried_over(xy: Array, plane: Array, source: Array, target: Array) -> Array:
    """By the plane, and as far off it as the known points nearby."""
    _, near = cKDTree(source).query(xy, k=list(range(1, min(_NEIGHBOURS, len(source)) + 1)))
    carried: Array = _through(plane, xy) + np.median((target - _through(plane, source))[near], axis=1)
    return carried


def _off_the_lines(fundamental: Array, source: Array, targets: Array) -> Array:
    lines = np.column_stack([source, np.ones(len(source))]) @ fundamental.T
    lines /= np.linalg.norm(lines[:, :2], axis=1, keepdims=True)
    distances: Array = np.abs((targets * lines[:, None, :2]).sum(axis=2) + lines[:, 2:])
    return distances


def _likeness(first: EndsInPhoto, second: EndsInPhoto, plane: Array, candidates: Array) -> Array:
    """The correlation of each of the second photo's faces with each of its candidates."""
    step = _PATCH_WIDTHS * first.width_px / _PATCH_PX
    upright = np.broadcast_to(step * np.eye(2), (len(first.xy), 2, 2))
    faces = normalised(patches_at(first.color, first.xy, upright, _PATCH_PX))[candidates]
    here = _through(plane, second.xy)
    to_first = np.stack([_through(plane, second.xy + along) - here for along in np.eye(2)], axis=2)
    steps = np.tile(step * np.linalg.pinv(to_first), (len(_SHIFTS), 1, 1))
    shifted = (second.xy + _SHIFTS[:, None] * second.width_px).reshape(-1, 2)
    others = normalised(patches_at(second.color, shifted, steps, _PATCH_PX)).reshape(
        len(_SHIFTS), len(here), -1
    )
    best: Array = np.einsum("ecp,sep->sec", faces, others).max(axis=0)
    return best


def _cheapest_pairs(costs: Array, candidates: Array, targets: int, cost_of_none: Array) -> Array:
    rows = np.repeat(np.arange(len(costs)), costs.shape[1])
    options = csr_matrix((costs.ravel() + 1, (rows, candidates.ravel())), (len(costs), targets))
    unmatched = identity(len(costs), format="csr").multiply(cost_of_none[:, None] + 1)
    _, chosen = min_weight_full_bipartite_matching(hstack([options, unmatched], format="csr"))
    return np.where(chosen < targets, chosen, -1)
