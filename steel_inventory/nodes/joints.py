"""One joint under a joint_trajectory_controller: its commands, and its state."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from steel_inventory.devices.image_messages import stamp_ns

_DISCOVERY_SEC = 5.0


class JointCommands:
    def __init__(self, node: Any, topic: str, joint: str) -> None:
        self._commands, self._joint = node.create_publisher(JointTrajectory, topic, 1), joint

    def why_unheard(self) -> str:
        commands = self._commands
        return "" if commands.get_subscription_count() else f"nothing subscribes to {commands.topic_name}"

    def send(self, position: float, seconds: float, is_urgent: Callable[[], object] = bool) -> None:
        # Just after a start, DDS may not have found the controller yet, and the command would be lost.
        deadline = time.monotonic() + _DISCOVERY_SEC
        while self.why_unheard() and time.monotonic() < deadline and not is_urgent():
            time.sleep(0.02)
        point = JointTrajectoryPoint(
            positions=[position], velocities=[0.0], time_from_start=Duration(seconds=seconds).to_msg()
        )
        self._commands.publish(JointTrajectory(joint_names=[self._joint], points=[point]))


def age_sec(message: Any, node: Any) -> float:
    return float(node.get_clock().now().nanoseconds - stamp_ns(message)) / 1e9


def fresh_position(state: Any, joint: str, node: Any, fresh_sec: float) -> float | None:
    """Repeated, delayed or replayed states say nothing of the present. Unstamped ones count as new."""
    position: float | None = dict(zip(state.name, state.position, strict=False)).get(joint)
    return position if not stamp_ns(state) or age_sec(state, node) <= fresh_sec else None
