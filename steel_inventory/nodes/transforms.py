"""A camera's static transforms."""

import math
from typing import Any

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from steel_inventory.rigs.setup.cameras import CameraSettings

_BODY_TO_OPTICAL_RPY = (-math.pi / 2, 0.0, -math.pi / 2)


def camera_transforms(camera: CameraSettings) -> list[Any]:
    link = f"{camera.name}_link"
    transforms = [_transform(link, camera.optical_frame, (0.0, 0.0, 0.0), _BODY_TO_OPTICAL_RPY)]
    if camera.mount is not None:
        transforms.append(
            _transform(camera.mount.parent_frame, link, camera.mount.xyz_m, camera.mount.rpy_rad)
        )
    return transforms


def publish_transforms(node: Node, camera: CameraSettings) -> None:
    try:
        from tf2_msgs.msg import TFMessage
    except ImportError:
        node.get_logger().info("no static transforms: tf2_msgs comes only with a ROS 2 installation")
        return
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(TFMessage, "/tf_static", latched).publish(
        TFMessage(transforms=camera_transforms(camera))
    )


def _transform(parent: str, child: str, xyz: tuple[float, ...], rpy: tuple[float, ...]) -> Any:
    translation = Vector3(**dict(zip("xyz", xyz, strict=True)))
    # SciPy has this, but would cost every camera's node 35 MB.
    (cr, cp, cy), (sr, sp, sy) = ([of(angle / 2) for angle in rpy] for of in (math.cos, math.sin))
    rotation = Quaternion(
        x=sr * cp * cy - cr * sp * sy,
        y=cr * sp * cy + sr * cp * sy,
        z=cr * cp * sy - sr * sp * cy,
        w=cr * cp * cy + sr * sp * sy,
    )
    stamped = TransformStamped(
        child_frame_id=child, transform=Transform(translation=translation, rotation=rotation)
    )
    stamped.header.frame_id = parent
    return stamped
