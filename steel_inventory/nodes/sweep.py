"""The AGV's rig: the Sweep action."""

import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup, ReentrantCallbackGroup
from std_srvs.srv import Trigger

from steel_inventory.action import Sweep
from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.nodes.arm_link import connect_arm
from steel_inventory.nodes.base import run
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.nodes.rig_node import RigNode
from steel_inventory.rigs.sweep import sweep
from steel_inventory.services.location_list import goal_location

_REPLY_SEC = 0.3
_GOAL_START_SEC = 5.0
_STORE_AGAIN_SEC = 1.0
_KEEP_RESULTS_SEC = 120  # every goal that is kept is in each status message, which every client decodes


class SweepNode(RigNode):
    def __init__(self) -> None:
        super().__init__("sweep", kind="agv")
        self._arm = connect_arm(self, self.rig.arm, self.readiness)
        self._accepting, self._busy = threading.Lock(), threading.Lock()
        self._promised_until, self._asked_for = 0.0, ""
        self._accepted: Inspection | None = None
        self.create_service(Trigger, "~/reset", self._reset, callback_group=MutuallyExclusiveCallbackGroup())
        self._server: Any = None
        self._unstored: deque[Inspection] = deque()
        self.in_background(self._store_when_possible)
        self.readiness.require(
            "sweep action", lambda: "" if self._server else "it is offered once the other nodes are up"
        )
        self.in_background(self._offer_action)

    def make_safe(self) -> None:
        # A running sweep sees `stopping`, retracts and stores its inspection, all within deadlines.
        while time.monotonic() < self._promised_until:
            time.sleep(0.02)
        if self._busy.locked():
            with self._busy:
                time.sleep(_REPLY_SEC)
        super().make_safe()

    def _offer_action(self) -> None:
        """The action appears only when the rig can work, so a client's wait for it means something."""
        self.wait_for_other_nodes()
        self._server = ActionServer(
            self,
            Sweep,
            "sweep",
            self._execute,
            goal_callback=self._accept,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
            result_timeout=_KEEP_RESULTS_SEC,
        )
        self.executor.wake()
        self.get_logger().info("ready for goals")

    def _store_when_possible(self) -> None:
        """A goal that met a full disk still ends in a record, once there is room."""
        is_last_try = False
        while not is_last_try:
            is_last_try = self.stopping.wait(_STORE_AGAIN_SEC)
            with suppress(OSError):
                while self._unstored:
                    self.station.store.finish(self._unstored[0])
                    self.station.on_inspection(self._unstored.popleft())

    def _accept(self, goal: Any) -> Any:
        if not goal.location.strip():
            self.get_logger().warning("a goal without a location was rejected")
            return GoalResponse.REJECT
        try:
            location = goal_location(self.ledger, goal.location)
        except InputError as error:
            self.get_logger().warning(f"a goal was rejected: {error}")
            return GoalResponse.REJECT
        except OSError:
            location = goal.location  # the sweep will fail to be stored, and say why
        with self._accepting:
            if time.monotonic() < self._promised_until or self._busy.locked() or self.stopping.is_set():
                self.get_logger().warning(f"the goal for {goal.location} was rejected: the rig is busy")
                return GoalResponse.REJECT
            if never_run := self._accepted:
                self._unstored.append(never_run.not_seen(RigReason.CLIENT_GONE()))
            # Stored before the fleet hears of it. If that fails, so does the sweep, and it says why.
            self._asked_for = goal.location
            self._accepted = self.station.new_inspection(Kind.SWEEP, location)
            with suppress(OSError):
                self.station.store.begin(self._accepted)
            # Not `_busy` itself: rclpy never runs a goal whose client has gone before hearing of it.
            self._promised_until = time.monotonic() + _GOAL_START_SEC
        return GoalResponse.ACCEPT

    def _execute(self, goal: Any) -> Any:
        plan, begun = self.rig.plan, self.station.new_inspection(Kind.SWEEP, goal.request.location)
        with self._accepting:
            if self._accepted and self._asked_for == begun.location:
                begun, self._accepted = self._accepted, None

        def why_stop() -> Reason | None:
            if goal.is_cancel_requested:
                return RigReason.CANCELLED()
            return RigReason.RIG_STOPPED() if self.stopping.is_set() else None

        def progress(stops_done: int, views_accepted: int) -> None:
            goal.publish_feedback(
                Sweep.Feedback(stops_done=stops_done, stops=len(plan), views_accepted=views_accepted)
            )

        try:
            with self._busy:
                self._promised_until = 0.0
                variants = goal.request.stops_variant, goal.request.light_variant
                inspection = sweep(self.station, self._arm, plan, begun, why_stop, progress, *variants)
        except OSError as error:
            inspection = begun.not_seen(RigReason.NOT_STORED(error=str(error)))
            self._unstored.append(inspection)
            self.get_logger().error(inspection.reasons[0].sentence)
        if inspection.status is not Status.MANUAL_CHECK:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Sweep.Result(inspection=to_message(inspection))

    def _reset(self, _: Any, response: Any) -> Any:
        if self.stopping.is_set() or not self._busy.acquire(blocking=False):
            response.message = "the rig is busy"
            return response
        try:
            self._arm.reset()
            response.success, response.message = True, "the arm is stowed"
        except (DeviceError, OSError) as error:
            response.message = str(error)
        finally:
            self._busy.release()
        return response


if __name__ == "__main__":
    run(SweepNode)
