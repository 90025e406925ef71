"""Pieces on a rig: generated loads through the real gate, models and ledger, without nodes."""

import json

import numpy as np
import pytest

from steel_inventory.domain.bars import Region
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Direction
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.imaging.sweep_folder import read_sweep
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.rigs.further_looks import area_after_moving
from steel_inventory.rigs.gateway import Gateway, GatewaySettings
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.manual import ManualRig
from steel_inventory.rigs.setup.file import Rig, read_rig
from steel_inventory.rigs.station import Station
from steel_inventory.services import records
from steel_inventory.services.confirmed_counts import Learner
from steel_inventory.services.ledger_store import LedgerStore
from steel_inventory.services.marker_editor import marker_editor
from support.warehouse import Warehouse

pytest.importorskip("mujoco", reason="generated loads need the simulation extra")
from steel_inventory.simulation import shelves
from steel_inventory.simulation.loads.piece import Finish, make_piece
from steel_inventory.simulation.loads.scene import make_scene
from steel_inventory.simulation.world import World
from support.simulated import SIM_AGV

WEDGE = make_piece(5, "wedge", 0.2, Finish((0.2, 0.6, 0.25)))


class Lens:
    def __init__(self, world, name):
        self.world, self.name = world, name

    def grab(self, not_before):
        return self.world.expose(self.name)


class SimulatedRig:
    def __init__(self, rig, folder):
        self.rig, self.world, self.classifier = rig, World(rig), rig.own_classifier.load()
        store = LedgerStore(folder / "practice.db", "frame", practice=True)
        self.ledger = store.ledger
        self.station = Station(
            name="frame",
            cameras={camera.name: Lens(self.world, camera.name) for camera in rig.cameras},
            light=self.world,
            limits=rig.gate,
            capture=rig.capture.model_copy(update={"light_settle_sec": 0, "first_level": 0.4}),
            inspector=Inspector(self.classifier, None, LoadReader(self.classifier, PieceCounter.load())),
            store=store,
            location_size_m=rig.location.size_m,
            camera_pose=rig.camera_pose,
        )

    def inspect(self, location):
        self.world.go_to(location)
        frame = ManualRig(self.station, self.rig.plan, None, self.rig.manual_rig.step_m)
        return [frame.step(location) for _ in self.rig.plan][-1].inspection


@pytest.fixture
def frame(taught_folder):
    """The AGV's down cameras on a hand-placed frame, at four stops."""
    agv = read_rig(SIM_AGV)
    changes = {"kind": "manual_rig", "data_folder": taught_folder, "counting": None}
    changes |= {"cameras": [camera.model_dump() for camera in agv.cameras[1:]]}
    changes |= {"manual_rig": {"stops": 4, "step_m": 0.3}}
    changes |= {"location": {"xyz_m": (0.45, 0, -1.1), "size_m": agv.location.size_m}}
    return SimulatedRig(Rig(**agv.model_dump() | changes), taught_folder)


@pytest.fixture
def lay_out(monkeypatch):
    def lay_out(location, scene):
        shelf, scene_of = shelves.Shelf(location, scene.count, 0), shelves.scene_of
        monkeypatch.setitem(shelves.DEMO_SHELVES, location, shelf)
        monkeypatch.setattr(shelves, "scene_of", lambda each: scene if each == shelf else scene_of(each))
        return location

    return lay_out


def test_a_hand_placed_frame_counts_pieces_and_its_evidence_is_a_sweep_folder(frame, cli, tmp_path):
    result = frame.inspect("A-02")
    assert (result.status, result.item, result.count) == ("counted", "insulator", 12)
    assert len(marker_editor(records.open_record(frame.ledger, result.id)).markers) == 12

    assert (
        cli("stock", "show", result.id, "--out", tmp_path / "sweep", "--ledger", frame.ledger.name).status
        == 0
    )
    saved = read_sweep(tmp_path / "sweep")
    assert [each.pose.ravel().tolist() for each in saved.frames] == [list(view.pose) for view in result.views]
    assert np.array_equal(saved.frames[5].depth, result.views[5].pixels.depth)
    assert json.loads((tmp_path / "sweep/sweep.json").read_bytes())["location_size_m"] == [1.3, 1.1, 0.7]
    assert (tmp_path / "sweep/17_top_view_marked.jpg").exists()


def test_a_foreign_object_is_its_own_observation(frame, lay_out):
    insulator = shelves.piece_of("insulator")
    result = frame.inspect(lay_out("X", make_scene(3, "apart", insulator, 6, foreign=WEDGE)))
    assert result.status == "review"
    assert [(each.item, each.count) for each in result.observations] == [("insulator", 6), (None, 1)]


def test_a_location_without_depth_is_not_empty(frame):
    frame.world.set_faults([f"no_depth:{camera.name}" for camera in frame.rig.cameras])
    assert frame.inspect("B-02").status != "empty"
    frame.world.set_faults([])
    assert frame.inspect("B-02").status == "empty"


def test_a_confirmed_count_teaches_the_next_sweep_until_it_is_corrected(frame, lay_out):
    site, learner = Warehouse(frame.ledger, "code,item\nW-1,wedge"), Learner(frame.classifier)
    first = frame.inspect(lay_out("X", make_scene(1, "apart", WEDGE, 5)))
    assert (first.status, first.count) == ("unknown", None)
    settled = site.settle(site.now(first), "W-1", 5)
    (reference,) = learner.catch_up(frame.ledger)
    assert (reference.item, reference.pieces, reference.by) == ("wedge", 5, "controller")
    assert Learner(frame.classifier).catch_up(frame.ledger) == []

    second = frame.inspect(lay_out("Y", make_scene(2, "apart", WEDGE, 7)))
    assert (second.item, second.count) == ("wedge", 7)
    site.settle(settled, void=True)
    assert (learner.catch_up(frame.ledger), frame.classifier.site.references("wedge")) == ([], [])


def test_a_load_held_in_a_gateway_is_counted(taught_folder):
    camera = {"name": "top", "source": {"type": "simulated"}}
    rig = Rig(
        kind="gateway",
        name="sim_agv",
        data_folder=taught_folder,
        cameras=[camera | {"mount": {"parent_frame": "gate", "rpy_rad": (0, 1.5708, 1.5708)}}],
        location={"xyz_m": (0, 0, -1.6), "size_m": (1.3, 1.1, 0.7)},
        gate={"max_brisque": 45},
    )
    gate = SimulatedRig(rig, taught_folder)
    gate.world.go_to("A-02")
    gateway = Gateway(gate.station, GatewaySettings())
    result = gateway.trigger(Direction.IN)
    gateway.close()
    quantity = result.observations[0].quantity
    assert (result.item, quantity.low <= 12 <= quantity.high) == ("insulator", True)


def test_the_counting_area_moves_with_the_camera():
    first = Frame(
        np.zeros((100, 200, 3), np.uint8), np.full((100, 200), 1000, np.uint16), Intrinsics(100, 100, 100, 50)
    )
    area = CountingArea(region=Region(80, 40, 40, 20), depth_window_m=(0.8, 1.2), bar_size_px=12)
    nearer = area_after_moving(area, first, np.array([0.1, 0, 0.5]))
    assert (nearer.region, nearer.bar_size_px) == ((40, 30, 80, 40), 24)
    assert nearer.depth_window_m == pytest.approx((0.3, 0.7))
