"""Whole scenes that share one background, with a real object of data/rgbd standing in each."""

from functools import cache

import cv2
import numpy as np

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.imaging.photos import read_frame

_LENS = Intrinsics(570, 570, 320, 240)
_DOWN_RAD, _CAMERA_HEIGHT_M, _WALL_M = np.radians(32), 0.42, 1.25


@cache
def _room():
    """A grained table before a papered wall, and the table's depth where the wall does not hide it."""
    rng, rays = np.random.default_rng(0), _LENS.rays(640, 480)
    down = rays[..., 1] * np.cos(_DOWN_RAD) + np.sin(_DOWN_RAD)
    ahead = np.cos(_DOWN_RAD) - rays[..., 1] * np.sin(_DOWN_RAD)
    table, wall = _CAMERA_HEIGHT_M / down, _WALL_M / ahead
    grain = cv2.resize(rng.uniform(0.75, 1.1, (90, 8)), (640, 480))[..., None] * (95, 135, 175)
    paper = cv2.resize(rng.uniform(120, 230, (12, 16, 3)), (640, 480), interpolation=cv2.INTER_NEAREST)
    return np.where((table < wall)[..., None], grain, paper).astype(np.uint8), 1000 * np.minimum(table, wall)


def _cut_out(crop):
    """The object stands on a turntable, which fills the crop's lowest rows."""
    height, width = crop.depth.shape
    rows, columns = np.indices(crop.depth.shape)
    pixels = np.dstack([rows, columns, np.ones_like(rows)])
    rim = (rows >= height - 3) | ((rows > 0.85 * height) & ((columns < 3) | (columns >= width - 3)))
    rim &= crop.depth > 0
    plane = np.linalg.lstsq(pixels[rim], 1 / crop.depth[rim], rcond=None)[0]
    nearer = pixels @ plane * crop.depth < 0.975
    near = np.percentile(crop.depth[crop.depth > 0], 10)
    solid = (nearer & (crop.depth > 0) & (crop.depth < near + 200)).astype(np.uint8)
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((3, 3)))
    )
    mask = labels == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()
    hull = cv2.fillConvexPoly(np.zeros_like(solid), cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8))), 1)
    return mask | ((hull > 0) & (crop.depth == 0))


def on_the_table(rng, *placed):
    """Each of `placed` is a crop's colour file, and the column and row at which the object stands."""
    color, depth = (each.copy() for each in _room())
    depth += rng.normal(0, 1.5, depth.shape)
    for path, column, row in placed:
        crop = read_frame(path)
        mask = _cut_out(crop)
        lowest = np.flatnonzero(mask.any(axis=1))[-1]
        foot = crop.depth[lowest - 2 : lowest + 1][mask[lowest - 2 : lowest + 1]]
        moved = crop.depth + (_room()[1][row, column] - 12 - np.median(foot[foot > 0]))
        top, left = row - lowest, column - mask.shape[1] // 2
        there = np.s_[top : top + mask.shape[0], left : left + mask.shape[1]]
        color[there][mask] = crop.color[mask]
        depth[there][mask] = np.where(crop.depth > 0, moved, 0)[mask]
    noisy = color * rng.uniform(0.9, 1.1) + rng.normal(0, 2, (480, 640, 1))
    return Frame(noisy.clip(0, 255).astype(np.uint8), depth.astype(np.uint16))


def anywhere(path, rng):
    return path, int(rng.integers(250, 390)), int(rng.integers(290, 330))
