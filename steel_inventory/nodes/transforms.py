"""A camera's static transforms."""

import math
from typing import Any

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation

from steel_inventory.rig.cameras import CameraSettings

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
    rotation = Quaternion(
        **dict(zip("xyzw", Rotation.from_euler("xyz", rpy).as_quat().tolist(), strict=True))
    )
    stamped = TransformStamped(
        child_frame_id=child, transform=Transform(translation=translation, rotation=rotation)
    )
    stamped.header.frame_id = parent
    return stamped
