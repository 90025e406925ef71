"""A slide under ros2_control's joint_trajectory_controller, as that controller's source has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Point:
    seconds: float  # from the trajectory's start
    position: float
    velocity: float | None = None


class ArmController:
    def __init__(
        self,
        joint: str,
        position: float,
        other_joints: Sequence[str] = (),
        allow_partial_joints_goal: bool = False,
    ) -> None:
        self.position, self.velocity = position, 0.0
        self._joint, self._joints = joint, {joint, *other_joints}
        self._allow_partial = allow_partial_joints_goal
        self._points, self._elapsed_sec = [Point(0.0, position)], 0.0

    def command(self, joint_names: Sequence[str], points: Sequence[Point]) -> None:
        """It replaces the running trajectory, from the joint's present state. An invalid one is dropped."""
        named = set(joint_names)
        joints_fit = named == self._joints or (self._allow_partial and named <= self._joints)
        if joints_fit and self._joint in named and points and not points[-1].velocity:
            self._points, self._elapsed_sec = [Point(0.0, self.position, self.velocity), *points], 0.0

    def advance(self, seconds: float, jammed: bool = False) -> None:
        """The trajectory runs on whether or not the slide follows."""
        self._elapsed_sec += seconds
        self.position, self.velocity = (self.position, 0.0) if jammed else self._desired()

    def _desired(self) -> tuple[float, float]:
        for start, end in pairwise(self._points):
            if self._elapsed_sec < end.seconds:
                return _between(start, end, self._elapsed_sec - start.seconds)
        return self._points[-1].position, 0.0


def _between(start: Point, end: Point, seconds: float) -> tuple[float, float]:
    """Position and velocity: on a line, or on a cubic if both points have a velocity."""
    duration = end.seconds - start.seconds
    mean_velocity = (end.position - start.position) / duration
    if start.velocity is None or end.velocity is None:
        return start.position + mean_velocity * seconds, mean_velocity
    square = (3 * mean_velocity - 2 * start.velocity - end.velocity) / duration
    cube = (start.velocity + end.velocity - 2 * mean_velocity) / duration**2
    return (
        start.position + start.velocity * seconds + square * seconds**2 + cube * seconds**3,
        start.velocity + 2 * square * seconds + 3 * cube * seconds**2,
    )
