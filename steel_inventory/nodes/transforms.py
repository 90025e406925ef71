"""A rig's frames on /tf and /tf_static, and its URDF. Each camera's node publishes its own part."""

import math
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from steel_inventory.rigs.setup.description import Joint, RigDescription

# Not the plain name: there ros2_control listens for the vehicle's own description.
DESCRIPTION_TOPIC = "rig/robot_description"
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def publish_description(node: Node, description: RigDescription) -> None:
    node.create_publisher(String, DESCRIPTION_TOPIC, _LATCHED).publish(String(data=description.urdf()))
    publish_fixed_joints(node, description.base_joints())


def publish_fixed_joints(node: Node, joints: list[Joint]) -> None:
    publish = _broadcaster(node, "/tf_static", _LATCHED)
    publish([transform_of(joint) for joint in joints if joint.kind == "fixed"])


def slide_broadcaster(node: Node, description: RigDescription) -> Callable[[float, Any], None]:
    """A function that publishes the slide's position at a stamp."""
    publish = _broadcaster(node, "/tf", QoSProfile(depth=10))
    slides = [joint for joint in description.base_joints() if joint.kind == "prismatic"]

    def broadcast(position_m: float, stamp: Any) -> None:
        transforms = [transform_of(slide, position_m) for slide in slides]
        for transform in transforms:
            transform.header.stamp = stamp
        publish(transforms)

    return broadcast


def transform_of(joint: Joint, position_m: float = 0.0) -> Any:
    x, y, z = (at + position_m * along for at, along in zip(joint.placement.xyz_m, joint.axis, strict=True))
    # SciPy has this, but would cost every camera's node 35 MB.
    (cr, cp, cy), (sr, sp, sy) = (
        [of(angle / 2) for angle in joint.placement.rpy_rad] for of in (math.cos, math.sin)
    )
    rotation = Quaternion(
        x=sr * cp * cy - cr * sp * sy,
        y=cr * sp * cy + sr * cp * sy,
        z=cr * cp * sy - sr * sp * cy,
        w=cr * cp * cy + sr * sp * sy,
    )
    stamped = TransformStamped(
        child_frame_id=joint.child, transform=Transform(translation=Vector3(x=x, y=y, z=z), rotation=rotation)
    )
    stamped.header.frame_id = joint.parent
    return stamped


def _broadcaster(node: Node, topic: str, qos: Any) -> Callable[[list[Any]], None]:
    try:
        from tf2_msgs.msg import TFMessage
    except ImportError:
        node.get_logger().info("no transforms: tf2_msgs comes only with a ROS 2 installation", once=True)
        return lambda transforms: None
    publisher = node.create_publisher(TFMessage, topic, qos)
    return lambda transforms: publisher.publish(TFMessage(transforms=transforms))
