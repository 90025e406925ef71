"""The arm's topics: its controller, the signals that allow movement, and the stowed heartbeat."""

import math
from collections import deque
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.msg import Stowed
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.joints import JointCommands, fresh_position
from steel_inventory.nodes.readiness import Readiness
from steel_inventory.nodes.transforms import slide_broadcaster
from steel_inventory.rigs.arm import Arm, ArmSettings
from steel_inventory.rigs.setup.description import RigDescription


def connect_arm(node: InventoryNode, settings: ArmSettings, readiness: Readiness) -> Arm:
    commands = JointCommands(node, settings.trajectory_topic, settings.joint)
    heartbeat = node.create_publisher(Stowed, "~/stowed", 1)
    broadcast_slide = slide_broadcaster(node, RigDescription(node.rig, node.get_namespace()))
    newest_state: deque[tuple[float, Any]] = deque(maxlen=1)

    def send(position: float, seconds: float) -> None:
        commands.send(position, seconds, is_urgent=lambda: arm.locked)

    arm = Arm(settings, send, node.rig.own_folder / "arm_locked.txt")
    readiness.require("arm", arm.why_not_ready)
    readiness.require("arm controller", commands.why_unheard)

    def on_joint_state(state: Any) -> None:
        if (position := fresh_position(state, settings.joint, node, settings.fresh_sec)) is not None:
            arm.on_position(position)
            if math.isfinite(position):
                stamp = state.header.stamp if stamp_ns(state) else node.get_clock().now().to_msg()
                newest_state.append((position, stamp))

    def beat() -> None:
        stamp = node.get_clock().now().to_msg()  # first, so that a stall cannot make old news look fresh
        reason = arm.why_not_stowed()
        message = Stowed(stowed=not reason, reason=reason, locked=bool(arm.locked))
        message.header.stamp = stamp
        heartbeat.publish(message)
        if newest_state:
            broadcast_slide(*newest_state.pop())

    # Best effort hears any publisher, and volatile never takes an old latched "parked" for a fresh one.
    signals = (
        (JointState, settings.joint_states_topic, on_joint_state),
        (Bool, node.rig.parked_topic, lambda signal: arm.on_parked(signal.data)),
        (Bool, settings.emergency_stop_topic, lambda signal: arm.on_emergency_stop(signal.data)),
    )
    node.listen_apart([(*signal, qos_profile_sensor_data) for signal in signals])
    node.every_apart(0.1, beat)
    return arm
