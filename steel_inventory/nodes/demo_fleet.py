"""The demo's fleet software: park at each location, ask for a sweep, and wait for "stowed"."""

import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions

from steel_inventory.action import Sweep
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.progress import progress
from steel_inventory.msg import Outcome, Stowed
from steel_inventory.nodes.processes import NodeProcesses
from steel_inventory.simulation.shelves import DEMO_SHELVES
from steel_inventory.srv import Simulate

_PATIENCE_SEC = 180.0


def take_stock(nodes: NodeProcesses) -> None:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    fleet = rclpy.create_node("fleet")
    drive, sweeps = fleet.create_client(Simulate, "simulator/set"), ActionClient(fleet, Sweep, "sweep")
    heartbeats: list[bool] = []
    fleet.create_subscription(Stowed, "sweep/stowed", lambda beat: heartbeats.append(beat.stowed), 1)

    def wait_for(condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SEC
        while not condition():
            if dead := nodes.first_to_exit(0):
                raise DeviceError(f"the {dead[0]} node failed")
            if time.monotonic() > deadline:
                raise DeviceError(f"no {what} within {_PATIENCE_SEC:g} s")
            rclpy.spin_once(fleet, timeout_sec=0.1)

    def result_of(future: Any, what: str) -> Any:
        wait_for(future.done, what)
        return future.result()

    wait_for(lambda: sweeps.server_is_ready() and drive.service_is_ready(), "rig")
    for location in progress(DEMO_SHELVES, "location", title="Sweeping"):
        heartbeats.clear()
        wait_for(lambda: heartbeats and heartbeats[-1], "stowed heartbeat")
        parked = result_of(drive.call_async(Simulate.Request(location=location)), "answer from the simulator")
        if parked.outcome.code != Outcome.OK:
            raise DeviceError(parked.outcome.message)
        goal = result_of(sweeps.send_goal_async(Sweep.Goal(location=location)), "answer to the goal")
        result_of(goal.get_result_async(), "inspection")
    sweeps.destroy()
    fleet.destroy_node()
    rclpy.shutdown()
