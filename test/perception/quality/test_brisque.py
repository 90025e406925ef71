import csv

import cv2
import numpy as np
import pytest

from steel_inventory.imaging.photos import read_photo
from steel_inventory.perception.quality import brisque
from support.pictures import scene


def test_scores_match_the_reference(data):
    with (data / "brisque-reference.csv").open() as file:
        rows = list(csv.DictReader(file))
    errors = [abs(brisque.brisque(read_photo(data / row["file"])) - float(row["brisque"])) for row in rows]
    assert len(errors) == 24
    assert np.mean(errors) <= 0.19
    assert max(errors) <= 0.66


@pytest.mark.parametrize("shape", [(240, 320), (239, 317), (49, 40)])
def test_features_do_not_depend_on_where_strips_end(shape, monkeypatch):
    picture = scene()[: shape[0], : shape[1]]
    monkeypatch.setattr(brisque, "_STRIP_PIXELS", 10**9)
    whole = brisque.features(picture)
    monkeypatch.setattr(brisque, "_STRIP_PIXELS", 1)
    assert brisque.features(picture) == pytest.approx(whole, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("size", [(1920, 1080), (1921, 1083)])
def test_a_part_of_a_large_pictures_rows_gives_the_score_of_all(size, monkeypatch):
    noise = np.random.default_rng(0).normal(0, 3, (*size[::-1], 1))
    picture = (cv2.resize(scene(), size) + noise).clip(0, 255).astype(np.uint8)
    estimated = brisque.brisque(picture)
    monkeypatch.setattr(brisque, "_SAMPLED_FROM_PIXELS", 10**9)
    assert 0 < abs(estimated - brisque.brisque(picture)) < 0.3
