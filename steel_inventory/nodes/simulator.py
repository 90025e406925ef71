"""The simulated world on the topics and services that real hardware would use."""

import time
from functools import partial
from typing import Any

from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64
from trajectory_msgs.msg import JointTrajectory

from steel_inventory.domain.errors import InputError
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.frame_messages import header, image_message, view_message
from steel_inventory.simulation.arm_controller import Point
from steel_inventory.simulation.world import World
from steel_inventory.srv import Grab, Peek, SetLevel, Simulate

_TICK_SEC = 0.025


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
        if rig.kind == "agv":
            self.create_subscription(JointTrajectory, rig.arm.trajectory_topic, self._on_trajectory, 10)
            self._signal(JointState, rig.arm.joint_states_topic, self._joint_state)
            self._signal(
                Bool, rig.arm.parked_topic, lambda: Bool(data="not_parked" not in self._world.faults)
            )
            self._signal(
                Bool, rig.arm.emergency_stop_topic, lambda: Bool(data="emergency_stop" in self._world.faults)
            )
        self._signal(Float64, rig.gateway.belt_speed_topic, lambda: Float64(data=self._world.belt.speed))
        self._signal(Bool, rig.gateway.eye_topic, lambda: Bool(data=self._world.belt.blocks_the_eye()))
        self.every(_TICK_SEC, self._tick)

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

    def _joint_state(self) -> Any:
        if "joint_states_lost" in self._world.faults:
            return None
        return JointState(
            header=header(time.time_ns()), name=[self.rig.arm.joint], position=[self._world.arm.position]
        )

    def _on_trajectory(self, trajectory: Any) -> None:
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
        self._world.arm.command(trajectory.joint_names, points)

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
        self._tick()  # dropping a new load takes so long that the last signals are stale

    def _grab(self, camera: str, _: Any, response: Any) -> None:
        response.view = view_message(self._world.expose(camera))
        self._tick()  # the executor would first draw every other camera's picture too

    def _peek(self, camera: str, _: Any, response: Any) -> None:
        response.depth = image_message(self._world.peek(camera), header(time.time_ns()))


if __name__ == "__main__":
    run(SimulatorNode)
