from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.bars import SHAPES, Bar, BarCount, Bundle, Region, Suspect
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.learning.evaluation.counter_scores import score_photo, summarise
from steel_inventory.learning.training.counter_targets import targets_for
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.card import Calibration, CounterCard, Thresholds
from steel_inventory.perception.bars.clustering import Centres, cluster
from steel_inventory.perception.bars.counter import count_sighting
from steel_inventory.perception.bars.looks import Sighting

CARD = CounterCard(
    files={},
    thresholds=Thresholds(suspect=0.05, alarm=0.25, counted=0.45, sure=0.65),
    calibration=Calibration(steepness=2.5, per_doubt=1, per_bar=0.0005, per_overlap=0.1),
    photographed_shapes=("round", "round_tube"),
    data="",
    training={},
)
PHOTO = Frame(np.zeros((200, 900, 3), np.uint8))
WITH_DEPTH = Frame(PHOTO.color, np.full((200, 900), 1000, np.uint16), Intrinsics(1200, 1200, 450, 100))


def perfect_maps(bars):
    targets = targets_for(np.array(bars, np.float32), np.ones((40, 40)), np.zeros((40, 40)))
    described = [*targets.offset, targets.log_width, targets.log_slenderness]
    return np.array([targets.centred * 20 - 10, *described, *np.zeros((len(SHAPES), 40, 40))], np.float32)


def test_training_targets_cluster_back_to_their_bars():
    bars = [
        (30.3, 40.7, 24, 0, 24, 0),
        (52.1, 41.2, 22, 0, 22, 0),
        (110, 100, 42, 2, 14, 0),
        (110, 115, 42, 2, 14, 0),
    ]
    centres = cluster(perfect_maps(bars))
    assert np.array(sorted(np.column_stack([centres.xy, centres.sizes]).tolist())) == pytest.approx(
        np.array(bars)[:, :3], abs=0.01
    )


def test_an_isolated_candidate_scores_half():
    maps = perfect_maps([(30, 40, 24, 0, 24, 0)])
    maps[:, 30, 30] = 0
    maps[layout.CENTRED, 30, 30] = 10
    assert sorted(cluster(maps).scores) == pytest.approx([0.5, 1], abs=0.01)


def row(scores, start=300, size=24.0, shape="round"):
    count = len(scores)
    xy = np.column_stack([np.arange(count) * size + start, np.full(count, 100)])
    shapes = np.eye(len(SHAPES))[[SHAPES.index(shape)] * count]
    return Centres(xy, np.full(count, size), np.full(count, size), np.array(scores), shapes)


def count(centres, frame=PHOTO, **area):
    return count_sighting(Sighting(centres), frame, CARD, CountingArea(**area))


def codes(result):
    return [reason.cause.code for reason in result.reasons]


def test_weak_centres_are_marked_most_doubtful_first():
    result = count(row([0.95] * 6 + [0.6, 0.46, 0.35, 0.04]))
    assert (result.status, result.count) == ("review", 8)
    assert [(type(mark), mark.x) for mark in result.marks] == [(Bar, 468), (Suspect, 492), (Bar, 444)]
    assert [bar.x for bar in result.bars[:2]] == [468, 444]


def test_the_chance_of_an_exact_count_falls_with_each_doubt():
    clear, faint, likely = (count(row([0.95] * 6 + [score])) for score in (0.01, 0.15, 0.4))
    assert clear.exact_probability > faint.exact_probability > 0.9 > likely.exact_probability
    assert (faint.status, faint.marks, likely.status, len(likely.marks)) == ("counted", [], "review", 1)


@pytest.mark.parametrize("scores", [[0.4], [0.55, 0.6, 0.5, 0.55]], ids=["a stray", "a few"])
def test_weak_ends_apart_from_the_bundle_are_not_dropped_without_a_word(scores):
    result = count(row([0.99] * 6).joined(row(scores, 700)))
    assert (result.status, result.count) == ("review", 6)
    assert any(place.x >= 700 for place in result.suspects)


def test_a_half_hidden_end_without_a_peak_of_its_own_is_found():
    maps = perfect_maps([(30, 42, 24, 0, 24, 0), (40, 42, 24, 0, 24, 0)])
    maps[layout.CENTRED, 10, 6:11] = [3, 4, 3, 2, 1]
    maps[layout.CENTRED, [9, 11]] = -10
    assert sorted(cluster(maps).xy[:, 0]) == pytest.approx([30, 40], abs=0.01)


def test_marks_stay_few_however_many_ends_are_weak():
    rows = [row([0.7] * 20).mapped(np.ones(2), (0, 24 * line - 50)) for line in range(5)]
    result = count(rows[0].joined(rows[1]).joined(rows[2]).joined(rows[3]).joined(rows[4]))
    assert (result.count, len(result.marks)) == (100, 7)


def test_bundles_get_their_counts_sizes_and_weights():
    centres = row([0.95] * 8, 50).joined(row([0.95] * 6, 400, 48.0)).joined(row([0.95], 850))
    result = count(centres, WITH_DEPTH, length_m=6)
    assert [(bundle.count, bundle.size_mm) for bundle in result.bundles] == [(8, 20), (6, 40), (1, 20)]
    assert [bar.bundle for bar in result.bars if bar.doubtful] == [2]
    assert result.bundles[0].size_uncertainty_mm == 2
    assert result.bundles[0].weight_kg == pytest.approx(8 * 6 * 2.466, abs=0.1)
    (nominal,) = count(row([0.95] * 8), length_m=1, size_mm=12).bundles
    assert (nominal.size_mm, nominal.weight_kg, nominal.weight_uncertainty_kg) == (None, 7.1, 0)


def test_two_sizes_are_a_doubt_only_where_depth_does_not_measure_them():
    centres = row([0.95] * 8, 100).joined(row([0.95] * 6, 400, 30.0))
    assert (count(centres, WITH_DEPTH).status, count(centres, WITH_DEPTH).count) == ("counted", 14)
    assert "sizes_differ" in codes(count(centres))


@pytest.mark.parametrize(
    ("second", "total", "code"),
    [
        (row([0.95] * 6, 680), 17, None),
        (row([0.95] * 6, 680, 30.0), 17, "sizes_differ"),
        (row([0.95], 555), 12, "ends_overlap"),
        (row([0.95] * 3, 564, shape="round_tube"), 14, "shape_unclear"),
        (row([0.39] * 6, 680), 11, "bundle_unclear"),
        (row([0.95] * 12, 680, 15.0), 11, "stacks_unclear"),
        (row([0.95] * 12, 2, 12.0), 11, None),
    ],
    ids=["more", "thicker", "overlapping", "tubes", "faint", "thinner or behind", "behind"],
)
def test_a_second_bundle_is_added_only_if_it_is_clearly_more_of_the_same(second, total, code):
    result = count(row([0.95] * 11).joined(second), shape="round")
    assert result.count == total == sum(bundle.count for bundle in result.bundles if bundle.in_count)
    assert code in codes(result) if code else result.status == "counted"


def test_scoring_matches_one_to_one_within_half_a_bar():
    labels = np.array([(x, 0, 20, 0) for x in (0, 100, 200, 300)], float)
    bars = tuple(Bar(x, 0, 20, 0.9, doubtful=x == 3) for x in (0, 3, 109, 211))
    scores = summarise(
        [score_photo(BarCount("review", (), "round", bars, (Suspect(300, 0, 20),), ""), labels)]
    )
    assert [scores[name] for name in ("precision", "recall", "exact", "errors_at_a_mark")] == [
        0.5,
        0.5,
        1,
        0.5,
    ]


@pytest.mark.parametrize(("in_count", "accuracy"), [(True, 0.5), (False, 1)])
def test_a_stack_that_is_not_labelled_costs_count_accuracy_only_if_it_is_counted(in_count, accuracy):
    labels = np.array([(0, 0, 20, 0), (20, 0, 20, 0)], float)
    bars = Bar(0, 0, 20, 0.9, False), Bar(20, 0, 20, 0.9, False), Bar(500, 0, 20, 0.9, False, bundle=1)
    box = Region(0, 0, 1, 1)
    bundles = Bundle(2, "round", box), Bundle(1, "round", box, in_count=in_count)
    result = replace(BarCount("review", (), "round", bars, (), ""), bundles=bundles)
    scores = summarise([score_photo(result, labels, front_only=True)])
    assert (scores["f1"], scores["count_accuracy"]) == (1, accuracy)
