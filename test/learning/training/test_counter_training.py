import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.perception.bars.counter import BarCounter
from support.labelled import save_coco
from support.pictures import bundle

pytest.importorskip("torch", reason="needs the train extra: run scripts/test --all")

from steel_inventory.learning.training.counter_crops import Crops
from steel_inventory.learning.training.counter_mining import mined
from steel_inventory.learning.training.counter_network import Running, network_from
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.perception.model_folder import SHIPPED_MODELS

SQUARE_BARS = [bundle(80, 36, "square", seed=10 + index) for index in range(4)]


def trained(cli, folder, *options):
    site, out = save_coco(folder, SQUARE_BARS, "square"), folder / "model"
    assert cli("train", "counter", site, "--out", out, "--drawings", 3, *options).status == 0
    return BarCounter.load(out)


def count_error(counter):
    picture, labels = SQUARE_BARS[0]
    return abs(counter.count(Frame(picture)).count / len(labels) - 1)


def test_training_from_the_backbone_makes_a_model_that_counts(cli, tmp_path):
    counter = trained(cli, tmp_path, "--steps", 80)
    assert counter.card.photographed_shapes == ("square",)
    assert count_error(counter) < 0.15


def test_fine_tuning_keeps_what_the_shipped_model_knows(cli, tmp_path, counter):
    tuned = trained(cli, tmp_path, "--steps", 5, "--from")
    assert tuned.card.photographed_shapes == counter.card.photographed_shapes
    assert tuned.card.training["started_from"] == counter.card.model_hash
    assert count_error(tuned) < 0.02


def test_a_model_of_format_1_can_be_fine_tuned(cli, tmp_path, release):
    tuned = trained(cli, tmp_path, "--steps", 5, "--from", release.folder / "steel_inventory/models/counter")
    assert tuned.card.photographed_shapes == ("round", "square")
    assert count_error(tuned) < 0.02


def test_a_stack_that_nobody_labelled_is_not_taught_as_background():
    (left, labels), (right, unlabelled) = bundle(), bundle(seed=5)
    source = Source.of(np.hstack([left, right]), labels).judged_only_at_its_labels()
    network = network_from((SHIPPED_MODELS / "counter/counter.onnx").read_bytes()).eval()
    (mended,) = mined(Crops([source], [], []), Running(network)).photos

    def judged_at(xy):
        columns, rows = (np.array(xy) * mended.mask_factor).astype(int).T
        return mended.judged[rows, columns]

    assert not judged_at(unlabelled[:, :2] + [640, 0]).any()
    assert judged_at([*labels[:, :2], (20, 20)]).all()
