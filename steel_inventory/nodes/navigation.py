"""Driving with Nav2."""

import math
import threading
from importlib.util import find_spec
from typing import Any

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal

from steel_inventory.action import SimulatedDrive
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.missions import MissionReason
from steel_inventory.domain.visits import ParkingPose
from steel_inventory.nodes.goals import Action, SentGoal
from steel_inventory.rigs.mission.nav2 import why_aborted
from steel_inventory.rigs.mission.ports import DriveEnd
from steel_inventory.rigs.mission.settings import MissionSettings
from steel_inventory.rigs.setup.file import Rig

_DISCOVERY_SEC = 10.0


def navigation_action(rig: Rig) -> Any:
    """Nav2's. No wheel has its messages, so without a ROS installation a simulated rig uses its own."""
    if find_spec("nav2_msgs"):
        from nav2_msgs.action import NavigateToPose

        return NavigateToPose
    if not rig.is_simulated:
        raise InputError("a mission needs Nav2's messages: sudo apt install ros-$ROS_DISTRO-nav2-msgs")
    return SimulatedDrive


class Navigation(Action):
    def __init__(self, node: Any, settings: MissionSettings) -> None:
        self._type, self._frame = navigation_action(node.rig), settings.map_frame
        super().__init__(node, self._type, settings.navigate_action)
        self._cancels = node.create_client(CancelGoal, f"{self.name}/_action/cancel_goal")

    def start(self, pose: ParkingPose) -> SentGoal[DriveEnd]:
        goal = self._type.Goal()
        goal.pose.header.frame_id = self._frame  # and no stamp, which asks TF for its latest
        position, orientation = goal.pose.pose.position, goal.pose.pose.orientation
        position.x, position.y = float(pose.x_m), float(pose.y_m)
        orientation.z, orientation.w = math.sin(pose.yaw_rad / 2), math.cos(pose.yaw_rad / 2)
        return SentGoal(self, goal, _drive_end)

    def cancel_all(self) -> None:
        if self._cancels.wait_for_service(_DISCOVERY_SEC):
            answered = threading.Event()
            every_goal = CancelGoal.Request()  # which is what one without an id means
            self._cancels.call_async(every_goal).add_done_callback(lambda _: answered.set())
            answered.wait(_DISCOVERY_SEC)  # or it might overtake, and cancel, the next goal


def _drive_end(status: int, result: Any) -> DriveEnd:
    if status == GoalStatus.STATUS_SUCCEEDED:
        return DriveEnd()
    if status == GoalStatus.STATUS_CANCELED:
        return DriveEnd(MissionReason.DRIVE_CANCELLED())
    return DriveEnd(why_aborted(getattr(result, "error_code", 0)))  # Humble's result has none
