"""Where a rig's cameras and the location lie.

All is measured in the rig's base frame, which is where the camera head's frame lies when the slide is at 0.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.poses import pose_from
from steel_inventory.domain.validation import StrictModel

Vector = tuple[float, float, float]
_Side = Annotated[float, Field(ge=0.05, le=5)]


def _of_length_one(axis: Vector) -> Vector:
    if not math.isclose(math.hypot(*axis), 1, abs_tol=0.001):
        raise ValueError("must be a direction of length 1, such as [1, 0, 0]")
    return axis


Axis = Annotated[Vector, AfterValidator(_of_length_one)]


def _in_radians(angles: Vector) -> Vector:
    if max(map(abs, angles)) > math.tau + 0.01:
        radians = ", ".join(f"{math.radians(angle):.5g}" for angle in angles)
        raise ValueError(f"these look like degrees; in radians they are [{radians}]")
    return angles


class Placement(StrictModel):
    xyz_m: Vector = (0.0, 0.0, 0.0)
    rpy_rad: Annotated[Vector, AfterValidator(_in_radians)] = (0.0, 0.0, 0.0)

    @property
    def pose(self) -> Array:
        return pose_from(self.xyz_m, self.rpy_rad)


class Mount(Placement):
    """Where the colour lens sits on the head: x forward along its axis, z up (REP 103)."""

    parent_frame: str = Field(min_length=1)


class LocationBox(Placement):
    """The place in front of the parked rig. Its origin is on the shelf, in the middle, with z up."""

    size_m: tuple[_Side, _Side, _Side]

    def from_base(self, pose: Array) -> Array:
        """A pose in the rig's base frame, expressed in the location's."""
        in_location: Array = np.linalg.inv(self.pose) @ pose
        return in_location
