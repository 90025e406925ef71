"""A released model's way to a rig, with the real ledger, folder and networks, but without nodes."""

from functools import partial

import pytest

from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.ledger.housekeeping import Housekeeping
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.services import upkeep
from steel_inventory.services.fleet import health, releases
from steel_inventory.services.fleet.link import FleetLink
from steel_inventory.services.fleet.loading import load_piece_counter
from steel_inventory.services.fleet.model_folder import RigModelFolder
from steel_inventory.services.fleet.model_slot import ModelSlot
from steel_inventory.services.fleet.pauses import StoreWithPauses
from steel_inventory.services.ledger_store import LedgerStore
from support.model_folders import variant
from support.releasing import release_unchecked
from support.warehouse import CONTROLLER

SHIPPED = PieceCounter.load().model_hash


class Running:
    def __init__(self, central, folder, always_open=0, **settings):
        self.central = central
        self.rig = Rig(name="agv", data_folder=folder, **settings).model_copy(
            update={"central_ledger": central.name}
        )
        self._own = LedgerStore(folder / "ledger.db", "agv")
        self.store, self.folder = StoreWithPauses(self._own, always_open), RigModelFolder.of(self.rig)
        self.restart()

    def restart(self, load=None):
        ledger, load = self._own.ledger, load or partial(load_piece_counter, self.rig.classifier)
        self.link = FleetLink(self.rig, False, ledger, self.store, Housekeeping(ledger), dict)
        self.slot = ModelSlot(ModelKind.PIECES, load, self.folder, self.rig.takes_released_models)

    def after_contact(self):
        self.link.once()
        in_use = self.slot.get().model_hash
        self.link.once()
        return in_use

    @property
    def status(self):
        return health.every_rig(self.central)[0]


@pytest.fixture
def release(central, tmp_path):
    def release(name, files=None, to=central, **faults):
        return release_unchecked(to, variant(tmp_path / name, "pieces", files), "pieces", **faults)

    return release


@pytest.fixture
def rig(central, tmp_path):
    return Running(central, tmp_path / "rig")


def test_taking_back_goes_to_the_release_before_and_then_to_the_rigs_own(ledger, release, tmp_path):
    rig = Running(ledger, tmp_path / "rig")
    assert (rig.after_contact(), rig.status.health) == (SHIPPED, "ready")
    first = release("first", to=ledger)
    assert (rig.status.behind, rig.after_contact(), rig.status.behind) == (["pieces"], first, [])
    second = release("second", to=ledger)
    assert rig.after_contact() == second
    assert [each.name for each in rig.folder.path.iterdir() if each.is_dir()] == [second]
    releases.take_back(ledger, CONTROLLER, second)
    assert rig.after_contact() == first
    releases.take_back(ledger, CONTROLLER, first)
    assert (rig.status.behind, rig.after_contact(), rig.status.behind) == (["pieces"], SHIPPED, [])


@pytest.mark.parametrize("always_open", [0, 1])
def test_the_model_changes_only_between_inspections(central, release, tmp_path, always_open):
    rig = Running(central, tmp_path / "rig", always_open)
    watch, one, two = (Inspection(Kind.PASSAGE, rig="agv") for _ in range(3))
    for inspection in [watch] * always_open + [one, two]:
        rig.store.begin(inspection)
    new = release("new")
    assert rig.after_contact() == SHIPPED
    rig.store.finish(one)
    assert rig.after_contact() == SHIPPED
    rig.store.abandon(two)
    assert rig.slot.get().model_hash == new


def test_a_release_that_is_taken_back_during_a_sweep_is_never_used(rig, release):
    rig.store.begin(sweep := Inspection(Kind.SWEEP, "A-01", rig="agv"))
    new = release("new")
    rig.link.once()
    releases.take_back(rig.central, CONTROLLER, new)
    rig.link.once()
    rig.store.finish(sweep)
    assert rig.slot.get().model_hash == SHIPPED


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"damaged": True}, "card.json is damaged in the ledger"),
        ({"files": {"pieces.onnx": b"no network"}}, "ONNXRuntimeError"),
        ({"claimed_hash": "0123456789abcdef"}, "its hash is"),
    ],
)
def test_a_bad_release_leaves_the_old_model_also_after_a_restart(rig, release, fault, said):
    good = release("good")
    rig.after_contact()
    bad = release("bad", **fault)
    for _ in range(2):
        assert (rig.after_contact(), rig.status.health, rig.status.behind) == (good, "warning", ["pieces"])
        (remark,) = rig.status.remarks
        assert all(part in remark for part in (good, bad, said))
        rig.restart()
        assert rig.slot.get().model_hash == good
    releases.take_back(rig.central, CONTROLLER, bad)
    assert (rig.after_contact(), rig.status.health) == (good, "ready")


@pytest.mark.parametrize("fault", [{"damaged": True}, {"files": {"pieces.onnx": b"no network"}}])
def test_a_model_that_was_taken_back_is_not_kept_in_place_of_a_bad_one(rig, release, fault):
    regretted = release("regretted")
    rig.after_contact()
    release("bad", **fault)
    assert rig.after_contact() == regretted
    releases.take_back(rig.central, CONTROLLER, regretted)
    assert (rig.after_contact(), rig.status.health) == (SHIPPED, "warning")


def test_a_model_that_rots_on_the_rigs_disk_is_fetched_again(rig, release):
    new = release("new")
    rig.after_contact()
    (rig.folder.path / new / "pieces.onnx").write_bytes(b"rot")
    rig.restart()
    assert (rig.slot.get().model_hash, rig.after_contact(), rig.status.health) == (SHIPPED, new, "ready")


def test_a_model_that_kills_its_node_is_not_loaded_at_the_next_start(rig, release):
    def load(folder):
        if folder:
            raise SystemExit
        return load_piece_counter(rig.rig.classifier, None)

    rig.restart(load)
    release("fatal")
    with pytest.raises(SystemExit):
        rig.after_contact()
    rig.restart(load)
    assert rig.after_contact() == SHIPPED
    assert "ended while loading" in rig.status.remarks[0]


def test_a_rig_may_keep_its_own_models(central, release, tmp_path):
    rig = Running(central, tmp_path / "rig", takes_released_models=False)
    release("new")
    assert (rig.after_contact(), rig.status.behind) == (SHIPPED, [])


def test_a_real_rig_neither_reports_to_a_practice_ledger_nor_takes_its_models(rig, release):
    upkeep.prepare(rig.central, for_practice=True)
    release("for practice")
    assert (rig.after_contact(), health.every_rig(rig.central)) == (SHIPPED, [])
    assert "only one is for practice" in rig.link.problem
