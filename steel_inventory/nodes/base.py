"""What every node shares: settings as parameters, worker threads, and an orderly exit."""

import os
import signal
import sys
import threading
import time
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

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.validation import ModelType, validated
from steel_inventory.nodes.listener import Listener
from steel_inventory.nodes.memory import MemoryReturn, reuse_freed_memory
from steel_inventory.nodes.shared_memory import hold_abandoned_ports, remove_abandoned_segments
from steel_inventory.nodes.watchdog import feed_watchdog, start_watchdog
from steel_inventory.rigs.setup.file import read_rig

_ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_TEARDOWN_SEC = 3
_SIGNAL_CHECK_SEC = 0.1
_HANDOVER_SEC = 0.0005
_SWITCH_SEC = (
    0.001  # Python's own 5 ms would be added to every short call of NumPy or OpenCV on another thread
)


class InventoryNode(Node):
    executor_threads = 1

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.stopping = threading.Event()
        self.exit_status = 0
        self.exiting = threading.Event()  # set after `stopping`, once its hardware is safe
        self.workers: list[threading.Thread] = []
        self.own_threads: list[threading.Thread] = []  # they run until `exiting`, as its executor does
        self.listener: Listener | None = None
        self._overrides = {
            name: parameter.value
            for name, parameter in self.get_parameters_by_prefix("").items()
            if not name.startswith(_ROS_OWN_PARAMETERS)
        }
        rig_file = self._overrides.pop("rig_file", "")
        self.rig = read_rig(Path(rig_file) if rig_file else None)
        if data_folder := self._overrides.pop("data_folder", ""):
            self.rig = self.rig.model_copy(update={"data_folder": Path(data_folder).expanduser().absolute()})

    def settings(self, model_type: type[ModelType], from_rig: dict[str, Any]) -> ModelType:
        """The rig file's values with this node's parameters over them, shown as read-only parameters."""
        for name, value in self._overrides.items():
            *sections, key = name.split(".")
            section = from_rig
            for part in sections:
                if not isinstance(section.get(part), dict):
                    section[part] = {}
                section = section[part]
            section[key] = value
        settings = validated(model_type, from_rig, f"parameters of {self.get_name()}")
        for name, value in _flattened(settings.model_dump(mode="json")):
            if not self.has_parameter(name):
                self.declare_parameter(name, value)
        self.add_on_set_parameters_callback(_refuse_changes)
        return settings

    def every(self, period_sec: float, callback: Callable[[], None]) -> None:
        """A timer on the steady clock, which a bag's simulated time cannot stop."""
        self.create_timer(period_sec, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def every_apart(self, period_sec: float, callback: Callable[[], None]) -> None:
        """As `every`, but on a thread of its own, which costs far less than waking an executor."""

        def repeat() -> None:
            due = time.monotonic() + period_sec
            while not self.exiting.wait(due - time.monotonic()):
                self.guarded(callback)
                due = max(due, time.monotonic() - period_sec / 2) + period_sec

        self.own_threads.append(threading.Thread(target=repeat, daemon=True))

    def listen_apart(self, subscriptions: list[tuple[Any, str, Callable[[Any], None], Any]]) -> None:
        """For frequent signals, whose callbacks then share a thread of their own."""
        if self.listener is None:
            listener = self.listener = Listener(self)

            def keep_hearing() -> None:
                while not self.exiting.is_set():
                    self.guarded(listener.hear)

            self.own_threads.append(threading.Thread(target=keep_hearing, daemon=True))
        for subscription in subscriptions:
            self.listener.subscribe(*subscription)

    def in_background(self, work: Callable[[], None]) -> None:
        """Run `work` on a thread. It must return once `stopping` is set; if it fails, the node exits."""
        self.workers.append(threading.Thread(target=self.guarded, args=(work,), daemon=True))

    def guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            expected = isinstance(error, InputError | DeviceError | OSError)
            self.get_logger().fatal(str(error) if expected else traceback.format_exc())
            self.exit_status = 1
            self.stopping.set()

    def make_safe(self) -> None:
        """Release hardware. Messages still flow while this runs."""


def run(create: Callable[[], InventoryNode]) -> None:
    run_together(lambda: [create()])


def run_together(create: Callable[[], list[InventoryNode]]) -> None:
    """All of the nodes stop when one does. They are made safe in their order, so a rig comes first."""
    reuse_freed_memory()
    sys.setswitchinterval(_SWITCH_SEC)
    remove_abandoned_segments()
    _held_until_the_exit = hold_abandoned_ports()
    # rclpy's own handler ends publishing at once, so nothing could retract an arm or switch off a light.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        nodes = create()
    except (InputError, DeviceError, OSError) as error:
        rclpy.shutdown()
        sys.exit(f"error: {error}")
    # Only a note: a handler that took a lock might wait for the very thread that it interrupted.
    signalled: list[int] = []
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda number, _: signalled.append(number))
    start_watchdog()
    nodes[0].every_apart(1.0, feed_watchdog)
    nodes[0].every_apart(1.0, MemoryReturn())
    spinners = [_Spinner(node) for node in nodes]
    for thread in (thread for node in nodes for thread in (*node.own_threads, *node.workers)):
        thread.start()

    # Python handles signals only in this thread, and one that another thread took would not wake it.
    while not (signalled or any(node.stopping.is_set() for node in nodes)):
        time.sleep(_SIGNAL_CHECK_SEC)
    for node in nodes:
        node.stopping.set()
    for node in nodes:
        for worker in node.workers:
            worker.join()
        node.guarded(node.make_safe)
    remove_abandoned_segments()
    _exit(nodes, spinners)


class _Spinner:
    """A node's executor. A failed callback stops the node, but this goes on until its hardware is safe."""

    def __init__(self, node: InventoryNode) -> None:
        self._node, threads = node, node.executor_threads
        self._executor = MultiThreadedExecutor(threads) if threads > 1 else SingleThreadedExecutor()
        self._executor.add_node(node)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def join(self) -> None:
        self._executor.wake()
        self._thread.join()

    def _spin(self) -> None:
        while not self._node.exiting.is_set():
            self._node.guarded(self._executor.spin_once)
            if isinstance(self._executor, MultiThreadedExecutor):
                # It hands a callback to a worker, and then spins at full speed until that has begun.
                time.sleep(_HANDOVER_SEC)


def _exit(nodes: list[InventoryNode], spinners: list[_Spinner]) -> None:
    status = max(node.exit_status for node in nodes)
    # Fast DDS now and then hangs for good in teardown.
    threading.Timer(_TEARDOWN_SEC, os._exit, [status]).start()
    for node in nodes:
        node.exiting.set()
    signal.alarm(2 * _TEARDOWN_SEC)
    for spinner in spinners:
        spinner.join()
    for thread in (thread for node in nodes for thread in node.own_threads):
        thread.join()
    for node in (*nodes, *(node.listener.node for node in nodes if node.listener)):
        node.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    os._exit(status)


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
