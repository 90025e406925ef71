"""One camera as a node. Frames leave it only on request."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from steel_inventory.devices.health import Health
from steel_inventory.devices.realsense.settings import L515Settings
from steel_inventory.domain.errors import InputError
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.diagnostics import publish_diagnostics
from steel_inventory.nodes.frame_messages import header, image_message, view_message
from steel_inventory.nodes.ros_sources import SimulatedCamera, TopicCamera
from steel_inventory.nodes.transforms import publish_fixed_joints
from steel_inventory.rigs.setup.cameras import BagSource, CameraSettings, TopicSource
from steel_inventory.rigs.setup.description import RigDescription
from steel_inventory.rigs.setup.sources import open_camera
from steel_inventory.srv import Grab, Peek

_MAX_DELAY_SEC = 10.0


class CameraNode(InventoryNode):
    executor_threads = 4  # a grab and a peek may both be waiting for a frame that a callback delivers

    def __init__(self) -> None:
        super().__init__("camera")
        name, timeout_sec = self.get_name(), self.rig.capture.grab_timeout_sec
        listed = next((camera for camera in self.rig.cameras if camera.name == name), None)
        if listed is None and self.rig.cameras and "source.type" not in self._overrides:
            raise InputError(
                f"the rig file has no camera called {name}; name the node after one of its cameras"
            )
        given = listed.model_dump() if listed and "source.type" not in self._overrides else {"name": name}
        settings = self.settings(CameraSettings, given)
        source = settings.source
        self._camera = open_camera(settings, timeout_sec) or (
            TopicCamera(self, source, timeout_sec)
            if isinstance(source, TopicSource)
            else SimulatedCamera(self, name, timeout_sec)
        )
        if isinstance(source, BagSource) and (health := self._camera.health()).level == "warning":
            self.get_logger().warning(health.message)
        self._last_grab: dict[str, object] = {}
        serve(self, Grab, "~/grab", self._grab)
        serve(self, Peek, "~/peek", self._peek)
        publish_diagnostics(
            self, source.serial if isinstance(source, L515Settings) else source.type, self._health
        )
        description = RigDescription(self.rig, self.get_namespace())
        self._frame_id = description.frame(settings.optical_frame)
        publish_fixed_joints(self, description.camera_joints(settings))

    def make_safe(self) -> None:
        self._camera.close()

    def _grab(self, request: Any, response: Any) -> None:
        if not request.delay_sec <= _MAX_DELAY_SEC:
            raise InputError(f"delay_sec must be at most {_MAX_DELAY_SEC:g}")
        frame = self._camera.grab(time.monotonic() + request.delay_sec)
        if frame.depth is not None:
            self._last_grab = {
                "valid depth in the last grab": round(np.count_nonzero(frame.depth) / frame.depth.size, 2)
            }
        response.view = view_message(replace(frame, frame_id=self._frame_id))

    def _peek(self, _: Any, response: Any) -> None:
        response.depth = image_message(self._camera.peek(), header(time.time_ns(), self._frame_id))

    def _health(self) -> Health:
        health = self._camera.health()
        return replace(
            health, message=f"{self.get_name()}: {health.message}", values=health.values | self._last_grab
        )


if __name__ == "__main__":
    run(CameraNode)
