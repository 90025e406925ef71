import pytest

from steel_inventory.imaging.sweep_folder import write_sweep
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.simulation.loads.scene import make_scene
from support.loads import five_apart, load_of, piece, sweep_of


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    for name, kind, count in (("a=b", "apart", 5), ("layer", "layer", 11), ("empty", "empty", 0)):
        write_sweep(folder / name, sweep_of(make_scene(1, kind, piece("ring"), count)))
    return folder


def test_a_bad_folder_stops_nothing(cli, sweeps, tmp_path):
    given = [f"{sweeps}/layer/", f"{sweeps}/missing", f"{sweeps}/empty"]
    result = cli("pieces", *given, "--like", f"{sweeps}/a=b=5", "--json", "--out", tmp_path)
    layer, missing, empty = result.rows
    assert result.status == 1 and [row["file"] for row in result.rows] == given
    assert [layer[key] for key in ("status", "count", "low", "high", "reason_codes")] == [
        "counted",
        11,
        11,
        11,
        [],
    ]
    assert missing["status"] == "error" and "sweep.json" in missing["message"]
    assert (empty["status"], empty["count"]) == ("empty", 0)
    assert (tmp_path / "layer_marked.jpg").exists()


@pytest.mark.parametrize(
    ("like", "message"),
    [
        ("layer", "its number of pieces"),
        ("layer=0", "from 1 to"),
        ("layer=2.5", "its number"),
        ("empty=5", "no pieces"),
    ],
)
def test_a_bad_reference_is_named(cli, sweeps, like, message):
    result = cli("pieces", sweeps / "layer", "--like", sweeps / like)
    assert result.status == 1 and like in result.err and message in result.err and not result.out


def test_another_simulators_heap_lies_in_the_range(cli, data):
    folder = data / "sweeps"
    [row] = cli("pieces", folder / "bricks-heap-60", "--like", f"{folder}/bricks-apart-5=5", "--json").rows
    assert row["status"] == "estimated" and row["low"] <= 60 <= row["high"]


def test_a_trained_model_is_one_that_counts(cli, tmp_path):
    pytest.importorskip("torch")
    assert cli("train", "pieces", "--out", tmp_path, "--shapes", 2, "--steps", 3).status == 0
    counter = PieceCounter.load(tmp_path)
    result = counter.count(load_of("heap", piece("brick"), 40), [five_apart(piece("brick"))])
    assert result.count > 0 and result.model_hash == counter.model_hash != PieceCounter.load().model_hash
