"""The camera sources that exist only among running nodes."""

import time

from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.health import Health
from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.frames import Frame
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.clients import CameraClient
from steel_inventory.nodes.pair_topics import PairTopics
from steel_inventory.rigs.setup.cameras import TopicSource

_SILENT_AFTER_SEC = 3.0


class TopicCamera(CameraSource):
    """Fed by realsense2_camera, `ros2 bag play` or any other driver."""

    def __init__(self, node: InventoryNode, settings: TopicSource, timeout_sec: float) -> None:
        self._pairs = PairTopics(node, settings)
        self._latency_sec, self._timeout_sec = settings.latency_sec, timeout_sec
        self._peeked = time.monotonic()

    def grab(self, not_before: float) -> Frame:
        return self._pairs.newest_after(not_before + self._latency_sec, self._timeout_sec)[1]

    def health(self) -> Health:
        silence = self._pairs.silence_since(time.monotonic() - _SILENT_AFTER_SEC)
        return Health("error", silence) if silence else Health("ok", "receiving")

    def _newest_depth(self) -> Depth | None:
        self._peeked, frame = self._pairs.newest_after(self._peeked, self._timeout_sec)
        return frame.depth


class SimulatedCamera(CameraSource):
    """It gets pixels from the simulator, and nothing else about the scene."""

    def __init__(self, node: InventoryNode, name: str, timeout_sec: float) -> None:
        self._lens = CameraClient(node, f"simulator/{name}", timeout_sec)

    def grab(self, not_before: float) -> Frame:
        time.sleep(max(0.0, not_before - time.monotonic()))
        return self._lens.grab(not_before)

    def health(self) -> Health:
        return (
            Health("ok", "simulated")
            if self._lens.call.is_ready()
            else Health("warning", "no simulator runs", starting=True)
        )

    def _newest_depth(self) -> Depth:
        return self._lens.peek()
