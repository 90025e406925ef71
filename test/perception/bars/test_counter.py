import cv2
import numpy as np
import pytest

from steel_inventory.domain.bars import SHAPES, Region
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import has, sentences
from steel_inventory.imaging.photos import find_photos, read_frame
from steel_inventory.imaging.resizing import rescale
from steel_inventory.learning.evaluation.counter_scores import score_photo
from steel_inventory.learning.synthetic.clutter import draw_bars_side_on
from steel_inventory.perception.bars import search
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.bars.drawing import SURE, draw_marks
from steel_inventory.simulation.pictures import rendered
from support.pictures import bundle, noisy, save_pair


@pytest.mark.parametrize(
    ("site", "photos", "f1", "accuracy"),
    [("rebar", 35, 0.985, 0.985), ("billets", 19, 0.98, 0.98), ("tube-mill", 18, 0.98, 0.95)],
)
def test_the_shipped_model_on_real_photos_that_it_never_saw(cli, data, site, photos, f1, accuracy):
    options = [] if site == "rebar" else ["--front-only"]
    (scores,) = cli("evaluate", "counter", data / site / "val", "--json", *options).rows
    assert scores["photos"] == photos
    assert scores["f1"] >= f1
    assert scores["count_accuracy"] >= accuracy


def test_a_model_folder_of_format_1_still_counts(release):
    old, (picture, labels) = BarCounter.load(release.folder / "steel_inventory/models/counter"), bundle()
    result = old.count(Frame(picture))
    assert (old.card.format, result.status, result.count) == (1, "counted", len(labels))


def test_real_photos_without_bars_are_never_counted(counter, data):
    held_out = find_photos([data / "no-bars"])[::3]
    assert "counted" not in {counter.count(read_frame(path)).status for path in held_out}


@pytest.mark.parametrize("zoom", [0.35, 1, 3, 6.5])
def test_it_finds_the_scale_itself(counter, zoom):
    picture, labels = bundle()
    score = score_photo(counter.count(Frame(rescale(picture, zoom))), labels * [zoom, zoom, zoom, 1, zoom, 1])
    assert score.matched == score.counted == len(labels)


def test_a_small_bundle_in_a_large_photo(counter):
    picture, labels = bundle()
    photo = cv2.copyMakeBorder(rescale(picture, 0.5), 500, 460, 900, 380, cv2.BORDER_REPLICATE)
    assert counter.count(Frame(photo)).count == len(labels)


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (2, 3000)])
def test_nothing_seen_is_not_zero(counter, shape):
    result = counter.count(Frame(noisy(np.full((*shape, 3), 120))))
    assert (result.status, result.count) == ("no_bars", None)


def test_a_bundle_whose_ends_all_show_is_sure(counter):
    assert counter.count(Frame(rendered("bars", "forward")[0])).status == "counted"


@pytest.mark.parametrize(
    ("count", "bar_px", "size"), [(1, 300, (900, 700)), (3, 120, (900, 700)), (2000, 20, (1600, 1200))]
)
def test_from_one_bar_to_two_thousand(counter, count, bar_px, size):
    picture, labels = bundle(count, bar_px, size=size)
    assert counter.count(Frame(picture)).count == pytest.approx(len(labels), rel=0.005)


@pytest.mark.parametrize("small_px", [22, 40])
def test_two_sizes_in_one_photo_are_two_bundles(counter, small_px):
    (left, large), (right, small) = (
        bundle(12, 90, size=(700, 700)),
        bundle(60, small_px, size=(700, 700), seed=4),
    )
    result = counter.count(Frame(np.hstack([left, right])))
    assert (result.status, [each.count for each in result.bundles]) == ("review", [len(large), len(small)])


def test_a_bundle_is_followed_far_beyond_the_part_that_the_scale_estimate_saw(counter, monkeypatch):
    picture, labels = bundle(400, 20, size=(900, 700))
    estimate_scale, leftmost = search.estimate_scale, labels[:, 0].min()

    def only_its_left_edge(*arguments):
        cells = estimate_scale(*arguments)
        return cells.where(cells.xy[:, 0] < leftmost + 50)

    monkeypatch.setattr(search, "estimate_scale", only_its_left_edge)
    assert counter.count(Frame(picture)).count == len(labels)


def test_bars_too_small_or_seen_from_the_side_get_no_number(counter):
    assert counter.count(Frame(rescale(bundle(300, 30, size=(1200, 900))[0], 0.12))).count is None
    for seed in range(4):
        draw_bars_side_on(np.random.default_rng(seed), picture := np.zeros((480, 640, 3), np.uint8))
        assert counter.count(Frame(noisy(picture))).count is None


def test_dabs_of_black_paint_are_not_bars(counter):
    picture, labels = bundle()
    painted = picture.copy()
    for x, y, size in labels[:8, :3].astype(int).tolist():
        cv2.circle(painted, (x, y), size // 2, (0, 0, 0), -1)
    assert counter.count(Frame(painted)).count == len(labels) - 8


def test_size_and_weight_on_the_command_line(cli, tmp_path):
    picture, labels = bundle()
    path = save_pair(tmp_path, "bundle", picture, np.full((480, 640), 800, np.uint16))
    (found,) = cli("count", path, "--focal", 1400, "--length", 6, "--json").rows[0]["bundles"]
    assert abs(found["size_mm"] - np.median(labels[:, 2]) * 800 / 1400) < found["size_uncertainty_mm"]
    assert "40 round, 924.8 kg" in cli("count", path, "--size-mm", 25, "--length", 6).out
    assert "needs the bars' size" in cli("count", path, "--length", 6).err


def test_the_model_with_clear_terms_on_real_photos_of_a_site_that_it_never_saw(cli, data):
    (scores,) = cli("evaluate", "counter", data / "rebar/val", "--model", "counter_drawn", "--json").rows
    assert scores["f1"] >= 0.96


def test_a_bundle_cut_by_the_edge_or_the_region_goes_to_review(counter):
    picture, labels = bundle()
    assert "the bundle is cut by the picture's edge" in sentences(
        counter.count(Frame(picture[:, :330])).reasons
    )
    half = counter.count(Frame(picture), CountingArea(region=Region(0, 0, 330, 480)))
    assert half.count == pytest.approx((labels[:, 0] < 330).sum(), abs=1)
    assert "the region's edge cuts through a bundle" in sentences(half.reasons)


def test_region_and_depth_window_keep_a_neighbour_out(counter):
    (left, ours), (right, theirs) = bundle(), bundle(count=25, seed=2)
    depth = np.hstack([np.full((480, 640), 1200, np.uint16), np.full((480, 640), 2000, np.uint16)])
    x, y = ours[0, :2].astype(int)
    depth[y - 30 : y + 30, x - 30 : x + 30] = 0
    frame = Frame(np.hstack([left, right]), depth)
    unasked = counter.count(frame)
    assert (unasked.status, unasked.count, len(unasked.bars)) == (
        "review",
        len(ours),
        len(ours) + len(theirs),
    )
    assert counter.count(frame, CountingArea(region=Region(640, 0, 640, 480))).count == len(theirs)
    assert counter.count(frame, CountingArea(depth_window_m=(0.5, 1.5))).count == len(ours)
    depth[:, 640:] = 0
    assert (
        "too little depth"
        in counter.count(frame, CountingArea(depth_window_m=(0.5, 1.5))).reasons[0].sentence
    )
    assert counter.count(Frame(frame.color), CountingArea(depth_window_m=(0.5, 1.5))).status == "review"


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_each_shape_is_named_and_those_known_only_from_drawings_are_reviewed(counter, shape):
    picture, labels = bundle(shape=shape, size=(900, 700))
    result = counter.count(Frame(picture))
    assert result.shape == shape
    assert has(result.reasons, BarReason.SHAPE_ONLY_DRAWN) == (shape in ("rectangular", "angle"))
    assert result.count == pytest.approx(len(labels), rel=0.1)


def test_the_marked_picture_has_a_dot_on_each_centre(counter):
    picture, _ = bundle()
    result = counter.count(Frame(picture))
    marked = draw_marks(picture, result)
    assert {tuple(marked[int(bar.y), int(bar.x)]) for bar in result.bars} == {SURE}


def test_angles_are_counted_at_their_own_width(counter):
    bundles = [bundle(70, 30, "angle", (900, 700), seed) for seed in range(6)]
    errors = [abs(counter.count(Frame(picture)).count / len(labels) - 1) for picture, labels in bundles]
    assert np.median(errors) < 0.08, errors
