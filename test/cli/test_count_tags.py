import cv2
import numpy as np

from support.barcodes import barcode, stuck_on
from support.pictures import bundle


def test_count_gives_a_bundle_its_tag(cli, tmp_path):
    photo = np.pad(bundle()[0], ((0, 0), (0, 400), (0, 0)), "edge")
    photo = stuck_on(stuck_on(photo, barcode("BN-17", module_px=2), 320, 240), barcode("exit"), 940, 240)
    cv2.imwrite(str(tmp_path / "tagged.png"), photo)
    (row,) = cli("count", tmp_path / "tagged.png", "--json").rows
    assert [each["labels"] for each in row["bundles"] if each["in_count"]] == [["BN-17"]]
    assert row["label_seconds"] > 0 and row["seconds"] > 0


def test_a_mills_real_tag_belongs_to_its_bundle(cli, data):
    (row,) = cli("count", data / "rebar/train/46D2A288.jpg", "--json").rows
    assert "018240980518" in row["bundles"][0]["labels"]  # as printed beneath its bars
