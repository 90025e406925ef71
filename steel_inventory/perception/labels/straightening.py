"""A region of a picture, drawn again as if seen from straight ahead, and lit evenly."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.resizing import resize
from steel_inventory.perception.labels.finder import Region
from steel_inventory.perception.labels.symbologies import Family

_FINEST_MODULE_PX = 4.0  # more detail than this is only noise
_QUIET_MODULES = {Family.LINEAR: (18, 0), Family.MATRIX: (5, 5), Family.STACKED: (14, 4)}
_LEAST_ANGLE_DEG = 40  # between a matrix code's rows and its columns


@dataclass(frozen=True)
class Straightened:
    """A frame in modules, whose x runs across the bars or along the rows."""

    crop: Array
    to_crop: Array  # 2x3
    to_picture: Array  # 2x3
    width: float
    height: float

    @staticmethod
    def of(grey: Array, region: Region) -> "Straightened":
        quiet = np.array(_QUIET_MODULES[region.family])
        crop, picture_to_crop = _cut_out(grey, region, 1.5 * quiet.max() * region.module_px + region.cell_px)
        # Smoothed, since the dots of a dotted matrix code line up diagonally too.
        smoothing = 0.35 * region.module_px * picture_to_crop[0, 0] if region.family is Family.MATRIX else 0.6
        turn = _edge_directions(crop, transformed(region.outline, picture_to_crop), smoothing)
        axes = _axes(turn, region) * region.module_px
        in_modules = region.outline @ np.linalg.inv(axes).T
        start, end = in_modules.min(axis=0) - quiet, in_modules.max(axis=0) + quiet
        to_picture = np.column_stack([axes, axes @ start])
        width, height = (end - start).tolist()
        return Straightened(
            crop, picture_to_crop @ np.vstack([to_picture, [0, 0, 1]]), to_picture, width, height
        )

    def drawn(self, px_across: float, px_down: float) -> Array:
        """With this many pixels for each module."""
        size = max(1, round(self.width * px_across)), max(1, round(self.height * px_down))
        to_crop = self.to_crop / [px_across, px_down, 1]
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(self.crop, to_crop, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        )

    def in_picture(self, modules: Array) -> Array:
        return transformed(modules, self.to_picture)


def transformed(points: Array, affine: Array) -> Array:
    return np.asarray(points @ affine[:, :2].T + affine[:, 2], np.float32)


def levelled(grey: Array, window: tuple[int, int], faintest: float = 0.2) -> Array:
    """About -1 for ink and 1 for paper, judged within a window of this width and height.

    `faintest` is the least contrast that is taken for print, as a share of the usual one.
    """
    box = np.ones(window[::-1], np.uint8)
    darkest, lightest = (
        cv2.blur(extreme(grey, box), window).astype(np.float32) for extreme in (cv2.erode, cv2.dilate)
    )
    half_range = (lightest - darkest) / 2
    # Blank paper has no range of its own, and its noise must not be stretched into ink.
    least = max(1.0, faintest * float(half_range.mean()))
    return np.asarray(1 + (grey - lightest) / np.maximum(half_range, least))


def sharpened(level: Array, sigma_px: tuple[float, float], amount: float) -> Array:
    if not amount:
        return level
    soft = cv2.GaussianBlur(level, (0, 0), sigma_px[0], sigmaY=sigma_px[1])
    return np.asarray(cv2.addWeighted(level, 1 + amount, soft, -amount, 0))


def _cut_out(grey: Array, region: Region, margin_px: float) -> tuple[Array, Array]:
    left, top = np.maximum(region.outline.min(axis=0) - margin_px, 0).astype(int)
    right, bottom = (region.outline.max(axis=0) + margin_px).astype(int)
    part = grey[min(top, len(grey) - 1) : bottom + 1, min(left, grey.shape[1] - 1) : right + 1]
    factor = 2 ** -max(0, math.floor(math.log2(region.module_px / _FINEST_MODULE_PX * 1.4)))
    crop = resize(part, max(1, int(part.shape[1] * factor)), max(1, int(part.shape[0] * factor)))
    across, down = crop.shape[1] / part.shape[1], crop.shape[0] / part.shape[0]
    return crop, np.array([[across, 0, (0.5 - left) * across - 0.5], [0, down, (0.5 - top) * down - 0.5]])


def _edge_directions(crop: Array, outline: Array, smoothing_px: float) -> Array:
    """For each degree from 0 to 179, how much edge faces that way within the outline."""
    left, top, width, height = cv2.boundingRect(
        outline.clip(0, np.array(crop.shape[::-1]) - 1).astype(np.int32)
    )
    part = cv2.GaussianBlur(crop[top : top + height, left : left + width], (0, 0), smoothing_px)
    inside = cv2.fillConvexPoly(np.zeros_like(part), (outline - [left, top]).astype(np.int32), (1,))
    across, down = cv2.Scharr(part, cv2.CV_32F, 1, 0), cv2.Scharr(part, cv2.CV_32F, 0, 1)
    strength, degrees = cv2.cartToPolar(across, down, angleInDegrees=True)
    totals = np.bincount((degrees + 0.5).astype(np.intp).ravel(), (strength**2 * inside).ravel(), 540)
    wrapped = np.tile(totals.reshape(3, 180).sum(axis=0), 3)
    return np.convolve(wrapped, np.hanning(17), "same")[180:360]


def _axes(edges: Array, region: Region) -> Array:
    """As columns, the steps in the picture that cross one pixel's width of bars, and one of rows."""
    first = int(edges.argmax())
    across = np.array([math.cos(math.radians(first)), math.sin(math.radians(first))])
    along = np.array([-across[1], across[0]])
    if region.family is Family.MATRIX:
        others = np.arange(_LEAST_ANGLE_DEG, 181 - _LEAST_ANGLE_DEG)
        second = math.radians(first + others[edges[(first + others) % 180].argmax()])
        return np.linalg.inv(np.array([across, [math.cos(second), math.sin(second)]]))
    # Seen aslant, a code's length is not square to its bars.
    spread = np.cov(region.cells @ across, region.cells @ along)
    shear = spread[0, 1] / (spread[0, 0] + region.cell_px**2)
    return np.column_stack([across + shear * along, along])
