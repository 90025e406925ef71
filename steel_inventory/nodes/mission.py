"""The AGV drives itself: the Mission action."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from std_srvs.srv import Trigger

from steel_inventory.action import Mission as MissionAction
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.missions import MissionReason
from steel_inventory.msg import MissionState as StateMessage
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.mission_links import connect_agv
from steel_inventory.rigs.mission.runner import Mission
from steel_inventory.rigs.mission.settings import MissionSettings
from steel_inventory.rigs.mission.state import KeptOrders, MissionState, Orders
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER
from steel_inventory.services.rig_work import RigWork

_REPLY_SEC = 0.3
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class MissionNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("mission")
        rig = self.rig
        if rig.mission is None:
            raise InputError("mission needs a rig_file with a `mission` section")
        settings = self.settings(MissionSettings, rig.mission.model_dump())
        own_ledger = rig.ledger_file(sim_time=self.get_parameter("use_sim_time").value)
        self._states = self.create_publisher(StateMessage, "~/state", _LATCHED)
        self._shown: MissionState | None = None
        self._goals: list[Any] = []
        self._mission = mission = Mission(
            settings,
            connect_agv(self, settings),
            RigWork(rig.central_ledger or own_ledger, rig.name, own_ledger.name == PRACTICE_LEDGER),
            KeptOrders(rig.own_folder),
            self.stopping,
            self._show,
            lambda text: self.get_logger().warning(text),
        )
        for name, command in ("pause", mission.pause), ("resume", mission.resume), ("cancel", mission.cancel):
            self.create_service(Trigger, f"~/{name}", partial(_obey, command))
        self._server = ActionServer(
            self,
            MissionAction,
            "mission",
            self._execute,
            goal_callback=self._accept,
            cancel_callback=self._cancel,
        )
        self.in_background(mission.run)

    def make_safe(self) -> None:
        time.sleep(_REPLY_SEC)

    def _accept(self, goal: Any) -> Any:
        refusal = "the rig is stopping" if self.stopping.is_set() else self._mission.why_refuse(_orders(goal))
        if refusal:
            self.get_logger().warning(f"a goal was rejected: {refusal}")
        return GoalResponse.REJECT if refusal else GoalResponse.ACCEPT

    def _cancel(self, _: Any) -> Any:
        with suppress(InputError):  # it has just ended
            self._mission.cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, goal: Any) -> Any:
        """No thread waits here, so the executor is free for as long as the mission lasts."""
        ended = Future(executor=self.executor)
        self._goals.append(goal)
        try:
            self._mission.start(_orders(goal.request)).add_done_callback(
                lambda end: self.executor.create_task(ended.set_result, end.result())
            )
            if goal.is_cancel_requested:
                self._cancel(goal)
            state = await ended
        except InputError as error:
            state = MissionState(reason=MissionReason.MISSION_REFUSED(error=str(error)))
        self._goals = [each for each in self._goals if each is not goal]
        if goal.is_cancel_requested:
            goal.canceled()
        elif state.reason:
            goal.abort()
        else:
            goal.succeed()
        return MissionAction.Result(state=_message(state))

    def _show(self, state: MissionState) -> None:
        if state == self._shown:
            return
        self._shown, message = state, _message(state)
        self._states.publish(message)
        for goal in self._goals:
            goal.publish_feedback(MissionAction.Feedback(state=message))
        self.get_logger().info(" ".join(filter(None, (state.step, state.location, message.reason))))


def _obey(command: Callable[[], None], _: Any, response: Any) -> Any:
    try:
        command()
        response.success = True
    except InputError as error:
        response.message = str(error)
    return response


def _orders(goal: Any) -> Orders:
    return Orders(stock_take=goal.stock_take.strip(), stays_on_duty=goal.stays_on_duty)


def _message(state: MissionState) -> Any:
    reason = state.reason
    words = {"reason": reason.sentence if reason else "", "reason_code": reason.cause.code if reason else ""}
    return StateMessage(**(vars(state) | words | {"step": state.step.value}))


if __name__ == "__main__":
    run(MissionNode)
