"""Rigid transforms as 4x4 matrices, in metres."""

import math
from collections.abc import Sequence

import numpy as np

from steel_inventory.domain.arrays import Array


def pose_from(xyz_m: Sequence[float], rpy_rad: Sequence[float] = (0.0, 0.0, 0.0)) -> Array:
    """Roll, pitch and yaw turn about the fixed x, y and z axes, in that order, as in a URDF."""
    # SciPy has this, but would cost every camera's node 35 MB.
    (cr, cp, cy), (sr, sp, sy) = ([of(angle) for angle in rpy_rad] for of in (math.cos, math.sin))
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, xyz_m[0]],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, xyz_m[1]],
            [-sp, cp * sr, cp * cr, xyz_m[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


# A camera's body has x forward and z up; its optical frame has z forward and y down (REP 103).
OPTICAL_RPY_RAD = (-math.pi / 2, 0.0, -math.pi / 2)
OPTICAL_IN_BODY = pose_from((0.0, 0.0, 0.0), OPTICAL_RPY_RAD)
