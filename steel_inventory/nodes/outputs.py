"""What a rig publishes for everyone else."""

import json
from collections.abc import Iterable

from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from steel_inventory import msg
from steel_inventory.devices.bag_topics import RECORDS_TOPIC
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.view import View
from steel_inventory.nodes.frame_messages import camera_info, header, header_of, image_message
from steel_inventory.nodes.markers import piece_markers
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.services.reports import marked_picture

INSPECTIONS_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_PAIR_TOPICS = {
    "color/image_raw": Image,
    "color/camera_info": CameraInfo,
    "aligned_depth_to_color/image_raw": Image,
    "aligned_depth_to_color/camera_info": CameraInfo,
}


class Outputs:
    def __init__(self, node: Node, cameras: Iterable[str], location_frame: str) -> None:
        self._location_frame = location_frame
        self._markers = node.create_publisher(MarkerArray, "pieces/markers", _LATCHED)
        self._top_views = node.create_publisher(Image, "pieces/marked_image", _LATCHED)
        self._inspections = node.create_publisher(msg.Inspection, "inspections", INSPECTIONS_QOS)
        self._records = node.create_publisher(String, RECORDS_TOPIC, 100)
        self._pairs = {
            camera: [
                node.create_publisher(kind, f"{camera}/{topic}", 10) for topic, kind in _PAIR_TOPICS.items()
            ]
            for camera in cameras
        }

    def publish_if_accepted(self, view: View) -> None:
        color, color_info, depth, depth_info = self._pairs[view.camera]
        if not view.is_accepted:
            return
        frame = view.pixels
        color_info.publish(camera_info(frame))
        if color.get_subscription_count():
            color.publish(image_message(frame.color, header_of(frame)))
        if frame.depth is not None:
            depth_info.publish(camera_info(frame))
            if depth.get_subscription_count():
                depth.publish(image_message(frame.depth, header_of(frame)))

    def publish(self, inspection: Inspection) -> None:
        self._inspections.publish(to_message(inspection))
        self._records.publish(String(data=json.dumps(to_json(inspection))))
        if (top := inspection.top_view) is not None and top.pieces is not None:
            stamped = header(top.stamp_ns, self._location_frame)
            self._markers.publish(piece_markers(top.pieces, stamped))
            self._top_views.publish(image_message(marked_picture(top, top.pixels.color), stamped))

    def flush(self) -> None:
        """Give subscribers a moment to receive the last messages before the node exits."""
        for publisher in (
            self._inspections,
            self._records,
            *(each for pair in self._pairs.values() for each in pair),
        ):
            publisher.wait_for_all_acked(Duration(seconds=2))
