"""What a camera sees of a bundle: for each pixel, which bar, which part of it, and how far back."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array
from steel_inventory.learning.synthetic.bar_ends import BarEnds
from steel_inventory.learning.synthetic.textures import SUBPIXEL_BITS, fixed_point

FACE, BORE, SHAFT = range(3)
_NEAR_SECTIONS = np.arange(0, 3.6, 0.12)
_OUTER_SECTIONS = np.r_[_NEAR_SECTIONS, 3.6:15:0.2]
_INNER_SECTIONS = np.r_[_NEAR_SECTIONS, 3.6:15:1.0]


@dataclass(frozen=True)
class Projection:
    """A pinhole camera whose vanishing point is where the bars' shafts run to."""

    middle: Array
    vanishing: Array
    to_pixels: Array  # 2 x 2, at the bundle's front
    distance: float

    def __call__(self, points: Array, depth: Array) -> Array:
        front = self.middle + points @ self.to_pixels
        pixels: Array = self.vanishing + (front - self.vanishing) * self.distance / (self.distance + depth)
        return pixels

    def inverse(self, pixels: Array, depth: Array) -> Array:
        front = self.vanishing + (pixels - self.vanishing) * (self.distance + depth) / self.distance
        points: Array = (front - self.middle) @ np.linalg.inv(self.to_pixels)
        return points


@dataclass(frozen=True)
class Surface:
    """The pixels that show steel, as flat arrays."""

    picture_shape: tuple[int, int]
    rows: Array
    columns: Array
    bar: Array
    part: Array
    depth: Array  # behind the bundle's front, in bar widths
    local: Array  # from the bar's axis, in bar widths


def look_at(ends: BarEnds, recess: Array, project: Projection, width: int, height: int) -> Surface:
    """Fill the bars' cross-sections from far to near."""
    neighbours = cKDTree(ends.centres).query_ball_point(ends.centres, 2.2, return_length=True)
    is_outer = neighbours < 0.85 * np.quantile(neighbours, 0.8) + 1
    sections = [_OUTER_SECTIONS if outer else _INNER_SECTIONS for outer in np.ravel(is_outer)]
    bars = np.repeat(np.arange(len(recess)), [len(behind) for behind in sections])
    behind = np.concatenate(sections)
    depths = recess[bars] + behind
    outlines = fixed_point(project((ends.centres[:, None] + ends.outlines)[bars], depths[:, None, None]))
    bores = None
    if ends.bores is not None:
        bores = fixed_point(project(ends.centres[:, None] + ends.bores, recess[:, None, None]))

    owner = np.full((height, width), -1, np.int32)
    fill = cv2.fillPoly if ends.shape == "angle" else _fill_convex
    for index in np.argsort(-depths).tolist():
        fill(owner, [outlines[index]], (2 * index,), cv2.LINE_8, SUBPIXEL_BITS)
        if bores is not None and behind[index] == 0:
            fill(owner, [bores[bars[index]]], (2 * index + 1,), cv2.LINE_8, SUBPIXEL_BITS)

    rows, columns = np.nonzero(owner >= 0)
    section, in_bore = np.divmod(owner[rows, columns], 2)
    bar, depth = bars[section], depths[section]
    local = project.inverse(np.stack([columns, rows], axis=1), depth[:, None]) - ends.centres[bar]
    part = np.where(behind[section] > 0, SHAFT, in_bore)
    return Surface(
        (height, width), rows, columns, bar, part, depth.astype(np.float32), local.astype(np.float32)
    )


def _fill_convex(image: Array, outlines: list[Array], value: tuple[int], line: int, shift: int) -> None:
    cv2.fillConvexPoly(image, outlines[0], value, line, shift)
