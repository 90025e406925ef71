"""The demo's fleet software."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions

from steel_inventory.action import Mission, Sweep
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.progress import progress
from steel_inventory.msg import Outcome, Stowed
from steel_inventory.nodes.processes import NodeProcesses
from steel_inventory.rigs.mission.state import Step
from steel_inventory.simulation.shelves import DEMO_SHELVES
from steel_inventory.srv import Simulate

_PATIENCE_SEC = 180.0


class _Fleet:
    def __init__(self, nodes: NodeProcesses) -> None:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        self.node, self._nodes = rclpy.create_node("fleet"), nodes
        self._simulator = self.node.create_client(Simulate, "simulator/set")

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SEC
        while not condition():
            if dead := self._nodes.first_to_exit(0):
                raise DeviceError(f"the {dead[0]} node failed")
            if time.monotonic() > deadline:
                raise DeviceError(f"no {what} within {_PATIENCE_SEC:g} s")
            rclpy.spin_once(self.node, timeout_sec=0.1)

    def result_of(self, future: Any, what: str) -> Any:
        self.wait_for(future.done, what)
        return future.result()

    def simulate(self, **changes: Any) -> Any:
        self.wait_for(self._simulator.service_is_ready, "simulator")
        call = self._simulator.call_async(Simulate.Request(**changes))
        answer = self.result_of(call, "answer from the simulator")
        if answer.outcome.code != Outcome.OK:
            raise DeviceError(answer.outcome.message)
        return answer

    def close(self, action_client: Any) -> None:
        action_client.destroy()
        self.node.destroy_node()
        rclpy.shutdown()


def take_stock(nodes: NodeProcesses) -> None:
    """Park at each location, ask for a sweep, and wait for "stowed"."""
    fleet = _Fleet(nodes)
    sweeps = ActionClient(fleet.node, Sweep, "sweep")
    heartbeats: list[bool] = []
    fleet.node.create_subscription(Stowed, "sweep/stowed", lambda beat: heartbeats.append(beat.stowed), 1)
    fleet.wait_for(sweeps.server_is_ready, "rig")
    for location in progress(DEMO_SHELVES, "location", title="Sweeping"):
        heartbeats.clear()
        fleet.wait_for(lambda: heartbeats and heartbeats[-1], "stowed heartbeat")
        fleet.simulate(location=location)
        goal = fleet.result_of(sweeps.send_goal_async(Sweep.Goal(location=location)), "answer to the goal")
        fleet.result_of(goal.get_result_async(), "inspection")
    fleet.close(sweeps)


def run_mission(nodes: NodeProcesses, faults: Sequence[str]) -> str:
    """Send one goal, and show its progress. Returns a sentence on the driving."""
    fleet = _Fleet(nodes)
    missions = ActionClient(fleet.node, Mission, "mission")
    fleet.simulate(faults=faults)
    fleet.wait_for(missions.server_is_ready, "mission action")
    states: list[Any] = []
    sent = missions.send_goal_async(Mission.Goal(), lambda message: states.append(message.feedback.state))
    result = fleet.result_of(sent, "answer to the goal").get_result_async()
    while not result.done():
        fleet.wait_for(lambda: states or result.done(), "news of the mission")
        while states:
            _show(states.pop(0))
    end, world = result.result().result.state, fleet.simulate()
    fleet.close(missions)
    if end.reason:
        raise DeviceError(f"the mission ended early: {end.reason}")
    return (
        f"The AGV drove {world.drives} times, of which {end.not_reached} met a blocked aisle, "
        f"and swept {end.sweeps} times. It moved with the arm out {world.moves_with_arm_out} times."
    )


def _show(state: Any) -> None:
    if state.step == Step.PAUSED:
        raise DeviceError(f"the mission paused: {state.reason}")
    if state.step == Step.SWEEPING:
        done = f"{state.locations_done} of {state.locations} locations done"
        print(f"{done}; sweeping {state.location}", file=sys.stderr)
