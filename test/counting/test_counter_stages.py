import numpy as np
import pytest

from steel_inventory.counting import layout
from steel_inventory.counting.clustering import Centres, cluster
from steel_inventory.counting.doubts import assess
from steel_inventory.counting.result import SHAPES, Bar, BarCount, Region, Suspect
from steel_inventory.evaluation.counter_scores import score_photo, summarise
from steel_inventory.training.counter_crops import targets_for


def perfect_maps(bars):
    centred, _, _, *described, _ = targets_for(np.array(bars, np.float32))
    return np.concatenate([[centred * 20 - 10], described, np.zeros((len(SHAPES), *centred.shape))]).astype(
        np.float32
    )


def test_training_targets_cluster_back_to_their_bars():
    bars = [(30.3, 40.7, 24, 0), (52.1, 41.2, 22, 0), (120, 100, 30, 0)]
    centres = cluster(perfect_maps(bars))
    assert np.array(sorted(np.column_stack([centres.xy, centres.sizes]).tolist())) == pytest.approx(
        np.array(bars)[:, :3], abs=0.01
    )


def test_an_isolated_candidate_scores_half():
    maps = perfect_maps([(30, 40, 24, 0)])
    maps[:, 30, 30] = 0
    maps[layout.CENTRED, 30, 30] = 10
    assert sorted(cluster(maps).scores) == pytest.approx([0.5, 1], abs=0.01)


def test_weak_centres_become_doubts_and_suspects(counter):
    limits = counter.card.thresholds
    scores = np.array([0.95] * 6 + [limits.counted, limits.suspect, limits.suspect - 0.01])
    xy = np.column_stack([np.arange(9) * 30 + 50, np.full(9, 50)])
    centres = Centres(xy, np.full(9, 24.0), scores, np.eye(len(SHAPES))[[0] * 9])
    result = assess(centres, Region(0, 0, 400, 100), counter.card, None, [])
    assert (result.status, result.count) == ("review", 7)
    assert [bar.x for bar in result.bars if bar.doubtful] == [230]
    assert [suspect.x for suspect in result.suspects] == [260]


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
