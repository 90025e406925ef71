"""Between a posed view's pixels and the location's metres."""

from functools import lru_cache

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics


@lru_cache(maxsize=8)
def ray_slopes(lens: Intrinsics, width: int, height: int) -> tuple[Array, Array]:
    """For each pixel, how far its ray goes right and down for a metre ahead."""
    slopes: Array = lens.rays(width, height)[:, :, :2].astype(np.float32)
    if any(lens.distortion):
        straightened = cv2.undistortPoints(slopes.reshape(-1, 1, 2), np.eye(3), np.array(lens.distortion))
        slopes = straightened.reshape(height, width, 2)
    return slopes[:, :, 0].copy(), slopes[:, :, 1].copy()


def points_of(frame: Frame) -> tuple[Array, Array, Array]:
    """Each pixel's x, y and z in the location. A pixel without depth lies at the camera."""
    assert frame.depth is not None and frame.intrinsics is not None and frame.pose is not None
    right, down = ray_slopes(frame.intrinsics, *frame.size)
    depth_m = frame.depth.astype(np.float32) * np.float32(0.001)
    x_m, y_m, z_m = (
        cv2.addWeighted(right, row[0], down, row[1], row[2]) * depth_m + np.float32(row[3])
        for row in frame.pose[:3].tolist()
    )
    return x_m, y_m, z_m


def pixels_of(points_m: Array, frame: Frame) -> tuple[Array, Array, Array]:
    """The column and row of each of the location's points, and whether it lies in the picture."""
    assert frame.intrinsics is not None and frame.pose is not None
    lens, (width, height) = frame.intrinsics, frame.size
    right, down, ahead = ((points_m - frame.pose[:3, 3]) @ frame.pose[:3, :3]).T
    x, y = right / np.maximum(ahead, 1e-3), down / np.maximum(ahead, 1e-3)
    # Far outside the picture, the distortion's polynomial folds back into it.
    in_view = (ahead > 0) & (np.abs(x) * lens.fx < 0.7 * width) & (np.abs(y) * lens.fy < 0.7 * height)
    if any(lens.distortion):
        k1, k2, p1, p2, k3 = lens.distortion
        r2 = x * x + y * y
        radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        x, y = (
            x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
            y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y),
        )
    columns, rows = x * lens.fx + lens.cx, y * lens.fy + lens.cy
    return (
        columns,
        rows,
        in_view & (columns >= 0) & (columns <= width - 1) & (rows >= 0) & (rows <= height - 1),
    )
