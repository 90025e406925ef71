import json
from pathlib import Path

import numpy as np
import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.evaluation.coco import LabelledPhoto, hold_out_bundles, read_coco
from steel_inventory.learning.evaluation.counter_calibration import LABEL_ERRORS_PER_BAR, fit_error_rates
from steel_inventory.perception.bars.card import Calibration


def read(folder, *labels):
    coco = {
        "categories": [{"id": 1, "name": " Round tube"}],
        "images": [{"id": 1, "file_name": "a.png", "width": "64", "height": 48}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 10]} | label for label in labels
        ],
    }
    (folder / "annotations.json").write_text(json.dumps(coco))
    return read_coco(folder)


def test_ids_may_be_text_and_stray_clicks_are_left_out(tmp_path, capsys):
    (photo,) = read(tmp_path, {"image_id": "1"}, {"bbox": [3, 3, 0, 0.1]})
    assert (photo.width_height, photo.bars[:, :4].tolist()) == ((64, 48), [[5, 5, 10, 3]])
    assert "under a pixel wide: 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("label", "message"),
    [({"bbox": [0, float("nan"), 5, 5]}, "finite"), ({"image_id": 2}, "image 2, which is not listed")],
)
def test_bad_labels_are_refused(tmp_path, label, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, label)


@pytest.mark.parametrize(("photos_a_bundle", "held_out_bundles"), [(3, 4), (96, 1)])
def test_an_eighth_is_held_out_by_bundle_or_from_a_days_work(photos_a_bundle, held_out_bundles):
    photos = [
        LabelledPhoto(Path(f"{index:03}"), (1, 1), str(index // photos_a_bundle), np.zeros((0, 6)))
        for index in range(96)
    ]
    training, held_out = hold_out_bundles(photos)
    assert (len(training), len(held_out)) == (84, 12)
    assert len({photo.bundle for photo in held_out}) == held_out_bundles


def test_error_rates_are_recovered_from_outcomes():
    rng = np.random.default_rng(0)
    causes = rng.exponential([0.3, 100, 1], (4000, 3))
    exact = rng.random(len(causes)) < np.exp(-causes @ [0.4, 0.002 + LABEL_ERRORS_PER_BAR, 0.2])
    fitted = fit_error_rates(Calibration(), np.column_stack([causes, exact]))
    assert (fitted.per_doubt, fitted.per_bar, fitted.per_overlap) == pytest.approx(
        (0.4, 0.002, 0.2), rel=0.25
    )
