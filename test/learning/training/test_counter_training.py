from itertools import islice

import cv2
import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.resizing import rescale
from steel_inventory.perception.bars.counter import BarCounter
from support.labelled import save_coco
from support.pictures import bundle

pytest.importorskip("torch", reason="needs the train extra: run scripts/test --all")

import torch

from steel_inventory.learning.training.counter_batches import batches
from steel_inventory.learning.training.counter_crops import Crops
from steel_inventory.learning.training.counter_loss import counter_loss, targets_from
from steel_inventory.learning.training.counter_mining import mined
from steel_inventory.learning.training.counter_network import Running, network_from
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.learning.training.export import with_int8_convolutions
from steel_inventory.perception.bars import layout
from steel_inventory.perception.model_folder import SHIPPED_MODELS
from steel_inventory.perception.odds import expit
from steel_inventory.perception.runtime import Network, RuntimeSettings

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


def test_mirrored_and_restyled_batches_keep_their_labels_on_the_ends():
    picture, labels = bundle()
    dots = np.full_like(picture, 60)
    for x, y in labels[:, :2].astype(int).tolist():
        cv2.circle(dots, (x, y), 12, (255, 255, 255), -1)
    crops = Crops([], [Source.of(dots, labels)], [np.full((200, 200, 3), 60, np.uint8)])
    on_a_dot = []
    for batch in islice(batches(crops, 4, 2, np.random.default_rng(0)), 12):
        (targets,) = batch.targets
        for image, centred, weights, offset in zip(
            batch.images.mean(dim=1).numpy(),
            *(targets[name].numpy() for name in ("centred", "centre_weight", "offset")),
            strict=True,
        ):
            cells = np.nonzero(centred * weights)
            x, y = (
                ((np.array(cells[::-1]) + 0.5 + offset[:, cells[0], cells[1]]) * 4)
                .astype(int)
                .clip(0, len(image) - 1)
            )
            on_a_dot += list(image[y, x] > (image.min() + image.max()) / 2)
    assert np.mean(on_a_dot) > 0.8


def test_a_network_that_answers_as_its_teacher_has_nothing_left_to_learn():
    maps = torch.randn(2, layout.CHANNELS, 8, 8)
    maps[:, layout.SHAPE] *= 100
    maps[:, layout.LOG_SLENDERNESS].abs_()
    maps.requires_grad_()
    counter_loss(maps, targets_from(maps.detach())).backward()
    assert maps.grad[:, [layout.CENTRED, layout.ON_AN_END, layout.COVERED]].abs().max() < 1e-6
    assert counter_loss(maps + 1, targets_from(maps)) > counter_loss(maps, targets_from(maps)) + 0.5


def test_the_int8_network_answers_as_the_full_one():
    full = (SHIPPED_MODELS / "counter/counter.onnx").read_bytes()
    image = layout.to_input(rescale(bundle()[0], 0.5)[:240, :320])
    files = full, with_int8_convolutions(full, [image])
    exact, rounded = (expit(Network(file, RuntimeSettings())(image)[layout.CENTRED]) for file in files)
    assert exact.max() > 0.9
    assert np.abs(exact - rounded).mean() < 0.005
