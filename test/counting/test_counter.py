import cv2
import numpy as np
import pytest

from steel_inventory.counting.area import CountingArea
from steel_inventory.counting.drawing import SURE, draw_marks
from steel_inventory.devices.simulated.pictures import rendered
from steel_inventory.evaluation.counter_scores import score_photo
from steel_inventory.frames import Frame
from steel_inventory.photos import find_photos, read_frame
from steel_inventory.resizing import rescale
from support.pictures import bundle, noisy


def test_the_shipped_model_on_real_photos_that_it_never_saw(cli, data):
    (scores,) = cli("evaluate", "counter", data / "rebar/val", "--json").rows
    assert (scores["photos"], scores["bars"]) == (35, 3593)
    assert scores["f1"] >= 0.985
    assert scores["count_accuracy"] >= 0.985


def test_real_photos_without_bars_are_never_counted(counter, data):
    held_out = find_photos([data / "no-bars"])[::3]
    assert "counted" not in {counter.count(read_frame(path)).status for path in held_out}


@pytest.mark.parametrize("zoom", [0.35, 1, 3, 6.5])
def test_it_finds_the_scale_itself(counter, zoom):
    picture, labels = bundle()
    score = score_photo(counter.count(Frame(rescale(picture, zoom))), labels * [zoom, zoom, zoom, 1])
    assert score.matched == score.counted == len(labels)


def test_a_small_bundle_in_a_large_photo(counter):
    picture, labels = bundle()
    photo = cv2.copyMakeBorder(rescale(picture, 0.5), 500, 460, 900, 380, cv2.BORDER_REPLICATE)
    assert counter.count(Frame(photo)).count == len(labels)


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (2, 3000)])
def test_nothing_seen_is_not_zero(counter, shape):
    result = counter.count(Frame(noisy(np.full((*shape, 3), 120))))
    assert (result.status, result.count) == ("no_bars", None)


def test_only_a_bundle_whose_ends_all_show_whole_is_sure(counter):
    assert counter.count(Frame(rendered("bars", "forward")[0])).status == "counted"
    assert counter.count(Frame(bundle()[0])).reasons == ("ends overlap, so one may be hidden behind another",)


def test_a_bundle_cut_by_the_edge_or_the_region_goes_to_review(counter):
    picture, labels = bundle()
    assert "the bundle is cut by the picture's edge" in counter.count(Frame(picture[:, :330])).reasons
    half = counter.count(Frame(picture), CountingArea(region=(0, 0, 330, 480)))
    assert half.count == pytest.approx((labels[:, 0] < 330).sum(), abs=1)
    assert "the region's edge cuts through a bundle" in half.reasons


def test_region_and_depth_window_keep_a_neighbour_out(counter):
    (left, ours), (right, theirs) = bundle(), bundle(count=25, seed=2)
    depth = np.hstack([np.full((480, 640), 1200, np.uint16), np.full((480, 640), 2000, np.uint16)])
    x, y = ours[0, :2].astype(int)
    depth[y - 30 : y + 30, x - 30 : x + 30] = 0
    frame = Frame(np.hstack([left, right]), depth)
    assert counter.count(frame).count == len(ours) + len(theirs)
    assert counter.count(frame, CountingArea(region=(640, 0, 640, 480))).count == len(theirs)
    assert counter.count(frame, CountingArea(depth_window_m=(0.5, 1.5))).count == len(ours)
    depth[:, 640:] = 0
    assert "too little depth" in counter.count(frame, CountingArea(depth_window_m=(0.5, 1.5))).reasons[0]
    assert counter.count(Frame(frame.color), CountingArea(depth_window_m=(0.5, 1.5))).status == "review"


@pytest.mark.parametrize("shape", ["square", "round_tube"])
def test_a_shape_known_only_from_drawings_is_named_and_reviewed(counter, shape):
    result = counter.count(Frame(bundle(shape=shape)[0]))
    assert (result.shape, result.status) == (shape, "review")


def test_the_marked_picture_has_a_dot_on_each_centre(counter):
    picture, _ = bundle()
    result = counter.count(Frame(picture))
    marked = draw_marks(picture, result)
    assert {tuple(marked[int(bar.y), int(bar.x)]) for bar in result.bars} == {SURE}
