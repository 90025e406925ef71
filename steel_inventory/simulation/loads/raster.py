"""The inner loops of the renderer, compiled by Numba."""

import numpy as np
from numba import njit

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.domain.poses import pose_from
from steel_inventory.simulation.loads.solids import transformed

_NEAR_M = 0.02
_FAR_ABOVE_M = 200.0


def rasterise(
    triangles: Array, pose: Array, lens: Intrinsics, width: int, height: int
) -> tuple[Array, Array]:
    """Each pixel's depth in metres and its triangle; 0 and -1 where there is none."""
    nearness, shown = np.zeros((height, width), np.float32), np.full((height, width), -1, np.int32)
    pinhole = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    _draw(transformed(triangles, pinhole @ np.linalg.inv(pose)), nearness, shown)
    return np.divide(1, nearness, out=nearness, where=shown >= 0), shown


def from_above(triangles: Array, cell_m: float, columns: int, rows: int) -> tuple[Array, Array]:
    """Heights and triangles on a grid about the origin, laid out as a `Surface` is."""
    focal = _FAR_ABOVE_M / cell_m
    lens = Intrinsics(focal, focal, (columns - 1) / 2, (rows - 1) / 2)
    depth_m, shown = rasterise(triangles, pose_from((0, 0, _FAR_ABOVE_M), (np.pi, 0, 0)), lens, columns, rows)
    return np.where(shown >= 0, _FAR_ABOVE_M - depth_m, 0).astype(np.float32), shown


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _draw(triangles: Array, nearness: Array, shown: Array) -> None:
    """Corners are homogeneous pixels, so a triangle that reaches behind the camera needs no clipping."""
    height, width = shown.shape
    edges = np.empty((3, 3))
    for index in range(len(triangles)):
        corners = triangles[index]
        left, right, top, bottom, behind = 1e9, -1e9, 1e9, -1e9, 0
        for k in range(3):
            if corners[k, 2] < _NEAR_M:
                behind += 1
            else:
                x, y = corners[k, 0] / corners[k, 2], corners[k, 1] / corners[k, 2]
                left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        if behind:
            left, right, top, bottom = 0.0, float(width), 0.0, float(height)
        if behind == 3 or right < 0 or left > width or bottom < 0 or top > height:
            continue
        for k in range(3):
            a, b = (k + 1) % 3, (k + 2) % 3
            for axis in range(3):
                u, v = (axis + 1) % 3, (axis + 2) % 3
                edges[k, axis] = corners[a, u] * corners[b, v] - corners[a, v] * corners[b, u]
        volume = edges[0, 0] * corners[0, 0] + edges[0, 1] * corners[0, 1] + edges[0, 2] * corners[0, 2]
        if volume >= 0:
            continue  # it faces away
        for k in range(3):
            for axis in range(3):
                edges[k, axis] /= volume
        _fill(
            edges,
            index,
            max(left, 0),
            min(right, width - 1),
            max(top, 0),
            min(bottom, height - 1),
            nearness,
            shown,
        )


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _fill(
    edges: Array,
    index: int,
    left: float,
    right: float,
    top: float,
    bottom: float,
    nearness: Array,
    shown: Array,
) -> None:
    slope = edges[0, 0] + edges[1, 0] + edges[2, 0]
    for row in range(int(np.ceil(top)), int(np.floor(bottom)) + 1):
        first, last, offset = left, right, 0.0
        for k in range(3):
            at_zero = edges[k, 1] * row + edges[k, 2]
            offset += at_zero
            if edges[k, 0] > 0:
                first = max(first, -at_zero / edges[k, 0])
            elif edges[k, 0] < 0:
                last = min(last, -at_zero / edges[k, 0])
            elif at_zero < 0:
                last = -1.0
        if first <= last + 1e-6:
            for column in range(int(np.ceil(first - 1e-6)), int(np.floor(last + 1e-6)) + 1):
                near = slope * column + offset
                if near > nearness[row, column]:
                    nearness[row, column], shown[row, column] = near, index


@njit(cache=True, nogil=True, fastmath=True)  # type: ignore[untyped-decorator]
def shade(
    depth_m: Array, shown: Array, rays: Array, eye: Array, normals: Array, looks: Array, texture: Array
) -> tuple[Array, Array]:
    """Colour, and the share of a laser's light that comes back, under a lamp at the camera.

    `looks` has a row a triangle: lit blue, green and red, shine, mottle, texels a metre and reflectance.
    """
    height, width = shown.shape
    color, echo = np.full((height, width, 3), 60, np.uint8), np.zeros((height, width), np.float32)
    wrap = len(texture) - 1
    for row in range(height):
        for column in range(width):
            index = shown[row, column]
            if index < 0:
                continue
            x, y, z = rays[row, column, 0], rays[row, column, 1], rays[row, column, 2]
            along = x * normals[index, 0] + y * normals[index, 1] + z * normals[index, 2]
            facing = abs(along) / np.sqrt(x * x + y * y + z * z)
            depth, shine, texels = depth_m[row, column], looks[index, 3], looks[index, 5]
            up = eye[2] + z * depth
            u, v = (
                (eye[0] + x * depth + 0.8 * up + 50) * texels,
                (eye[1] + y * depth + 0.6 * up + 50) * texels,
            )
            grain = 1 + looks[index, 4] * texture[int(v) & wrap, int(u) & wrap]
            mirrored = facing**8
            light, glint = grain * (0.7 + 0.3 * facing), 70 * shine * mirrored**4
            for channel in range(3):
                color[row, column, channel] = min(255.0, max(0.0, looks[index, channel] * light + glint))
            echo[row, column] = looks[index, 6] * facing * (1 - shine + shine * mirrored) / (depth * depth)
    return color, echo
