import shutil
from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.photos import find_photos, read_depth, read_frame, read_photo
from steel_inventory.learning.evaluation.captures import Capture
from steel_inventory.learning.evaluation.classifier_scores import Outcome, judge_item, label_scores
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.model_folder import SHIPPED_MODELS
from steel_inventory.simulation.pictures import exposed, measured, rendered
from support.pictures import save_pair
from support.results import seen

ITEMS = ("bars", "brace_band", "empty", "insulator")


@pytest.fixture(scope="module")
def classifier():
    return Classifier(SHIPPED_MODELS / "classifier")


def view(item, camera=1, stop=1):
    """A render of shapes that training never saw."""
    rng = np.random.default_rng(0)
    color, depth = rendered(item, f"down{camera}_stop{stop}")
    return Frame(exposed(color, 1, rng), measured(depth, rng), simulated=True)


@pytest.mark.parametrize("item", ITEMS)
def test_it_identifies_renders_but_books_nothing_from_a_real_camera(classifier, item):
    frame = view(item, stop=1 if item == "brace_band" else 3)
    simulated, real = classifier.classify(frame), classifier.classify(replace(frame, simulated=False))
    assert [(simulated.status, simulated.item), (real.status, real.item)] == [
        ("identified", item),
        ("review", item),
    ]
    assert classifier.classify(replace(frame, color=frame.color // 10)).item == item


@pytest.mark.parametrize("valid_rows", [0, 60])
def test_mostly_invalid_depth_falls_back_to_colour_and_says_so(classifier, valid_rows):
    frame = view("insulator", stop=3)
    frame.depth[valid_rows:] = 0
    result = classifier.classify(frame)
    assert (result.item, result.used_depth, "colour alone" in result.reasons[-1].sentence) == (
        "insulator",
        False,
        True,
    )
    assert result == classifier.classify(replace(frame, depth=None))


def test_real_cartons_and_a_room_are_not_stock_even_if_every_item_were_approved(classifier, data):
    frames = [read_frame(path) for path in find_photos([data / "realsense/cartons"])]
    for path in find_photos([data / "realsense/l515-room"]):
        frames.append(Frame(read_photo(path), read_depth(path.with_name(f"{path.stem[:-6]}_depth.png")) // 4))
    assert len(frames) == 4
    for frame in frames + [replace(frame, depth=None) for frame in frames]:
        assert classifier.classify(replace(frame, simulated=True)).status != "identified"


def ten_of(instance, folder):
    folder.mkdir()
    photos = find_photos([instance])
    for photo in photos[:: len(photos) // 10][:10]:
        for file in (photo, photo.with_name(photo.name.replace("_color", "_depth"))):
            shutil.copy(file, folder)
    return folder


def test_a_taught_item_is_found_in_another_specimen_and_on_another_rig(
    cli, classifier, data, tmp_path, site_data
):
    apples = data / "rgbd/two-classes/apple"
    other_apple = find_photos([apples / "apple_2"])[::12]
    assert {row["status"] for row in cli("classify", *other_apple, "--json").rows} == {"unknown"}
    assert cli("teach", "Äpfel 1/2", ten_of(apples / "apple_1", tmp_path / "ten")).status == 0

    copy = shutil.move(site_data / "classifier", tmp_path / "another rig")
    rows = cli("classify", *other_apple, "--model", copy, "--json").rows
    assert np.mean([(row["status"], row["item"]) == ("identified", "Äpfel 1/2") for row in rows]) >= 0.9
    bowls = cli(
        "classify", *find_photos([data / "rgbd/other-classes/bowl"])[::12], "--model", copy, "--json"
    ).rows
    assert "identified" not in {row["status"] for row in bowls}
    taught = Classifier(copy)
    for item in ITEMS:
        assert taught.classify(view(item)).probabilities == classifier.classify(view(item)).probabilities


def test_teaching_refuses_bad_input_and_changes_nothing(cli, tmp_path, site_data):
    for index in range(5):
        save_pair(tmp_path / "five", index, view("bars").color)
    assert "cannot be an item's name" in cli("teach", "unknown", tmp_path / "five").err
    assert (
        "never changed" in cli("teach", "x", tmp_path / "five", "--model", SHIPPED_MODELS / "classifier").err
    )
    (tmp_path / "five/4_color.png").write_text("cut")
    assert "4_color.png: not a JPEG" in cli("teach", "x", tmp_path / "five").err
    (tmp_path / "five/4_color.png").unlink()
    assert "takes 5 to 300 captures, not 4" in cli("teach", "x", tmp_path / "five").err
    assert not (site_data / "classifier").exists()


def test_evaluate_approves_items_one_by_one_and_never_from_renders(cli, tmp_path):
    # Renders without their mark stand in for a site's captures.
    for item in ("empty", "bars"):
        for camera, stop in np.ndindex(4, 6 if item == "empty" else 5):
            frame = view(item, 1 + camera % 2 if item == "bars" else camera, stop)
            scene = f"scene_{stop if item == 'empty' else 0}"
            save_pair(tmp_path / "site" / item / scene, f"{camera}_{stop}", frame.color, frame.depth)

    def statuses():
        photos = (tmp_path / f"site/{name}/scene_0/1_0_color.png" for name in ("empty", "bars"))
        return [row["status"] for row in cli("classify", *photos, "--json").rows]

    (tmp_path / "site/synth.json").touch()
    assert "empty undecided" in cli("evaluate", "classifier", tmp_path / "site").err
    (tmp_path / "site/synth.json").unlink()
    assert statuses() == ["review", "review"]
    result = cli("evaluate", "classifier", tmp_path / "site", "--json")
    assert ("empty passes" in result.err, "bars undecided" in result.err) == (True, True)
    assert statuses() == ["identified", "review"]


def outcomes(truth, answers, held_out=True):
    return [
        Outcome(Capture(None, truth, f"{i % 3}"), truth, truth, None, a, held_out)
        for i, a in enumerate(answers)
    ]


@pytest.mark.parametrize(
    ("own", "others", "verdict"),
    [
        (outcomes("pin", [seen("pin")] * 18 + [seen(None)] * 2), [seen(None)] * 20, True),
        (outcomes("pin", [seen("pin")] * 17 + [seen("pin", "review")] * 3), [seen(None)] * 20, False),
        (outcomes("pin", [seen("pin")] * 20), [seen(None)] * 99 + [seen("pin")], False),
        (outcomes("pin", [seen("pin")] * 20), [seen(None)] * 19, None),
        (outcomes("pin", [seen("pin")] * 20, held_out=False), [seen(None)] * 20, None),
    ],
)
def test_what_an_approval_takes(own, others, verdict):
    assert judge_item("pin", own + outcomes("unknown", others))[0] is verdict


def test_label_scores():
    scores = label_scores([("a", "a"), ("a", "a"), ("a", "b"), ("b", "b")])
    assert [scores[name] for name in ("accuracy", "precision", "recall", "f1")] == [
        0.75,
        0.75,
        0.8333,
        0.7333,
    ]
    assert scores["confusion"] == [[2, 1], [0, 1]]
