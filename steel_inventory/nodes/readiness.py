"""Whether the whole rig can work, and what it still waits for, on /diagnostics and in the log."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from steel_inventory.devices.health import Health
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.calls import Caller
from steel_inventory.nodes.diagnostics import DIAGNOSTICS_TOPIC, publish_diagnostics, says_working

_SILENT_AFTER_SEC = 5.0  # a device reports once a second


class Readiness:
    def __init__(self, node: InventoryNode, devices: list[Caller], models: list[Caller]) -> None:
        self._node, self._logged = node, ""
        self.lacking = {"rig": "it is starting"}  # the parts that cannot work, and why
        self._obstacles: dict[str, Callable[[], str]] = {}
        self._reports: dict[str, tuple[float, Any]] = {}
        for caller in devices:
            self.require(_node_of(caller), partial(self._device_obstacle, caller))
        for caller in models:
            self.require(_node_of(caller), partial(_service_obstacle, caller))
        node.listen_apart([(DiagnosticArray, DIAGNOSTICS_TOPIC, self._on_diagnostics, 50)])
        publish_diagnostics(node, node.rig.name, self._health, aspect="readiness")

    def require(self, part: str, obstacle: Callable[[], str]) -> None:
        """`obstacle` says why that part cannot work yet, or nothing."""
        self._obstacles[part] = obstacle

    def _health(self) -> Health:
        self.lacking = {part: why for part, ask in list(self._obstacles.items()) if (why := ask())}
        lacking: dict[str, object] = dict(self.lacking)
        health = (
            Health("warning", f"waiting for {', '.join(lacking)}", lacking, starting=True)
            if lacking
            else Health()
        )
        if health.message != self._logged:
            self._logged = health.message
            self._node.get_logger().info(f"the rig is {health.message}")
        return health

    def _on_diagnostics(self, array: Any) -> None:
        own_namespace = self._node.get_namespace().strip("/")
        for status in array.status:
            namespace, _, name = status.name.rpartition("/")
            if namespace == own_namespace and name in self._obstacles:
                self._reports[name] = time.monotonic(), status

    def _device_obstacle(self, caller: Caller) -> str:
        name = _node_of(caller)
        heard, status = self._reports.get(name, (float("-inf"), None))
        if time.monotonic() - heard > _SILENT_AFTER_SEC:
            return "its node does not report"
        return (
            _service_obstacle(caller)
            if says_working(status)
            else str(status.message).removeprefix(f"{name}: ")
        )


def _node_of(caller: Caller) -> str:
    return caller.name.partition("/")[0]


def _service_obstacle(caller: Caller) -> str:
    return "" if caller.is_ready() else f"{caller.name} is not offered"
