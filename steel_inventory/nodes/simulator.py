"""The simulated world on the topics and services that real hardware would use."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import Field
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64
from trajectory_msgs.msg import JointTrajectory

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.validation import StrictModel
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.frame_messages import header, image_message, view_message
from steel_inventory.nodes.simulated_navigation import SimulatedNavigation
from steel_inventory.simulation.arm_controller import ArmController, Point
from steel_inventory.simulation.world import World
from steel_inventory.srv import Grab, Peek, SetLevel, Simulate

_REPEAT_SEC = 0.14
_RETRACT_SEC, _SETTLE_SEC = 5.0, 1.0


class _Settings(StrictModel):
    rate_hz: float = Field(default=40.0, ge=10, le=1000)  # of the joint states and the belt's signals


class _Repeated:
    """A signal that is sent when it changes, and several times a second while it does not."""

    def __init__(self, reading: Callable[[], bool]) -> None:
        self._reading, self._sent, self._sent_at = reading, False, 0.0

    def __call__(self) -> Any:
        value, now = self._reading(), time.monotonic()
        if value == self._sent and now - self._sent_at < _REPEAT_SEC:
            return None
        self._sent, self._sent_at = value, now
        return Bool(data=value)


class SimulatorNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("simulator")
        rig = self.rig
        self._world = World(rig)
        if rig.location:
            from steel_inventory.services.simulated_lessons import (
                teach_simulated_items,  # it loads the networks
            )

            teach_simulated_items(rig)
        self._ticked = time.monotonic()
        serve(self, Simulate, "~/set", self._change)
        serve(self, SetLevel, "~/light/set_level", lambda request, _: self._world.set_level(request.level))
        for camera in rig.cameras:
            serve(self, Grab, f"~/{camera.name}/grab", partial(self._grab, camera.name))
            serve(self, Peek, f"~/{camera.name}/peek", partial(self._peek, camera.name))
        self._signals: list[tuple[Any, Any]] = []
        self._navigation = rig.mission and SimulatedNavigation(self, self._world, rig.mission.navigate_action)
        if rig.kind == "agv":
            self._be_the_agv()
        self._signal(Float64, rig.gateway.belt_speed_topic, lambda: Float64(data=self._world.belt.speed))
        self._signal(Bool, rig.gateway.eye_topic, lambda: Bool(data=self._world.belt.blocks_the_eye()))
        self.every(1 / self.settings(_Settings, {}).rate_hz, self._tick)

    def make_safe(self) -> None:
        """A real controller outlives Ctrl-C. Without it, the rig could not retract the arm."""
        if self.rig.kind == "agv":
            deadline = time.monotonic() + _RETRACT_SEC
            while self._world.arm_is_out() and time.monotonic() < deadline:
                time.sleep(0.05)
            time.sleep(_SETTLE_SEC)

    def _be_the_agv(self) -> None:
        arm, world = self.rig.arm, self._world
        joints = [(arm.trajectory_topic, arm.joint_states_topic, arm.joint, world.arm)]
        if world.lift and self.rig.mission and (lift := self.rig.mission.lift):
            joints.append((lift.trajectory_topic, lift.joint_states_topic, lift.joint, world.lift))
        by_topic: dict[str, dict[str, ArmController]] = {}
        for commands, states, name, controller in joints:
            self.create_subscription(JointTrajectory, commands, partial(self._on_trajectory, controller), 10)
            by_topic.setdefault(states, {})[name] = controller
        for topic, controllers in by_topic.items():
            self._signal(JointState, topic, partial(self._joint_state, controllers))
        is_parked = _Repeated(lambda: not ("not_parked" in world.faults or world.vehicle.is_moving))
        self._signal(Bool, arm.parked_topic, is_parked)
        self._signal(Bool, arm.emergency_stop_topic, _Repeated(lambda: "emergency_stop" in world.faults))

    def _signal(self, kind: Any, topic: str, reading: Any) -> None:
        if topic:
            self._signals.append((self.create_publisher(kind, topic, 10), reading))

    def _catch_up(self) -> None:
        now = time.monotonic()
        self._world.advance(now - self._ticked)
        self._ticked = now

    def _tick(self) -> None:
        self._catch_up()
        for publisher, reading in self._signals:
            if (message := reading()) is not None:
                publisher.publish(message)
        if self._navigation:
            self._navigation.tick()

    def _joint_state(self, controllers: dict[str, ArmController]) -> Any:
        if "joint_states_lost" in self._world.faults:
            return None
        positions = [controller.position for controller in controllers.values()]
        return JointState(header=header(time.time_ns()), name=list(controllers), position=positions)

    def _on_trajectory(self, controller: ArmController, trajectory: Any) -> None:
        points = [
            Point(
                seconds=point.time_from_start.sec + point.time_from_start.nanosec / 1e9,
                position=point.positions[0],
                velocity=point.velocities[0] if point.velocities else None,
            )
            for point in trajectory.points
            if point.positions
        ]
        self._catch_up()
        controller.command(trajectory.joint_names, points)

    def _change(self, request: Any, response: Any) -> None:
        if request.belt_items and self.rig.kind != "gateway":
            raise InputError("only a gateway has a belt")
        self._world.set_faults(request.faults)
        if request.location:
            self._world.go_to(request.location)
        if len(request.belt_speed):
            self._world.belt.speed = request.belt_speed[0]
        self._world.belt.load(list(request.belt_items), request.belt_gap_sec or 1.0)
        response.belt_is_clear = self._world.belt.is_clear()
        response.drives, response.moves_with_arm_out = self._world.drives, self._world.moves_with_arm_out
        self._tick()  # dropping a new load takes so long that the last signals are stale

    def _grab(self, camera: str, _: Any, response: Any) -> None:
        response.view = view_message(self._world.expose(camera))
        self._tick()  # the executor would first draw every other camera's picture too

    def _peek(self, camera: str, _: Any, response: Any) -> None:
        response.depth = image_message(self._world.peek(camera), header(time.time_ns()))


if __name__ == "__main__":
    run(SimulatorNode)
