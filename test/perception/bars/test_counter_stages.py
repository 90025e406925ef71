from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.bars import SHAPES, Bar, BarCount, Suspect
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.learning.evaluation.counter_scores import score_photo, summarise
from steel_inventory.learning.training.counter_crops import targets_for
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.card import Thresholds
from steel_inventory.perception.bars.clustering import Centres, cluster
from steel_inventory.perception.bars.doubts import assess


def perfect_maps(bars):
    centred, _, _, *described, _ = targets_for(np.array(bars, np.float32))
    return np.concatenate([[centred * 20 - 10], described, np.zeros((len(SHAPES), *centred.shape))]).astype(
        np.float32
    )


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


def row_of_bars(scores, start=50, size=24.0):
    count = len(scores)
    xy = np.column_stack([np.arange(count) * size + start, np.full(count, 100)])
    return Centres(
        xy, np.full(count, size), np.full(count, size), np.array(scores), np.eye(len(SHAPES))[[0] * count]
    )


FRAME = Frame(
    np.zeros((200, 900, 3), np.uint8), np.full((200, 900), 1000, np.uint16), Intrinsics(1200, 1200, 450, 100)
)


def test_weak_centres_become_doubts_and_suspects(counter):
    limits = counter.card.thresholds
    centres = row_of_bars([0.95] * 6 + [limits.counted, limits.suspect, limits.suspect - 0.01])
    result = assess(centres, FRAME, counter.card, CountingArea(), [])
    assert (result.status, result.count) == ("review", 7)
    assert [bar.x for bar in result.bars if bar.doubtful] == [194]
    assert [suspect.x for suspect in result.suspects] == [218]


def test_only_a_suspect_from_the_alarm_score_is_reason_enough_for_review(counter):
    alarm = counter.card.thresholds.alarm
    faint, clear = (
        assess(row_of_bars([0.95] * 6 + [s]), FRAME, counter.card, CountingArea(), [])
        for s in (alarm - 0.01, alarm)
    )
    assert (faint.status, faint.suspects, clear.status, len(clear.suspects)) == ("counted", (), "review", 1)


def test_bundles_get_their_counts_sizes_and_weights(counter):
    centres = (
        row_of_bars([0.95] * 8).joined(row_of_bars([0.95] * 6, 400, 48.0)).joined(row_of_bars([0.95], 850))
    )
    result = assess(centres, FRAME, counter.card, CountingArea(length_m=6), [])
    assert [(bundle.count, bundle.size_mm) for bundle in result.bundles] == [(8, 20), (6, 40), (1, 20)]
    assert [bar.bundle for bar in result.bars if bar.doubtful] == [2]
    assert (result.bundles[0].size_uncertainty_mm, result.bundles[0].weight_kg) == (
        2,
        pytest.approx(8 * 6 * 2.466, abs=0.1),
    )
    assert any("differ in size" in reason.sentence for reason in result.reasons)
    nominal = assess(
        centres, Frame(FRAME.color), counter.card, CountingArea(length_m=1, size_mm=12), []
    ).bundles[0]
    assert (nominal.size_mm, nominal.weight_kg, nominal.weight_uncertainty_kg) == (None, 7.1, 0)


def tubes(centres):
    return replace(centres, shapes=np.roll(centres.shapes, SHAPES.index("round_tube"), axis=1))


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        (row_of_bars([0.95] * 6, 500), None),
        (row_of_bars([0.95] * 6, 500, 30.0), "differ in size"),
        (row_of_bars([0.95] * 8, 320, 34.0), "differ in size"),
        (row_of_bars([0.95], 305), "ends overlap"),
        (tubes(row_of_bars([0.95] * 3, 314)), "unclear or mixed"),
        (row_of_bars([0.39] * 6, 500), "may be hiding: 6"),
    ],
)
def test_a_second_bundle_is_added_only_if_it_is_clearly_more_of_the_same(counter, second, reason):
    card = counter.card.model_copy(update={"thresholds": Thresholds()})
    result = assess(row_of_bars([0.95] * 11).joined(second), FRAME, card, CountingArea(shape="round"), [])
    assert (
        reason in result.reasons[0].sentence if reason else (result.status, result.count) == ("counted", 17)
    )


def test_scoring_matches_one_to_one_within_half_a_bar():
    labels = np.array([(x, 0, 20, 0) for x in (0, 100, 200, 300)], float)
    bars = tuple(Bar(x, 0, 20, 0.9, doubtful=x == 3) for x in (0, 3, 109, 211))
    scores = summarise(
        [score_photo(BarCount("review", (), "round", bars, (Suspect(300, 0, 20),), ""), labels)]
    )
    assert (scores["precision"], scores["recall"], scores["exact"], scores["errors_at_a_mark"]) == (
        0.5,
        0.5,
        1,
        0.5,
    )
