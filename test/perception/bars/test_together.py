from dataclasses import replace

import cv2
import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.learning.evaluation.counter_scores import score_photo
from steel_inventory.perception.bars.card import Calibration
from steel_inventory.perception.bars.counter import count_sighting
from steel_inventory.perception.bars.matching import fitted
from steel_inventory.perception.bars.together import DifferentBundlesError, count_together
from support.pictures import bundle, noisy


def from_aside(picture):
    homography = np.array([[1.1, 0.08, -10], [-0.06, 1.15, 20], [1.5e-4, 0, 1]])
    return noisy(
        cv2.warpPerspective(picture, homography, (720, 620), borderMode=cv2.BORDER_REPLICATE), seed=7
    )


def hiding(picture, ends):
    hidden = picture.copy()
    for x, y, size in ends[:, :3].astype(int).tolist():
        cv2.circle(hidden, (x, y), size // 2 + 1, (0, 0, 0), -1)
    return hidden


def together(counter, *pictures):
    frames = [Frame(picture) for picture in pictures]
    return count_together(frames, [counter.count(frame) for frame in frames])


def test_each_photo_adds_the_bars_that_the_others_hide(counter):
    picture, labels = bundle()
    first, second = hiding(picture, labels[[3, 20]]), from_aside(hiding(picture, labels[[9, 15, 30]]))
    assert counter.count(Frame(first)).count == len(labels) - 2
    result = together(counter, first, second)
    assert result.count == result.bundles[0].count == score_photo(result, labels).matched == len(labels)
    assert result.status == "review"


def test_photos_that_agree_are_counted(counter):
    picture, labels = bundle()
    result = together(counter, picture, from_aside(picture), noisy(picture, seed=3))
    assert (result.status, result.count) == ("counted", len(labels))


@pytest.mark.parametrize("per_doubt", [0.5, 1.0])
def test_doubts_weigh_what_the_models_card_says(counter, per_doubt):
    picture, labels = bundle()
    calibration = Calibration(per_doubt=per_doubt, per_bar=0, per_overlap=0)
    card = counter.card.model_copy(update={"calibration": calibration})
    frames = [Frame(hiding(picture, labels[[3, 20, 30]])), Frame(from_aside(picture))]
    counts = [count_sighting(counter.search(f.color), f, card) for f in frames]
    result, best = count_together(frames, counts), max(counts, key=lambda count: count.exact_probability)
    doubts, best_doubts = (sum(p.doubt for p in (*each.bars, *each.suspects)) for each in (result, best))
    assert doubts > 0.7
    expected = best.exact_probability * np.exp(-per_doubt * (doubts - best_doubts))
    assert result.exact_probability == pytest.approx(expected, abs=0.003)


def test_a_photo_that_is_given_twice_is_no_second_sight(counter):
    picture, labels = bundle()
    sure = counter.count(Frame(picture))
    bars = tuple(replace(bar, doubt=0.015) for bar in sure.bars)
    nearly_sure = replace(sure, status="review", exact_probability=0.87, bars=bars)
    assert count_together([Frame(picture)] * 2, [nearly_sure] * 2) == nearly_sure

    aside = from_aside(picture)
    saved_again = cv2.imdecode(cv2.imencode(".jpg", aside)[1], cv2.IMREAD_COLOR)
    result = together(counter, aside, saved_again, hiding(picture, labels[[3, 20]]))
    assert (result.status, result.count) == ("review", len(labels))


def test_a_stack_that_the_first_photo_leaves_out_is_not_added_to_the_bundle_in_front(counter):
    (picture, labels), (behind, its_labels) = bundle(), bundle(count=25, seed=2)

    def with_the_stack(zoom):
        smaller = cv2.getRotationMatrix2D((320, 240), 0, zoom)
        return np.hstack(
            [picture, cv2.warpAffine(behind, smaller, (640, 480), borderMode=cv2.BORDER_REPLICATE)]
        )

    first, second, ends = with_the_stack(0.7), with_the_stack(0.8), len(labels) + len(its_labels)
    assert counter.count(Frame(second)).count == ends
    result = together(counter, first, second)
    assert (result.status, result.count, len(result.bars)) == ("review", len(labels), ends)


@pytest.mark.parametrize(
    "other", [bundle(seed=5)[0], noisy(np.full((480, 640, 3), 120))], ids=["bundle", "none"]
)
def test_photos_of_different_bundles_are_refused(counter, other):
    with pytest.raises(DifferentBundlesError, match="photo 2"):
        together(counter, bundle()[0], other)


def test_together_on_the_command_line(cli, tmp_path):
    picture, labels = bundle()
    paths = [tmp_path / f"{name}.png" for name in "abc"]
    for path, each in zip(paths, (picture, from_aside(picture), bundle(seed=5)[0]), strict=True):
        cv2.imwrite(str(path), each)
    (row,) = cli("count", *paths[:2], "--together", "--json").rows
    assert (row["files"], row["count"]) == ([str(path) for path in paths[:2]], len(labels))
    refused = cli("count", tmp_path, "--together", "--json")
    assert (refused.status, refused.rows[0]["status"]) == (1, "error")
    assert "different bundles" in refused.rows[0]["message"]


def test_the_marked_picture_of_an_earlier_run_is_no_further_photo(cli, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), bundle()[0])
    for _ in range(2):
        (row,) = cli("count", tmp_path, "--together", "--out", tmp_path, "--json").rows
        assert row["files"] == [str(tmp_path / "a.png")]


def test_points_that_opencv_refuses_to_fit_are_no_match():
    points = np.array([[0.0, 0], [1, 1], [2, 2]])
    plane, fits = fitted(cv2.findHomography, points, points, 1.0)
    assert plane is None and not fits.any()
