"""The rig for recorded frames: it asks the camera node for each in turn, and exits after the last."""

import json
from contextlib import closing
from dataclasses import replace

from steel_inventory.devices.bag import Bag
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.files import new_file
from steel_inventory.domain.status import Status
from steel_inventory.domain.validation import SettingsPath, StrictModel
from steel_inventory.nodes.base import InventoryNode, run
from steel_inventory.nodes.calls import wait_until_offered
from steel_inventory.nodes.clients import (
    MODEL_TIMEOUT_SEC,
    CameraClient,
    ClassifierClient,
    CounterClient,
    LoadClient,
)
from steel_inventory.nodes.outputs import Outputs
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.replay import replay
from steel_inventory.rigs.setup.description import LOCATION_FRAME, RigDescription
from steel_inventory.services.reports import describe, report

_START_SEC = 120.0


class _Settings(StrictModel):
    gate: GateLimits
    out: SettingsPath | None = None  # for marked pictures and inspections.jsonl
    bag: SettingsPath | None = None  # the camera's, to read a rig's records from


class ReplayNode(InventoryNode):
    def __init__(self) -> None:
        super().__init__("replay")
        self._settings = self.settings(_Settings, {"gate": self.rig.gate.model_dump()})
        self._camera = CameraClient(self, "camera", MODEL_TIMEOUT_SEC)
        self._classifier, self._counter = ClassifierClient(self), CounterClient(self)
        self._loads = LoadClient(self)
        location_frame = RigDescription(self.rig, self.get_namespace()).frame(LOCATION_FRAME)
        self._outputs = Outputs(self, ["camera"], location_frame)
        self.in_background(self._replay)

    def _replay(self) -> None:
        callers = [self._camera.call, self._classifier.call, self._counter.call]
        absent = wait_until_offered(callers, _START_SEC, self.stopping)
        if self.stopping.is_set():
            return
        if absent:
            raise DeviceError(f"{', '.join(absent)} did not start within {_START_SEC:g} s")
        out = self._settings.out
        rows = new_file(out, "inspections", ".jsonl") if out else None
        records = []
        if self._settings.bag:
            with closing(Bag(self._settings.bag)) as bag:
                records = bag.records()
        inspector = Inspector(self._classifier, self._counter, self._loads)
        for inspection in replay(self._camera, self._settings.gate, inspector, records):
            for view in inspection.views:
                self._outputs.publish_if_accepted(replace(view, camera="camera"))
            self._outputs.publish(inspection)
            row = report(inspection, out)
            self.get_logger().info(describe(inspection))
            if rows is not None:
                with rows.open("a") as file:
                    print(json.dumps(row), file=file)
            if inspection.status is Status.ERROR:
                self.exit_status = 1
            if self.stopping.is_set():
                break
        self._outputs.flush()
        self.stopping.set()


if __name__ == "__main__":
    run(ReplayNode)
