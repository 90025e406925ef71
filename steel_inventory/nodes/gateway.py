"""A conveyor's or a door's rig."""

import queue
import time
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Float64

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.inspection import Direction
from steel_inventory.nodes.base import run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.nodes.rig_node import RigNode
from steel_inventory.rigs.belt_watch import BeltWatch
from steel_inventory.rigs.gateway import Gateway
from steel_inventory.rigs.photo_eye import PhotoEye
from steel_inventory.srv import Inspect

_EYE_SILENT_SEC = 3.0


class GatewayNode(RigNode):
    def __init__(self) -> None:
        super().__init__("gateway", kind="gateway")
        settings = self._settings = self.rig.gateway
        self._gateway = Gateway(self.station, settings)
        self._blind: bool | None = None
        self._eye = PhotoEye(always_forward=not settings.belt_speed_topic)
        self._beam = queue.SimpleQueue[tuple[bool, float]]()
        serve(self, Inspect, "~/inspect", self._inspect)
        if settings.watch_camera:
            self.in_background(self._watch_depth)
        if settings.eye_topic:
            self.create_subscription(Bool, settings.eye_topic, self._on_beam, qos_profile_sensor_data)
            self.in_background(self._watch_eye)
        if settings.belt_speed_topic:
            self.create_subscription(
                Float64, settings.belt_speed_topic, self._on_speed, qos_profile_sensor_data
            )

    def make_safe(self) -> None:
        self._gateway.close()
        super().make_safe()

    def _inspect(self, request: Any, response: Any) -> None:
        if request.direction not in ("in", "out"):
            raise InputError(f"direction must be in or out, not '{request.direction}'")
        if self.stopping.is_set():
            raise DeviceError("the gateway is stopping")
        response.inspection = to_message(self._gateway.trigger(Direction(request.direction)))

    def _watch_depth(self) -> None:
        self.wait_for_other_nodes(models_too=False)
        camera, period = self.cameras[self._settings.watch_camera], 1 / self._settings.watch_hz
        watch, asked = BeltWatch(self._settings), 0.0
        while not self.stopping.wait(max(0.0, asked + period - time.monotonic())):
            asked = time.monotonic()
            try:
                transits = watch.look(camera.peek(), asked, time.monotonic())
            except DeviceError as error:
                watch.lose_sight()
                self._note_sight(f"{self._settings.watch_camera}: {error}")
                self.stopping.wait(0.2)
                continue
            if transits is not None:
                self._note_sight("")
                self._gateway.follow(transits)

    def _on_beam(self, blocked: Any) -> None:
        self._beam.put((blocked.data, time.monotonic()))

    def _on_speed(self, speed: Any) -> None:
        self._eye.on_belt_speed(speed.data)

    def _watch_eye(self) -> None:
        self.wait_for_other_nodes(models_too=False)
        heard = time.monotonic()
        while not self.stopping.is_set():
            if self._settings.belt_speed_topic and not self._is_published(self._settings.belt_speed_topic):
                self._eye.on_belt_speed(None)
            try:
                blocked, heard = self._beam.get(timeout=0.05)
            except queue.Empty:
                # An eye may speak only when it changes, so what counts is that its publisher is there.
                if self._is_published(self._settings.eye_topic):
                    heard = time.monotonic()
                    self._note_sight("")
                elif time.monotonic() - heard > _EYE_SILENT_SEC:
                    self._eye.forget_item()
                    self._note_sight(f"nothing publishes {self._settings.eye_topic}")
                self._gateway.follow(self._eye.update(None, time.monotonic()))
            else:
                self._note_sight("")
                self._gateway.follow(self._eye.update(blocked, heard))

    def _is_published(self, topic: str) -> bool:
        return bool(self.count_publishers(self.resolve_topic_name(topic)))

    def _note_sight(self, fault: str) -> None:
        if self._blind == bool(fault) or self.stopping.is_set():
            return
        self._blind = bool(fault)
        if fault:
            self._gateway.lose_sight(fault)
        else:
            self._gateway.regain_sight()
            self.get_logger().info("watching the belt")


if __name__ == "__main__":
    run(GatewayNode)
