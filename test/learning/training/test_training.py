import json

import numpy as np
import pytest

from steel_inventory.perception.runtime import Network, RuntimeSettings
from support.pictures import toy_captures

torch = pytest.importorskip("torch", reason="needs the train extra: run scripts/test --all")

from steel_inventory.learning.evaluation.captures import list_captures  # noqa: E402
from steel_inventory.learning.training import fitting  # noqa: E402
from steel_inventory.learning.training.architectures import ARCHITECTURES, ItemNetwork  # noqa: E402
from steel_inventory.learning.training.export import to_onnx, with_half_size_weights  # noqa: E402
from steel_inventory.learning.training.pairs import load_pairs, split_off  # noqa: E402


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_exports_to_the_same_answer(architecture):
    torch.manual_seed(0)
    network, image = ItemNetwork(architecture, 3, pretrained=False), torch.randn(4, 3, 96, 128)
    with torch.no_grad():
        for module in network.train().modules():
            module.momentum = 1.0
        network(image)
        expected = network.eval()(image[:1])[0].numpy()
    exported = Network(to_onnx(network, 128, 96), RuntimeSettings())
    assert exported(image[0].numpy()) == pytest.approx(expected, abs=0.01)


def test_half_size_weights_change_little():
    torch.manual_seed(0)
    full = to_onnx(torch.nn.Sequential(torch.nn.Conv2d(3, 64, 9), torch.nn.Flatten()), 9, 9)
    half, image = (
        with_half_size_weights(full),
        np.random.default_rng(0).normal(size=(3, 9, 9)).astype(np.float32),
    )
    assert len(half) < 0.55 * len(full)
    assert Network(half, RuntimeSettings())(image) == pytest.approx(
        Network(full, RuntimeSettings())(image), abs=2e-3
    )


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "_CHECKPOINT_EVERY_SEC", 0)

    def train(name, steps_allowed, recipe="one"):
        torch.manual_seed(0)
        network, allowed = (
            torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 1)),
            iter(range(steps_allowed)),
        )

        def loss(rng):
            next(allowed)
            return (
                (network(torch.tensor(rng.normal(size=(8, 4))).float().to(fitting.DEVICE)) - 1)
                .square()
                .mean()
            )

        fitting.fit(
            network,
            torch.optim.AdamW(network.parameters()),
            loss,
            fitting.Fit(tmp_path / name, recipe, 20, 0),
        )
        return network[1].weight.tolist()

    with pytest.raises(StopIteration):
        train("killed.pt", 12)
    assert train("killed.pt", 8) == train("whole.pt", 20)
    with pytest.raises(Exception, match="other data or settings"):
        train("whole.pt", 20, recipe="another")


def test_folds_never_share_a_scene(tmp_path):
    pairs = load_pairs(list_captures(toy_captures(tmp_path, ["dome", "block"], scenes=6, views=2)), (96, 96))
    folds = [
        [{pair.capture.scene for pair in part} for part in split_off(pairs, 3, 0, fold)] for fold in range(3)
    ]
    assert all(not rest & held_out and len(held_out) == 4 for rest, held_out in folds)
    assert len(set.union(*(held_out for _, held_out in folds))) == 12


def test_both_stages_from_renders_and_real_pairs(cli, tmp_path):
    renders = toy_captures(tmp_path / "renders", ["dome", "block", "stripes"], scenes=4, views=8)
    (renders / "synth.json").touch()
    real = toy_captures(tmp_path / "real", ["dome", "block"], scenes=3, views=8, seed=1)
    options = [
        "--color",
        "mobilenetv3",
        "--depth",
        "mobilenetv3",
        "--folds",
        2,
        "--epochs",
        5,
        "--fine-tuning-epochs",
        3,
    ]
    trained = cli("train", "classifier", real, "--renders", renders, "--out", tmp_path / "model", *options)
    assert trained.status == 0, trained.err

    card = json.loads((tmp_path / "model/card.json").read_text())
    assert {name: item["seen_in"] for name, item in card["items"].items()} == {
        "block": "captures",
        "dome": "captures",
        "stripes": "renders",
    }
    report = (tmp_path / "model/report.md").read_text()
    assert all(
        part in report
        for part in ("| normals |", "| colormap |", "Blend: truth", "16 pairs from 2 unseen scenes")
    )
    fresh = toy_captures(tmp_path / "fresh", ["dome", "block", "stripes"], scenes=1, seed=2)
    (scores,) = cli("evaluate", "classifier", fresh, "--model", tmp_path / "model", "--json").rows
    assert scores["blend"]["accuracy"] >= 0.9


@pytest.mark.parametrize(
    ("scenes", "options", "message"),
    [
        (1, [], "block: too few scenes"),
        (3, ["--color", "resnet5"], "must be one of alexnet"),
        (3, ["--test", "."], "would be trained on"),
    ],
)
def test_training_refuses_before_it_starts(cli, tmp_path, monkeypatch, scenes, options, message):
    monkeypatch.chdir(toy_captures(tmp_path / "data", ["dome", "block"], scenes, views=1))
    assert message in cli("train", "classifier", ".", "--out", tmp_path / "model", *options).err
