import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.perception.items.card import ClassifierCard
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.preprocessing import encode_depth, shrink_depth
from steel_inventory.perception.model_folder import SHIPPED_MODELS, read_model, write_model
from steel_inventory.perception.runtime import RuntimeSettings


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED_MODELS / "classifier", tmp_path / "model")


@pytest.mark.parametrize("name", ["color.onnx", "describer.onnx", "gallery.npz", "card.json"])
@pytest.mark.parametrize("damage", ["missing", "cut off", "mismatched"])
def test_a_damaged_file_is_refused_by_name(folder, name, damage):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes(
            content[:-50] if damage == "cut off" else (folder / "depth.onnx").read_bytes()
        )
    with pytest.raises(InputError, match=f"model/{name}: "):
        Classifier(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "needs a newer"),
        ({"kind": "counter"}, "is a counter model"),
        ({"classes": ["a"]}, "not those of"),
    ],
)
def test_a_card_that_does_not_fit(folder, change, message):
    (folder / "card.json").write_text(json.dumps(json.loads((folder / "card.json").read_text()) | change))
    with pytest.raises(InputError, match=message):
        Classifier(folder)


@pytest.mark.parametrize("renames", range(5))
def test_a_kill_while_writing_leaves_the_old_model_or_the_new(tmp_path, monkeypatch, renames):
    card, _ = read_model(SHIPPED_MODELS / "classifier", ClassifierCard)
    old, new = {"a": b"old a", "b": b"old b"}, {"a": b"new a", "b": b"new b"}
    write_model(tmp_path, card, old)
    allowed, replace = iter(range(renames)), Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (next(allowed), replace(*paths)))
    with pytest.raises(StopIteration):
        write_model(tmp_path, card, new)
    assert read_model(tmp_path, ClassifierCard)[1] == (old if renames < 3 else new)


def test_an_absent_provider_is_an_error():
    with pytest.raises(InputError, match="no AbsentExecutionProvider"):
        Classifier(runtime=RuntimeSettings(provider="AbsentExecutionProvider"))


def test_holes_do_not_pull_depth_towards_the_camera():
    depth = np.full((1080, 1920), 1000, np.uint16)
    depth[np.random.default_rng(0).random(depth.shape) < 0.3] = 0
    assert set(np.unique(shrink_depth(depth, 224, 128))) == {0, 1000}


@pytest.mark.parametrize("encoding", ["normals", "colormap"])
def test_depth_encodings_ignore_the_distance_and_leave_holes_black(encoding):
    depth = (1000 + 60 * np.sin(np.mgrid[:64, :64].sum(axis=0) / 9)).astype(np.uint16)
    depth[20:30, 20:30] = 0
    near, far = (
        encode_depth(depth, encoding),
        encode_depth(depth + 500 * (depth > 0).astype(np.uint16), encoding),
    )
    assert np.abs(near.astype(int) - far).max() <= 4
    assert (near[20:30, 20:30].max(), near.std() > 20) == (0, True)
