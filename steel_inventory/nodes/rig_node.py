"""What the sweep, the gateway and the hand-placed frame share: a station made of other nodes."""

from collections.abc import Callable

from steel_inventory.devices.health import Health
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.calls import Caller, wait_until_offered
from steel_inventory.nodes.clients import (
    CameraClient,
    ClassifierClient,
    CounterClient,
    LightClient,
    LoadClient,
)
from steel_inventory.nodes.diagnostics import publish_diagnostics
from steel_inventory.nodes.outputs import Outputs
from steel_inventory.nodes.readiness import Readiness
from steel_inventory.nodes.transforms import publish_description
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.setup.description import LOCATION_FRAME, RigDescription
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER, Rig
from steel_inventory.rigs.station import Station
from steel_inventory.services.evidence import files_of
from steel_inventory.services.fleet.link import FleetLink
from steel_inventory.services.fleet.pauses import StoreWithPauses
from steel_inventory.services.labels import location_labels
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.services.reports import describe
from steel_inventory.srv import Simulate

_START_SEC = 60.0
_TRANSPORT_SEC = 3.0
_LAST_REPORT_SEC = 1.0


class RigNode(InventoryNode):
    executor_threads = 4

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name)
        if self.rig.kind != kind or not self.rig.cameras:
            raise InputError(f"{name} needs a rig_file with cameras and `kind: {kind}`")
        rig = self.rig = self.settings(Rig, self.rig.model_dump())
        timeout_sec = rig.capture.grab_timeout_sec + _TRANSPORT_SEC
        self.cameras = {camera.name: CameraClient(self, camera.name, timeout_sec) for camera in rig.cameras}
        light = LightClient(self) if rig.light else None
        classifier, counter = ClassifierClient(self), CounterClient(self)
        description = RigDescription(rig, self.get_namespace())
        self._outputs = Outputs(self, self.cameras, description.frame(LOCATION_FRAME))
        sim_time = self.get_parameter("use_sim_time").value
        file = rig.ledger_file(sim_time)
        in_ledger = LedgerStore(file, rig.name, file.name == PRACTICE_LEDGER, rig.central_ledger)
        self.ledger, store = in_ledger.ledger, StoreWithPauses(in_ledger, always_open=int(kind == "gateway"))
        rig.own_folder.mkdir(parents=True, exist_ok=True)
        self._housekeeping = Housekeeping(self.ledger, rig.central_ledger)
        self._housekeeping.start(self.stopping)
        publish_diagnostics(self, str(file), self._ledger_health)
        self.station = Station(
            name=rig.name,
            cameras=self.cameras,
            light=light,
            limits=rig.gate,
            capture=rig.capture,
            inspector=Inspector(classifier, counter, LoadClient(self)),
            store=store,
            counting_areas={rig.counting.camera: rig.counting.area} if rig.counting else {},
            counting_frames=rig.counting.frames if rig.counting else 1,
            counts_from_one_stop=bool(rig.counting and rig.counting.from_one_stop),
            camera_step=rig.camera_step,
            location_size_m=rig.location.size_m if rig.location else (),
            camera_pose=rig.camera_pose,
            location_labels=lambda: location_labels(self.ledger),
            label_place=rig.label,
            is_live=file.name != PRACTICE_LEDGER,
            on_view=self._outputs.publish_if_accepted,
            prepare_evidence=files_of,
            on_inspection=self._announce,
        )
        self._devices = [client.call for client in (*self.cameras.values(), light) if client]
        self._models = [classifier.call, counter.call]
        if rig.is_simulated:  # it first teaches the rig its items
            self._models.append(Caller(self, Simulate, "simulator/set", timeout_sec))
        self.readiness = Readiness(self, self._devices, self._models)
        self._link = FleetLink(
            rig, sim_time, self.ledger, store, self._housekeeping, lambda: self.readiness.lacking
        )
        self._count = self._start_metrics()
        self._reporting = self._link.start(self.stopping)
        publish_description(self, description)
        try:
            for inspection in store.close_interrupted():
                self._announce(inspection)
        except OSError as error:
            # The marks stay for the next start. The heartbeat and the reset are needed meanwhile.
            self.get_logger().error(f"interrupted inspections could not be stored: {error}")

    def wait_for_other_nodes(self, models_too: bool = True) -> None:
        """Work goes on without those that are late: their failures then end in manual checks."""
        absent = wait_until_offered(self._devices + self._models * models_too, _START_SEC, self.stopping)
        if absent and not self.stopping.is_set():
            self.get_logger().error(f"starting without {', '.join(absent)}")

    def make_safe(self) -> None:
        self._outputs.flush()
        self._reporting.join(_LAST_REPORT_SEC)

    def _start_metrics(self) -> Callable[[Inspection], None]:
        if self.rig.metrics is None:
            return lambda inspection: None
        from steel_inventory.services.fleet.rig_metrics import RigMetrics

        metrics = RigMetrics(self._link)
        metrics.serve(str(self.rig.metrics.host), self.rig.metrics.port)
        return metrics.count

    def _ledger_health(self) -> Health:
        problem, waiting = self._housekeeping.problem or self._link.problem, self._housekeeping.waiting
        return Health("warning" if problem else "ok", problem or "recording", {"records_to_forward": waiting})

    def _announce(self, inspection: Inspection) -> None:
        self._outputs.publish(inspection)
        self._count(inspection)
        self.get_logger().info(describe(inspection))
