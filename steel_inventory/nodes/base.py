"""What every node shares: settings as parameters, worker threads, and an orderly exit."""

import ctypes
import gc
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
from steel_inventory.nodes.shared_memory import remove_abandoned_segments
from steel_inventory.rigs.setup.file import read_rig

_ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_TEARDOWN_SEC = 3
_SIGNAL_CHECK_SEC = 0.05
_HANDOVER_SEC = 0.0005
_LIBC, _M_ARENA_MAX = ctypes.CDLL(None), -8


class InventoryNode(Node):
    executor_threads = 1

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.stopping = threading.Event()
        self.exit_status = 0
        self._signalled = False
        self._workers: list[threading.Thread] = []
        self.listeners: list[Any] = []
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

    def listen_apart(self, subscriptions: list[tuple[Any, str, Callable[[Any], None], Any]]) -> None:
        """For frequent signals. Each message costs an executor time in proportion to all that it waits on."""
        name, bare = (
            f"_{self.get_name()}_signals",
            {"enable_rosout": False, "start_parameter_services": False},
        )
        listener = Node(name, namespace=self.get_namespace(), use_global_arguments=False, **bare)
        for kind, topic, callback, qos in subscriptions:
            listener.create_subscription(kind, self.resolve_topic_name(topic), callback, qos)
        self.listeners.append(listener)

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

    def stop_from_signal(self) -> None:
        """Only a flag: a handler that took a lock might wait for the very thread that it interrupted."""
        self._signalled = True

    def work_until_stopped(self) -> None:
        for worker in self._workers:
            worker.start()
        # Python handles signals only in this thread, and one that another thread took would not wake it.
        while not self.stopping.wait(_SIGNAL_CHECK_SEC):
            if self._signalled:
                self.stopping.set()
        for worker in self._workers:
            worker.join()

    def make_safe(self) -> None:
        """Release hardware. Messages still flow while this runs."""


def run(create: Callable[[], InventoryNode]) -> None:
    # glibc gives each thread a heap, and each heap would keep room for the most frames that it ever held.
    _LIBC.mallopt(_M_ARENA_MAX, 1)
    remove_abandoned_segments()
    # rclpy's own handler ends publishing at once, so nothing could retract an arm or switch off a light.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = create()
    except (InputError, DeviceError, OSError) as error:
        rclpy.shutdown()
        sys.exit(f"error: {error}")
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda *_: node.stop_from_signal())
    node.every(1.0, _give_back_memory)
    gc.collect()
    gc.freeze()  # so that each collection looks only at what came after the start
    threads = node.executor_threads
    executors = [MultiThreadedExecutor(threads) if threads > 1 else SingleThreadedExecutor()]
    executors += [SingleThreadedExecutor() for _ in node.listeners]
    done = threading.Event()

    def spin(executor: Any) -> None:
        # A failed callback stops the node, but spinning goes on until its hardware is safe.
        while not done.is_set():
            node.guarded(executor.spin_once)
            if isinstance(executor, MultiThreadedExecutor):
                # It hands a callback to a worker, and then spins at full speed until that has begun.
                time.sleep(_HANDOVER_SEC)

    spinners = [threading.Thread(target=spin, args=(executor,), daemon=True) for executor in executors]
    for executor, each, spinner in zip(executors, [node, *node.listeners], spinners, strict=True):
        executor.add_node(each)
        spinner.start()
    node.work_until_stopped()
    node.guarded(node.make_safe)
    remove_abandoned_segments()

    # Fast DDS now and then hangs for good in teardown.
    watchdog = threading.Timer(_TEARDOWN_SEC, os._exit, [node.exit_status])
    watchdog.start()
    signal.alarm(2 * _TEARDOWN_SEC)
    done.set()
    for executor, each, spinner in zip(executors, [node, *node.listeners], spinners, strict=True):
        executor.wake()
        spinner.join()
        each.destroy_node()
    rclpy.shutdown()
    sys.stdout.flush()
    os._exit(node.exit_status)


def _give_back_memory() -> None:
    """rclpy leaves messages in reference cycles. Python collects by the number of objects, not their size."""
    gc.collect()
    _LIBC.malloc_trim(0)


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
