import subprocess
import sys

import numpy as np
import pytest

from support import bags
from support.pictures import bundle, save_pair, scene


@pytest.fixture
def photo(tmp_path):
    return save_pair(tmp_path, "bundle", bundle()[0])


def test_the_documented_fields(cli, photo):
    (count,), (quality,), (item,) = (
        cli(command, photo, "--json").rows for command in ("count", "quality", "classify")
    )
    assert {"file", "status", "reasons", "shape", "count", "bars", "suspects", "seconds"} <= count.keys()
    assert {"x", "y", "size", "score", "doubtful"} <= count["bars"][0].keys()
    assert {"file", "brisque", "mean", "accepted", "reasons", "seconds"} <= quality.keys()
    assert {"file", "status", "item", "probabilities"} <= item.keys()


def test_count_takes_a_size_and_a_shape(cli, photo):
    (row,) = cli("count", photo, "--bar-size", 44, "--shape", "square", "--json").rows
    assert (row["count"], row["shape"], row["status"]) == (len(bundle()[1]), "square", "review")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--roi=600,0,100,100", "does not lie in the 640x480"),
        ("--bar-size=2", "bar_size_px"),
        ("--bar-size=nan", "bar_size_px"),
    ],
)
def test_count_refuses_impossible_hints(cli, photo, option, cause):
    result = cli("count", photo, option)
    assert (result.status, cause in result.err, result.out) == (1, True, "")


def test_the_gate_only_advises_on_a_bag_and_a_bad_frame_stops_nothing(cli, tmp_path):
    picture, labels = bundle()
    messages = list(bags.camera_messages([(picture // 2, None), (scene(), None)]))
    messages.insert(2, (messages[0][0], bags.raw(np.zeros((4, 4), np.uint8), "8SC1")))
    result = cli("replay", bags.write_bag(tmp_path / "bag", messages), "--json", "--out", tmp_path / "out")
    dark, bad, last = result.rows
    assert (dark["views"][0]["gate"]["accepted"], dark["item"], dark["count"]) == (False, "bars", len(labels))
    assert (result.status, bad["status"], "8SC1" in bad["message"]) == (1, "error", True)
    assert last["status"] != "counted"
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_the_commands_need_neither_ros_nor_torch(photo):
    blocked = "import sys; sys.modules.update(rclpy=None, torch=None, sensor_msgs=None)"
    script = (
        f"{blocked}; from steel_inventory.cli.main import main; sys.exit(main(['classify', {str(photo)!r}]))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_stock_commands_are_listed_with_their_summaries_and_a_query_loads_no_picture_library(cli):
    assert "Start a stock-take." in cli("stock", "--help").out
    query = "import sys, steel_inventory.cli.main as m; m.main(['stock', 'list']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", query], capture_output=True, text=True, check=True).stdout
    libraries = {"sqlalchemy", "cv2", "PIL", "scipy", "biip", "numpy", "pydantic"}
    assert libraries & set(loaded.split()) == {"sqlalchemy"}


def test_a_refused_photo_prints_its_error_and_nothing_else(tmp_path):
    command = [sys.executable, "-m", "steel_inventory.cli.main", "count", tmp_path / "missing.jpg"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 1
    assert [line.partition(":")[0] for line in refused.stderr.splitlines()] == ["error"]
