"""Action goals, sent from a worker thread, whose end is always heard of or given up on."""

import threading
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.missions import MissionReason

_ANSWER_SEC = 10.0
_CHECK_SEC = 0.5
_End = TypeVar("_End")


class Action:
    def __init__(self, node: Any, action_type: Any, name: str) -> None:
        self.name, self.client, self._node = name, ActionClient(node, action_type, name), node
        self._status_topic = node.resolve_topic_name(f"{name}/_action/status")

    def why_absent(self) -> Reason | None:
        return None if self.client.server_is_ready() else MissionReason.NOT_OFFERED(action=self.name)

    def servers(self) -> set[bytes]:
        """A restarted server has a new id, and DDS still lists the dead one for some seconds."""
        return {
            bytes(each.endpoint_gid) for each in self._node.get_publishers_info_by_topic(self._status_topic)
        }

    def in_the_executor(self, call: Callable[[], object]) -> None:
        """rclpy's action client drops an answer that comes while another thread still notes the request."""
        self._node.executor.create_task(call)


class SentGoal(Generic[_End]):
    def __init__(self, action: Action, goal: Any, end_of: Callable[[int, Any], _End]) -> None:
        """`end_of` is given the goal's status and result."""
        self._action, self._end_of = action, end_of
        self._servers = action.servers()
        self._sent_at = self._checked_at = time.monotonic()
        self._handle: Any = None
        self._answer: Any = None
        self._is_over, self._is_unwanted = threading.Event(), False
        action.in_the_executor(lambda: action.client.send_goal_async(goal).add_done_callback(self._on_handle))

    def cancel(self) -> None:
        self._is_unwanted = True
        self._action.in_the_executor(self._cancel_if_unwanted)

    def end_within(self, seconds: float) -> _End | None:
        deadline = time.monotonic() + seconds
        while not self._is_over.wait(min(_CHECK_SEC, deadline - time.monotonic())):
            if trouble := self._why_lost():
                self.cancel()  # also if it is accepted after all
                raise DeviceError(f"{self._action.name} {trouble}")
            if time.monotonic() >= deadline:
                return None
        if self._answer is None:
            raise DeviceError(f"{self._action.name} rejected the goal")
        if self._answer.status == GoalStatus.STATUS_UNKNOWN:
            raise DeviceError(f"{self._action.name} has forgotten the goal")
        return self._end_of(self._answer.status, self._answer.result)

    def _why_lost(self) -> str:
        now = time.monotonic()
        if now - self._checked_at < _CHECK_SEC:
            return ""
        self._checked_at, servers = now, self._action.servers()
        if not servers or servers - self._servers:
            return "was restarted" if servers else "is no longer offered"
        return "did not answer the goal" if self._handle is None and now - self._sent_at > _ANSWER_SEC else ""

    def _on_handle(self, future: Any) -> None:
        self._handle = future.result()
        if self._handle.accepted:
            self._handle.get_result_async().add_done_callback(self._on_answer)
            self._cancel_if_unwanted()
        else:
            self._is_over.set()

    def _on_answer(self, future: Any) -> None:
        self._answer = future.result()
        self._is_over.set()

    def _cancel_if_unwanted(self) -> None:
        if self._is_unwanted and self._handle is not None and not self._is_over.is_set():
            self._handle.cancel_goal_async()
