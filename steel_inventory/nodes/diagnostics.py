"""A device's health on /diagnostics (REP 107), and in the log when it changes."""

from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from steel_inventory.devices.health import Health
from steel_inventory.nodes.base import InventoryNode

DIAGNOSTICS_TOPIC = "/diagnostics"
_WORKING = "working"
_LEVELS = {"ok": DiagnosticStatus.OK, "warning": DiagnosticStatus.WARN, "error": DiagnosticStatus.ERROR}


def publish_diagnostics(
    node: InventoryNode, hardware_id: str, health_now: Callable[[], Health], aspect: str = ""
) -> None:
    """The status has the node's name. A node with several tells them apart by `aspect`."""
    publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS_TOPIC, 10)
    name = ": ".join(filter(None, (node.get_fully_qualified_name().lstrip("/"), aspect)))
    logged = ""

    def publish() -> None:
        nonlocal logged
        health = health_now()
        values = {**health.values, _WORKING: health.is_working}
        status = DiagnosticStatus(
            level=_LEVELS[health.level],
            name=name,
            message=health.message,
            hardware_id=hardware_id,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(array)
        if health.level == "error" and health.message != logged:
            node.get_logger().error(health.message)
        elif health.level == "ok" and logged:
            node.get_logger().info("working again")
        logged = health.message if health.level == "error" else logged if health.level == "warning" else ""

    node.every_apart(1.0, publish)


def says_working(status: Any) -> bool:
    """A warning may come from a device that works, or from one that is still starting."""
    return KeyValue(key=_WORKING, value=str(True)) in status.values
