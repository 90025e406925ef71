"""Adding, trying, releasing and taking back, as a controller does."""

import json
from dataclasses import replace

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.fleet import ModelInUse, ModelKind
from steel_inventory.domain.roles import Actor, NotAllowed, Role
from steel_inventory.ledger.storage import backup
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.model_folder import sha256
from steel_inventory.services.fleet import releases, trials
from steel_inventory.services.fleet.fetching import fetch
from steel_inventory.services.fleet.learning import RigLearning
from steel_inventory.services.fleet.served_counter import ServedCounter
from steel_inventory.services.fleet.trial_results import Score, Trial
from support.confirmed import confirm_bundle, store_sweep
from support.model_folders import BLIND, variant
from support.reporting import report
from support.warehouse import CONTROLLER, Warehouse


@pytest.fixture
def models(cli, central):
    return lambda *arguments: cli("models", *arguments, "--ledger", central.name)


@pytest.fixture
def site(central):
    return Warehouse(central)


def test_a_controller_releases_after_a_trial_and_takes_back(models, site, counter, tmp_path):
    confirm_bundle(site, counter, "A-01")
    disputed = confirm_bundle(site, counter, "A-02", off_by=1)
    good, blind = (
        models("add", variant(tmp_path / name, "counter", **changes), "--by", "integrator").out.strip()
        for name, changes in (("good", {}), ("blind", BLIND))
    )
    assert "first try" in models("release", good).err

    report(site.ledger, "odd one", models=(ModelInUse(ModelKind.COUNTER, "its own"),))
    (trial,) = models("try", good[:6], "--json", "--by", "controller").rows
    assert (trial["against"], trial["records"], trial["objection"]) == (counter.card.model_hash, 2, "")
    assert trial["current"] == trial["candidate"] == {"right": 1, "doubt": 0, "wrong": 1, "exact": 1}
    assert [case["record"] for case in trial["cases"]] == [disputed.id]
    assert trial["rigs_with_another"] == ["odd one"]
    site.settle(disputed, void=True)
    assert "asks a person more often" in models("try", blind).err
    assert [models("release", blind, *more).status for more in ([], ["--anyway"], ["--note", "why"])] == [
        1
    ] * 3

    served = ServedCounter(site.ledger, counter)
    assert models("release", good, "--by", "controller", "--note", "as good").status == 0
    assert served.get().card.model_hash == good
    assert "first try" in models("release", blind, "--anyway", "--note", "its trial is out of date").err
    assert "their own model" in models("take-back", good, "--by", "deputy").err
    assert (served.get(), "not released" in models("take-back", good).err) == (counter, True)
    assert [(row["did"], row["by"]) for row in models("history", good, "--json").rows] == [
        ("added", "integrator"),
        ("tried", "controller"),
        ("released", "controller"),
        ("taken_back", "deputy"),
    ]
    assert [row["state"] for row in models("list", "--json").rows] == ["added", "taken_back"]


def test_a_trial_leaves_out_what_was_confirmed_before_a_given_moment(site, counter, tmp_path):
    confirmed = confirm_bundle(site, counter, "A-01")
    model = releases.add(site.ledger, CONTROLLER, variant(tmp_path / "new", "counter"))
    trial = trials.try_model(site.ledger, CONTROLLER, model.hash, since_ns=confirmed.entered_ns + 1)
    assert (trial.records, "no confirmed record" in trial.objection) == (0, True)


def test_no_record_is_answered_from_the_reference_that_it_became(central, tmp_path):
    pytest.importorskip("mujoco", reason="generated loads need the simulation extra")
    from support.stock_items import swept

    site = Warehouse(central, "code,item\nN-1,nut\nB-1,brick")
    for location, item, code, count in (
        ("A", "nut", "N-1", 5),
        ("B", "nut", "N-1", 4),
        ("C", "brick", "B-1", 5),
    ):
        site.settle(store_sweep(central, location, swept(item, count=count, real=True)[0]), code, count)
    rig = Classifier(variant(tmp_path / "rig", "classifier"))
    assert len(RigLearning(rig, "agv", practice=False).catch_up(central)) == 3

    def tried(kind):
        model = releases.add(central, CONTROLLER, variant(tmp_path / kind, kind))
        trial = trials.try_model(central, CONTROLLER, model.hash)
        return trial.records, trial.candidate.exact

    assert (tried("classifier"), tried("pieces")) == ((3, 2), (2, 2))


@pytest.mark.parametrize(
    ("candidate", "objection"),
    [
        (Score(9, 0, 1, 9), "sure and wrong more"),
        (Score(4, 6, 0, 9), "asks a person more"),
        (Score(5, 5, 0, 5), ""),
    ],
)
def test_more_right_answers_do_not_make_up_for_a_wrong_one(candidate, objection):
    found = Trial("", "", 10, Score(5, 5, 0, 5), candidate, ()).objection
    assert objection in found and bool(objection) == bool(found)


def test_only_a_whole_model_that_runs_is_added(models, tmp_path):
    cut = variant(tmp_path / "cut", "pieces")
    (cut / "pieces.onnx").write_bytes(b"cut")
    straying = variant(tmp_path / "straying", "pieces", {"../beside.onnx": b"elsewhere"})
    noise = variant(tmp_path / "noise", "pieces", {"pieces.onnx": b"no network"})
    refusals = {tmp_path: "not a model folder", "matcher": "only these", cut: "cut off"}
    for folder, cause in (refusals | {straying: "outside its folder", noise: "does not run"}).items():
        assert cause in models("add", folder).err
    assert models("list").out == ""
    assert models("add", "pieces").out == models("add", "pieces").out != ""


def test_a_folder_whose_writing_was_cut_off_is_added_as_it_loads(central, tmp_path):
    """A stored model is never changed, so other bytes under its hash would spoil it for good."""
    folder = variant(tmp_path / "new", "pieces")
    network = (folder / "pieces.onnx").read_bytes()
    (folder / "pieces.onnx").rename(folder / f".{sha256(network)}")
    (folder / "pieces.onnx").write_bytes(b"of the model before")
    fetch(central, releases.add(central, CONTROLLER, folder), tmp_path / "fetched")
    assert (tmp_path / "fetched" / "pieces.onnx").read_bytes() == network


def test_no_hash_leads_out_of_a_models_folder(central, tmp_path):
    folder = variant(tmp_path / "new", "pieces")
    card = json.loads((folder / "card.json").read_bytes()) | {"files": {"pieces.onnx": "./beside"}}
    (folder / "card.json").write_text(json.dumps(card))
    with pytest.raises(InputError, match="outside its folder"):
        releases.add(central, CONTROLLER, folder)
    model = replace(releases.add(central, CONTROLLER, variant(tmp_path / "sound", "pieces")), hash="../up")
    with pytest.raises(InputError, match="cannot be the name"):
        fetch(central, model, tmp_path / "rig" / model.hash)
    assert not (tmp_path / "up").exists()


def test_a_models_name_and_note_are_printable(central, tmp_path):
    folder = variant(tmp_path / "new", "pieces")
    with pytest.raises(InputError, match="printable"):
        releases.add(central, CONTROLLER, folder, "\x1b[2J")
    model = releases.add(central, CONTROLLER, folder)
    trials.try_model(central, CONTROLLER, model.hash)
    with pytest.raises(InputError, match="printable"):
        releases.release(central, CONTROLLER, model.hash, "caf\udce9", anyway=True)


def test_only_a_controller_may(central, tmp_path):
    model = releases.add(central, CONTROLLER, folder := variant(tmp_path / "new", "pieces"))
    deeds = dict.fromkeys((trials.try_model, releases.release, releases.take_back), model.hash)
    for deed, what in (deeds | {releases.add: folder}).items():
        with pytest.raises(NotAllowed):
            deed(central, Actor("yard", Role.COUNTER), what)


def test_a_backup_holds_the_models_and_who_released_them(ledger, tmp_path):
    Warehouse(ledger)
    model = releases.add(ledger, CONTROLLER, folder := variant(tmp_path / "new", "pieces"))
    trials.try_model(ledger, CONTROLLER, model.hash)
    releases.release(ledger, CONTROLLER, model.hash, "a new site", anyway=True)
    backup.back_up(ledger, tmp_path / "backup.db")
    copy = Ledger(tmp_path / "backup.db")
    assert releases.stories(copy) == releases.stories(ledger)
    fetch(copy, model, tmp_path / "fetched")
    assert all(
        (tmp_path / "fetched" / file.name).read_bytes() == file.read_bytes() for file in folder.iterdir()
    )
