"""What every node shares: settings as parameters, worker threads, and an orderly exit."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import MultiThreadedExecutor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from steel_inventory.errors import DeviceError, InputError
from steel_inventory.rig.file import read_rig
from steel_inventory.validation import RecordType, validated

_ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_TEARDOWN_SEC = 3


class InventoryNode(Node):
    executor_threads = 1

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.stopping = threading.Event()
        self.exit_status = 0
        self._workers: list[threading.Thread] = []
        self._overrides = {
            name: parameter.value
            for name, parameter in self.get_parameters_by_prefix("").items()
            if not name.startswith(_ROS_OWN_PARAMETERS)
        }
        rig_file = self._overrides.pop("rig_file", "")
        self.rig = read_rig(Path(rig_file) if rig_file else None)

    def settings(self, record_type: type[RecordType], from_rig: dict[str, Any]) -> RecordType:
        """The rig file's values with this node's parameters over them, shown as read-only parameters."""
        for name, value in self._overrides.items():
            *sections, key = name.split(".")
            section = from_rig
            for part in sections:
                if not isinstance(section.get(part), dict):
                    section[part] = {}
                section = section[part]
            section[key] = value
        settings = validated(record_type, from_rig, f"parameters of {self.get_name()}")
        for name, value in _flattened(settings.model_dump(mode="json")):
            if not self.has_parameter(name):
                self.declare_parameter(name, value)
        self.add_on_set_parameters_callback(_refuse_changes)
        return settings

    def every(self, period_sec: float, callback: Callable[[], None]) -> None:
        """A timer on the steady clock, which a bag's simulated time cannot stop."""
        self.create_timer(period_sec, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def in_background(self, work: Callable[[], None]) -> None:
        """Run `work` on a thread. It must return once `stopping` is set; if it fails, the node exits."""
        self._workers.append(threading.Thread(target=self.guarded, args=(work,), daemon=True))

    def guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            expected = isinstance(error, InputError | DeviceError | OSError)
            self.get_logger().fatal(str(error) if expected else traceback.format_exc())
            self.exit_status = 1
            self.stopping.set()

    def work_until_stopped(self) -> None:
        for worker in self._workers:
            worker.start()
        self.stopping.wait()
        for worker in self._workers:
            worker.join()

    def make_safe(self) -> None:
        """Release hardware. Messages still flow while this runs."""


def run(create: Callable[[], InventoryNode]) -> None:
    # rclpy's own handler ends publishing at once, so nothing could retract an arm or switch off a light.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = create()
    except (InputError, DeviceError, OSError) as error:
        rclpy.shutdown()
        sys.exit(f"error: {error}")
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda *_: node.stopping.set())
    threads = node.executor_threads
    executor = MultiThreadedExecutor(threads) if threads > 1 else SingleThreadedExecutor()
    executor.add_node(node)
    done = threading.Event()

    def spin() -> None:
        # A failed callback stops the node, but spinning goes on until its hardware is safe.
        while not done.is_set():
            node.guarded(executor.spin_once)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    node.work_until_stopped()
    node.guarded(node.make_safe)

    # Fast DDS now and then hangs for good in teardown.
    watchdog = threading.Timer(_TEARDOWN_SEC, os._exit, [node.exit_status])
    watchdog.start()
    signal.alarm(2 * _TEARDOWN_SEC)
    done.set()
    executor.wake()
    spinner.join()
    node.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    os._exit(node.exit_status)


def _refuse_changes(parameters: list[Any]) -> Any:
    ours = [parameter for parameter in parameters if not parameter.name.startswith(_ROS_OWN_PARAMETERS)]
    return SetParametersResult(successful=not ours, reason="change the rig file and restart" if ours else "")


def _flattened(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield from _flattened({entry["name"]: entry for entry in value}, f"{prefix}{key}.")
        elif value not in (None, []):
            yield prefix + key, value
