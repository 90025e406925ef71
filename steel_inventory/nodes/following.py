"""Letting a model node work on the newest pair of any aligned topics, beside its service."""

import time
from collections.abc import Callable

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.pair_topics import PairTopics
from steel_inventory.rigs.setup.cameras import ImageTopics

_SILENT_AFTER_SEC = 10.0


def follow_topics(node: InventoryNode, topics: ImageTopics, handle: Callable[[Frame], object]) -> None:
    if not topics.color_topic:
        return
    pairs = PairTopics(node, topics)

    def work() -> None:
        last = warned = time.monotonic()
        while not node.stopping.is_set():
            try:
                warned, frame = pairs.newest_after(last, timeout_sec=0.5)
                last = warned
                handle(frame)
            except DeviceError:
                if time.monotonic() - warned > _SILENT_AFTER_SEC:
                    node.get_logger().warning(pairs.silence_since(warned))
                    warned = time.monotonic()
            except InputError as error:
                last = time.monotonic()
                node.get_logger().error(str(error), throttle_duration_sec=5)

    node.in_background(work)
