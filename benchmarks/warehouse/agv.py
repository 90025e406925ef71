"""One AGV in a process of its own: the product's mission, sweep and perception, on simulated hardware."""

import json
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.warehouse.head import Head
from benchmarks.warehouse.world import World
from steel_inventory.cli.options import tell
from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.status import Status
from steel_inventory.ledger.evidence_limit import EvidenceLimit
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.mission import nav2
from steel_inventory.rigs.mission.interlock import Heartbeat, Interlock
from steel_inventory.rigs.mission.lift import NoLift
from steel_inventory.rigs.mission.ports import DriveEnd, SweepEnd
from steel_inventory.rigs.mission.runner import Mission
from steel_inventory.rigs.mission.state import KeptOrders, Orders
from steel_inventory.rigs.mission.visiting import Agv
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.rigs.station import Station
from steel_inventory.rigs.sweep import sweep
from steel_inventory.services.fleet.learning import RigLearning
from steel_inventory.services.labels import location_labels
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.services.rig_work import RigWork

_HEARTBEAT_SEC = 0.1
_EVIDENCE_LIMIT = EvidenceLimit(2 * 10**8)  # on a rig, whose pictures are in the central ledger too


def rig_of(run, number):
    name = f"agv_{number}"
    own = {"name": name, "data_folder": run.folder / name, "central_ledger": run.central}
    return read_rig(Path(__file__).with_name("rig.yaml")).model_copy(update=own)


def catch_up(rig, classifier):
    """Fetches and shares lessons, and learns from people's counts."""
    return RigLearning(classifier, rig.name, practice=True).catch_up(Ledger(rig.central_ledger))


def take_stock(run, stock_take, number):
    """Until the work list has no more visits."""
    rig, world, stopping = rig_of(run, number), World(run, stock_take), threading.Event()
    classifier, head = rig.own_classifier.load(), Head(rig, [run.seed, number])
    catch_up(rig, classifier)
    store = LedgerStore(rig.ledger_file(), rig.name, practice=True, central=run.central)
    store.close_interrupted()
    with store.ledger.writing() as connection:
        _EVIDENCE_LIMIT.save(connection)
    housekeeping = Housekeeping(store.ledger, run.central)
    housekeeping.once(stopping)
    housekeeping.start(stopping)

    arm = _Arm(rig.arm, head)
    sweeps = _Sweeps(world, rig, _station(rig, head, classifier, store), arm, head)
    interlock = Interlock(rig.arm.fresh_sec, rig.mission.vehicle_says_parked, arm.on_parked)
    agv = Agv(rig.mission, _Drive(world), NoLift(), sweeps, interlock)
    work, orders = RigWork(run.central, rig.name, practice=True), KeptOrders(rig.own_folder)
    mission = Mission(rig.mission, agv, work, orders, stopping, on_state=lambda state: None, warn=tell)
    end = mission.start(Orders(stock_take=world.name))
    running = threading.Thread(target=mission.run, daemon=True)
    running.start()
    while not end.done() and running.is_alive():
        interlock.on_heartbeat(Heartbeat(stowed=not arm.is_out))
        time.sleep(_HEARTBEAT_SEC)
    stopping.set()
    running.join()
    if reason := end.result(timeout=0).reason:
        raise RuntimeError(reason.sentence)


def _station(rig, head, classifier, store):
    area = rig.counting.area
    return Station(
        name=rig.name,
        cameras=head.cameras,
        light=head,
        limits=rig.gate,
        capture=rig.capture,
        inspector=Inspector(classifier, rig.counter.load(), LoadReader(classifier, PieceCounter.load())),
        store=store,
        counting_areas={rig.counting.camera: area},
        counting_frames=rig.counting.frames,
        location_size_m=rig.location.size_m,
        camera_pose=rig.camera_pose,
        camera_step=rig.camera_step,
        location_labels=lambda: location_labels(store.ledger),
        label_place=rig.label,
    )


@dataclass(frozen=True)
class _Ended:
    """A goal that took no time."""

    end: object

    def end_within(self, seconds):
        return self.end


class _Arm:
    """A slide that arrives at once, and never fails."""

    locked = ""

    def __init__(self, settings, head):
        self.settings, self._head = settings, head
        self.is_out = self._is_parked = False

    def on_parked(self, parked):
        self._is_parked = parked

    @contextmanager
    def extended(self):
        assert self._is_parked
        self.is_out = True
        try:
            yield
        finally:
            self.is_out = False

    def move_to(self, position, why_stop):
        self._head.slide_m = position

    def why_not_parked(self):
        return None

    def confirm_stayed_at(self, position):
        pass


class _Drive:
    def __init__(self, world):
        self._world = world

    def why_absent(self):
        return None

    def start(self, pose):
        place = self._world.place_at(pose.x_m, pose.y_m)
        is_first = self._world.note(place, "driven_to") == 1
        is_blocked = place.blocked == "throughout" or (place.blocked == "at_first" and is_first)
        return _Ended(DriveEnd(nav2.why_aborted(nav2.NO_VALID_PATH) if is_blocked else None))

    def cancel_all(self):
        pass


class _Sweeps:
    def __init__(self, world, rig, station, arm, head):
        self._world, self._rig, self._station, self._arm, self._head = world, rig, station, arm, head
        self._central = Ledger(rig.central_ledger)

    def why_absent(self):
        return None

    def start(self, visit):
        world, place = self._world, self._world.places[visit.location]
        look = world.note(place, "looked_at")
        in_front = world.places[place.next_door] if place.is_misparked(look) else place
        if place.movement == "before_the_look":
            world.move_stock(place, self._central)
        label = in_front.name if in_front.has_label else None
        self._head.park(world.load_at(in_front), [place.seed, look], label, in_front.light)

        def after_a_stop(stops_done, views_accepted):
            if place.movement == "during_the_look" and stops_done == len(self._rig.plan) // 2:
                world.move_stock(place, self._central)
                self._head.show(world.load_at(in_front))

        begun = self._station.new_inspection(Kind.SWEEP, visit.location)
        variants = visit.stops_variant, visit.light_variant
        seen = sweep(self._station, self._arm, self._rig.plan, begun, lambda: None, after_a_stop, *variants)
        self._log(seen, in_front)
        return _Ended(SweepEnd(seen.id, seen.reasons if seen.status is Status.MANUAL_CHECK else ()))

    def _log(self, seen, in_front):
        load = self._world.load_at(in_front, seen.stamp_ns)
        found = [
            (each.item, *((q.count, q.low, q.high) if (q := each.quantity) else ()))
            for each in seen.observations
        ]
        row = {
            "record": seen.id,
            "stamp_ns": seen.stamp_ns,
            "location": seen.location,
            "stood_at": in_front.name,
            "kind": load.kind,
            "truth": (load.goods and load.goods.item, load.pieces),
            "status": seen.status.value,
            "found": found,
            "reasons": [reason.cause.name.lower() for reason in seen.reasons],
        }
        with (self._world.folder / f"{self._rig.name}.jsonl").open("a") as file:
            print(json.dumps(row), file=file)
