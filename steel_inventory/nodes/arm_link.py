"""The arm's topics: its controller, the signals that allow movement, and the stowed heartbeat."""

from typing import Any

from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.msg import Stowed
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.rigs.arm import Arm, ArmSettings


def connect_arm(node: InventoryNode, settings: ArmSettings) -> Arm:
    commands = node.create_publisher(JointTrajectory, settings.trajectory_topic, 1)
    heartbeat = node.create_publisher(Stowed, "~/stowed", 1)

    def send(position: float, seconds: float) -> None:
        point = JointTrajectoryPoint(
            positions=[position], velocities=[0.0], time_from_start=Duration(seconds=seconds).to_msg()
        )
        commands.publish(JointTrajectory(joint_names=[settings.joint], points=[point]))

    arm = Arm(settings, send, node.rig.own_folder / "arm_locked.txt")

    def on_joint_state(state: Any) -> None:
        position = dict(zip(state.name, state.position, strict=False)).get(settings.joint)
        # Repeated, delayed or replayed states say nothing of the present. Unstamped ones count as new.
        age_sec = (node.get_clock().now().nanoseconds - stamp_ns(state)) / 1e9
        if position is not None and (age_sec <= settings.fresh_sec or not stamp_ns(state)):
            arm.on_position(position)

    def beat() -> None:
        reason = arm.why_not_stowed()
        message = Stowed(stowed=not reason, reason=reason)
        message.header.stamp = node.get_clock().now().to_msg()
        heartbeat.publish(message)

    # Best effort hears any publisher, and volatile never takes an old latched "parked" for a fresh one.
    signals = (
        (JointState, settings.joint_states_topic, on_joint_state),
        (Bool, settings.parked_topic, lambda signal: arm.on_parked(signal.data)),
        (Bool, settings.emergency_stop_topic, lambda signal: arm.on_emergency_stop(signal.data)),
    )
    node.listen_apart([(*signal, qos_profile_sensor_data) for signal in signals])
    node.every(0.1, beat)
    return arm
