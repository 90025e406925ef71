"""The hand-placed frame's rig."""

import threading
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from std_srvs.srv import Trigger

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.nodes.base import run
from steel_inventory.nodes.calls import serve
from steel_inventory.nodes.record_messages import to_message
from steel_inventory.nodes.rig_node import RigNode
from steel_inventory.rigs.manual import ManualRig
from steel_inventory.services.location_list import goal_location
from steel_inventory.srv import Step


class ManualRigNode(RigNode):
    def __init__(self) -> None:
        super().__init__("manual_rig", kind="manual_rig")
        self._frame = ManualRig(
            self.station, self.rig.plan, self.rig.own_folder / "captures", self.rig.manual_rig.step_m
        )
        self._lock = threading.Lock()
        self.in_background(self._offer_services)

    def make_safe(self) -> None:
        with self._lock:
            self._frame.cancel(RigReason.RIG_STOPPED())
        super().make_safe()

    def _offer_services(self) -> None:
        self.wait_for_other_nodes()
        self.create_service(
            Trigger, "~/cancel", self._cancel, callback_group=MutuallyExclusiveCallbackGroup()
        )
        serve(self, Step, "~/step", self._step)

    def _step(self, request: Any, response: Any) -> None:
        with self._lock:
            if self.stopping.is_set():
                raise DeviceError("the rig is stopping")
            progress = self._frame.step(
                request.location and goal_location(self.ledger, request.location), request.item
            )
        response.stops_done, response.stops = progress.stops_done, len(self.rig.plan)
        response.problems = sentences(progress.problems)
        if progress.inspection is not None:
            response.inspection = to_message(progress.inspection)

    def _cancel(self, _: Any, response: Any) -> Any:
        with self._lock:
            response.success = self._frame.cancel(RigReason.CANCELLED()) is not None
        response.message = "recorded as a manual check" if response.success else "no place was begun"
        return response


if __name__ == "__main__":
    run(ManualRigNode)
