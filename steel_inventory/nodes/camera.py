"""One camera as a node. Frames leave it only on request."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.driver_process import DriverProcess
from steel_inventory.devices.health import Health
from steel_inventory.devices.realsense.settings import L515Settings
from steel_inventory.domain.errors import InputError
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.diagnostics import publish_diagnostics
from steel_inventory.nodes.frame_messages import header, image_message, view_message
from steel_inventory.nodes.ros_sources import SimulatedCamera, TopicCamera
from steel_inventory.nodes.transforms import publish_fixed_joints
from steel_inventory.rigs.setup.cameras import BagSource, CameraSettings, SimulatedSource, TopicSource
from steel_inventory.rigs.setup.description import RigDescription
from steel_inventory.rigs.setup.sources import open_camera
from steel_inventory.srv import Grab, Peek

_MAX_DELAY_SEC = 10.0
_HUNG_AFTER_SEC = 20.0  # beyond a grab's own deadline; the SDK answers nothing while it starts a camera


class CameraNode(InventoryNode):
    executor_threads = 4  # a grab and a peek may both be waiting for a frame that a callback delivers

    def __init__(self, name: str = "camera", shares_its_process: bool = False) -> None:
        super().__init__(name)
        name, timeout_sec = self.get_name(), self.rig.capture.grab_timeout_sec
        listed = next((camera for camera in self.rig.cameras if camera.name == name), None)
        if listed is None and self.rig.cameras and "source.type" not in self._overrides:
            raise InputError(
                f"the rig file has no camera called {name}; name the node after one of its cameras"
            )
        given = listed.model_dump() if listed and "source.type" not in self._overrides else {"name": name}
        settings = self.settings(CameraSettings, given)
        source = settings.source
        self._camera = self._open(settings, timeout_sec, shares_its_process)
        if isinstance(source, BagSource):
            self.in_background(self._warn_of_losses)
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

    def _open(self, settings: CameraSettings, timeout_sec: float, shares_its_process: bool) -> CameraSource:
        if isinstance(settings.source, TopicSource):
            return TopicCamera(self, settings.source, timeout_sec)
        if isinstance(settings.source, SimulatedSource):
            return SimulatedCamera(self, settings.name, timeout_sec)
        if shares_its_process:
            return DriverProcess(partial(open_camera, settings, timeout_sec), timeout_sec + _HUNG_AFTER_SEC)
        camera = open_camera(settings, timeout_sec)
        assert camera is not None
        return camera

    def _warn_of_losses(self) -> None:
        while (health := self._camera.health()).starting and not self.stopping.wait(0.1):
            pass
        if health.level == "warning" and health.is_working:
            self.get_logger().warning(health.message)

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
