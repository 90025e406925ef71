import csv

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
    assert np.mean(errors) <= 0.5
    assert max(errors) <= 2


@pytest.mark.parametrize("shape", [(240, 320), (239, 317), (49, 40)])
def test_features_do_not_depend_on_where_strips_end(shape, monkeypatch):
    picture = scene()[: shape[0], : shape[1]]
    monkeypatch.setattr(brisque, "_STRIP_PIXELS", 10**9)
    whole = brisque.features(picture)
    monkeypatch.setattr(brisque, "_STRIP_PIXELS", 1)
    assert brisque.features(picture) == pytest.approx(whole, rel=1e-3, abs=1e-5)
