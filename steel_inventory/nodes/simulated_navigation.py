"""The simulated AGV behind Nav2's action."""

import math
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.navigation import navigation_action
from steel_inventory.simulation.vehicle import Trip
from steel_inventory.simulation.world import World

_KEEP_RESULTS_SEC = 10


class SimulatedNavigation:
    """As with Nav2, a new goal aborts the one before, and a goal outlives its client."""

    def __init__(self, node: InventoryNode, world: World, name: str) -> None:
        self._node, self._world, self._type = node, world, navigation_action(node.rig)
        self._under_way: list[tuple[Any, Trip, Any]] = []
        self._server = ActionServer(
            node,
            self._type,
            name,
            self._drive,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=_KEEP_RESULTS_SEC,
        )

    def tick(self) -> None:
        for goal, trip, ended in self._under_way:
            if goal.is_cancel_requested:
                trip.stop()
            if trip.is_over:
                ended.set_result(True)
        self._under_way = [each for each in self._under_way if not each[1].is_over]

    async def _drive(self, goal: Any) -> Any:
        pose, ended = goal.request.pose.pose, Future(executor=self._node.executor)
        yaw_rad = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        trip = self._world.drive_to(pose.position.x, pose.position.y, yaw_rad)
        goal.publish_feedback(self._type.Feedback(distance_remaining=trip.left_m))
        self._under_way.append((goal, trip, ended))
        await ended
        if trip.has_arrived:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        result = self._type.Result()
        if hasattr(result, "error_code"):  # not on Humble
            result.error_code = trip.error_code
        return result
