"""The LED strip as a node. The light is off whenever this node is not running."""

import math
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from steel_inventory.devices.health import Health
from steel_inventory.devices.lights.guard import Dimmer, switched_off_afterwards
from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.clients import LightClient
from steel_inventory.nodes.diagnostics import publish_diagnostics
from steel_inventory.rigs.ports import Light
from steel_inventory.rigs.setup.light import LightSettings
from steel_inventory.srv import SetLevel

_CHECK_EVERY_SEC = 5.0
_REMEMBER_FAULT_SEC = 60.0  # a controller reports each fault only once


class LightNode(InventoryNode):
    executor_threads = 2

    def __init__(self) -> None:
        super().__init__("light")
        self._settings = self.settings(LightSettings, self.rig.light.model_dump() if self.rig.light else {})
        dimmer, self._cleanup = self._settings.dimmer, ExitStack()
        self._light: Light = dimmer if isinstance(dimmer, Dimmer) else LightClient(self, "simulator/light")
        if isinstance(dimmer, Dimmer):
            self._cleanup.enter_context(switched_off_afterwards(dimmer))
        self._lock = threading.RLock()
        self._level, self._commanded, self._health = (
            0.0,
            -math.inf,
            Health("warning", "starting", starting=True),
        )
        self._last_fault = (-math.inf, "")
        serve(self, SetLevel, "~/set_level", self._on_request)
        publish_diagnostics(self, dimmer.type, lambda: self._health)
        self.in_background(self._keep_watch)

    def make_safe(self) -> None:
        with self._lock:
            self._cleanup.close()

    def _on_request(self, request: Any, _: Any) -> None:
        if not 0 <= request.level <= 1:
            raise InputError(f"light: level {request.level} is not between 0 and 1")
        with self._lock:
            if self.stopping.is_set():
                raise DeviceError("light: its node is stopping")
            self._commanded = time.monotonic()
            self._set(request.level)

    def _keep_watch(self) -> None:
        """Repeating the level keeps the diagnostics true, and restores it after a power cut."""
        while True:
            with self._lock, suppress(DeviceError):
                forgotten = time.monotonic() - self._commanded > self._settings.off_after_sec
                self._set(0.0 if forgotten else self._level)
            if self.stopping.wait(min(_CHECK_EVERY_SEC, self._settings.off_after_sec)):
                return

    def _set(self, level: float) -> None:
        self._level = level
        try:
            self._light.set_level(level)
        except DeviceError as error:
            self._health = Health("error", str(error))
            self._last_fault = time.monotonic(), str(error)
            raise
        faulted_at, fault = self._last_fault
        values: dict[str, object] = {"level": round(level, 3)}
        if time.monotonic() - faulted_at < _REMEMBER_FAULT_SEC:
            self._health = Health("warning", f"it answers again, after: {fault}", values)
        else:
            self._health = Health("ok", "on" if level else "off", values)


if __name__ == "__main__":
    run(LightNode)
