"""A device's health on /diagnostics (REP 107), and in the log when it changes."""

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from steel_inventory.devices.health import Health
from steel_inventory.nodes.base import InventoryNode

_LEVELS = {"ok": DiagnosticStatus.OK, "warning": DiagnosticStatus.WARN, "error": DiagnosticStatus.ERROR}


def publish_diagnostics(node: InventoryNode, hardware_id: str, health_now: Callable[[], Health]) -> None:
    publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
    logged = ""

    def publish() -> None:
        nonlocal logged
        health = health_now()
        status = DiagnosticStatus(
            level=_LEVELS[health.level],
            name=node.get_fully_qualified_name().lstrip("/"),
            message=health.message,
            hardware_id=hardware_id,
            values=[KeyValue(key=key, value=str(value)) for key, value in health.values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(array)
        if health.level == "error" and health.message != logged:
            node.get_logger().error(health.message)
        elif health.level == "ok" and logged:
            node.get_logger().info("working again")
        logged = health.message if health.level == "error" else logged if health.level == "warning" else ""

    node.every(1.0, publish)
