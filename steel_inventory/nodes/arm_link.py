"""The arm's topics: its controller, the signals that allow movement, and the stowed heartbeat."""

import math
import time
from collections import deque
from typing import Any

from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.msg import Stowed
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.readiness import Readiness
from steel_inventory.nodes.transforms import slide_broadcaster
from steel_inventory.rigs.arm import Arm, ArmSettings
from steel_inventory.rigs.setup.description import RigDescription

_DISCOVERY_SEC = 5.0


def connect_arm(node: InventoryNode, settings: ArmSettings, readiness: Readiness) -> Arm:
    commands = node.create_publisher(JointTrajectory, settings.trajectory_topic, 1)
    heartbeat = node.create_publisher(Stowed, "~/stowed", 1)
    broadcast_slide = slide_broadcaster(node, RigDescription(node.rig, node.get_namespace()))
    newest_state: deque[tuple[float, Any]] = deque(maxlen=1)

    def why_unheard() -> str:
        return "" if commands.get_subscription_count() else f"nothing subscribes to {commands.topic_name}"

    def send(position: float, seconds: float) -> None:
        # Just after a start, DDS may not have found the controller yet, and the command would be lost.
        deadline = time.monotonic() + _DISCOVERY_SEC
        while why_unheard() and time.monotonic() < deadline and not arm.locked:
            time.sleep(0.02)
        point = JointTrajectoryPoint(
            positions=[position], velocities=[0.0], time_from_start=Duration(seconds=seconds).to_msg()
        )
        commands.publish(JointTrajectory(joint_names=[settings.joint], points=[point]))

    arm = Arm(settings, send, node.rig.own_folder / "arm_locked.txt")
    readiness.require("arm", arm.why_not_ready)
    readiness.require("arm controller", why_unheard)

    def on_joint_state(state: Any) -> None:
        position = dict(zip(state.name, state.position, strict=False)).get(settings.joint)
        # Repeated, delayed or replayed states say nothing of the present. Unstamped ones count as new.
        now = node.get_clock().now()
        age_sec = (now.nanoseconds - stamp_ns(state)) / 1e9
        if position is not None and (age_sec <= settings.fresh_sec or not stamp_ns(state)):
            arm.on_position(position)
            if math.isfinite(position):
                newest_state.append((position, state.header.stamp if stamp_ns(state) else now.to_msg()))

    def beat() -> None:
        reason = arm.why_not_stowed()
        message = Stowed(stowed=not reason, reason=reason)
        message.header.stamp = node.get_clock().now().to_msg()
        heartbeat.publish(message)
        if newest_state:
            broadcast_slide(*newest_state.pop())

    # Best effort hears any publisher, and volatile never takes an old latched "parked" for a fresh one.
    signals = (
        (JointState, settings.joint_states_topic, on_joint_state),
        (Bool, settings.parked_topic, lambda signal: arm.on_parked(signal.data)),
        (Bool, settings.emergency_stop_topic, lambda signal: arm.on_emergency_stop(signal.data)),
    )
    node.listen_apart([(*signal, qos_profile_sensor_data) for signal in signals])
    node.every(0.1, beat)
    return arm
