"""The newest aligned pair from other nodes' topics."""

import threading
import time
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.msg import View
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.frame_messages import frame_from
from steel_inventory.rigs.setup.cameras import ImageTopics

_QUEUE = 5


class PairTopics:
    def __init__(self, node: InventoryNode, topics: ImageTopics) -> None:
        self._node, self._topics = node, topics
        self._arrived = threading.Condition()
        self._newest: tuple[float, Any] = (float("-inf"), None)
        self._info = CameraInfo()
        self._heard: dict[str, tuple[float, int]] = {}  # each image topic's last arrival and stamp
        self._subscriptions: dict[str, Any] = {}
        self._filters = self._synchronised_filters()
        self._follow_publishers()
        node.every(0.5, self._follow_publishers)

    def newest_after(self, moment: float, timeout_sec: float) -> tuple[float, Frame]:
        """The newest pair that arrived after a moment on the steady clock, and when it arrived."""
        asked = time.monotonic()
        with self._arrived:
            if not self._arrived.wait_for(lambda: self._newest[0] > moment, timeout_sec):
                raise DeviceError(self.silence_since(max(asked, moment)))
            arrival, view = self._newest
        return arrival, frame_from(view)

    def silence_since(self, moment: float) -> str:
        """Why no pair has come since a moment, or nothing if one has."""
        if self._newest[0] > moment:
            return ""
        images = filter(None, (self._topics.color_topic, self._topics.depth_topic))
        silent = [self._node.resolve_topic_name(t) for t in images if self._heard.get(t, (0, 0))[0] <= moment]
        if silent:
            verb = "is" if len(silent) == 1 else "are"
            return f"{' and '.join(silent)} {verb} silent; check the name and the publisher"
        return f"colour and depth stamps differ by over {self._topics.slop_sec:g} s; enable the driver's sync"

    def _synchronised_filters(self) -> dict[str, Any]:
        if not self._topics.depth_topic:
            return {}
        try:
            import message_filters
        except ImportError as error:
            raise InputError(
                "depth_topic needs message_filters, which comes with a ROS 2 installation"
            ) from error
        filters = {
            name: message_filters.SimpleFilter()
            for name in (self._topics.color_topic, self._topics.depth_topic)
        }
        synchroniser = message_filters.ApproximateTimeSynchronizer(
            list(filters.values()), _QUEUE, self._topics.slop_sec
        )
        synchroniser.registerCallback(self._keep)
        return filters

    def _follow_publishers(self) -> None:
        """Match their QoS: best effort loses large images, and reliable never hears best effort."""
        topics = self._topics
        for topic in filter(None, (topics.color_topic, topics.depth_topic, topics.info_topic)):
            offers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
            lossy = any(offer.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers)
            reliability = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
            current = self._subscriptions.get(topic)
            if current is not None and (not offers or current.qos_profile.reliability == reliability):
                continue
            if current is not None:
                self._node.destroy_subscription(current)
            kind, take = (
                (CameraInfo, self._on_info)
                if topic == topics.info_topic
                else (Image, partial(self._on_image, topic))
            )
            qos = QoSProfile(depth=2, reliability=reliability)
            self._subscriptions[topic] = self._node.create_subscription(kind, topic, take, qos)

    def _on_info(self, info: Any) -> None:
        self._info = info

    def _on_image(self, topic: str, image: Any) -> None:
        if stamp_ns(image) < self._heard.get(topic, (0, 0))[1]:
            # A bag has looped. The synchroniser would keep its stale entries and drop every new one.
            self._filters = self._synchronised_filters()
            self._heard = {name: (arrival, 0) for name, (arrival, _) in self._heard.items()}
        self._heard[topic] = time.monotonic(), stamp_ns(image)
        if self._filters:
            self._filters[topic].signalMessage(image)
        else:
            self._keep(image, Image())

    def _keep(self, color: Any, depth: Any) -> None:
        with self._arrived:
            self._newest = time.monotonic(), View(color=color, depth=depth, camera_info=self._info)
            self._arrived.notify_all()
