import itertools

import numpy as np
import pytest

from steel_inventory.learning.synthetic.scenes import finishes, meshes
from steel_inventory.learning.synthetic.scenes.brace_bands import brace_band
from steel_inventory.learning.synthetic.scenes.distractors import distractor
from steel_inventory.learning.synthetic.scenes.insulators import insulator
from steel_inventory.learning.synthetic.scenes.loads import draw_load
from steel_inventory.learning.synthetic.scenes.patterns import draw_pattern
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR, VIEWS_PER_SCENE, rig_views
from steel_inventory.learning.synthetic.scenes.stage import draw_stage
from steel_inventory.learning.synthetic.scenes.supports import pallet

GREY = finishes.plain((0.5, 0.5, 0.5), 0.5)


def test_draws_depend_on_every_part_of_the_key():
    keys = [(1, "bars", 0), (2, "bars", 0), (1, "empty", 0), (1, "bars", 1)]
    draws = {RandomSource(*key, holdout=holdout).uniform(0, 1) for key in keys for holdout in (False, True)}
    assert len(draws) == 8
    assert RandomSource(1, "bars", 0).uniform(0, 1) in draws


def test_holdout_and_training_share_no_shape_parameters():
    training, holdout = RandomSource(0), RandomSource(0, holdout=True)
    assert {int(training.shape(10, 15)) for _ in range(500)} == {10, 12, 14}
    assert {int(holdout.shape(10, 15)) for _ in range(500)} == {11, 13}


@pytest.mark.parametrize(
    ("part", "volume"),
    [
        (meshes.box(1, 2, 3, GREY), 6),
        (meshes.cylinder(1, 0, 2, GREY, sides=200), 2 * np.pi),
        (meshes.strap(np.array([[0.0, 0], [1, 0], [2, 0]]), 0.5, 0.1, GREY), 0.1),
    ],
)
def test_solids_are_closed(part, volume):
    edges = [tuple(edge) for edge in part.triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)]
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)
    assert abs(np.linalg.det(part.vertices[part.triangles]).sum()) / 6 == pytest.approx(volume, rel=1e-3)


@pytest.mark.parametrize(
    ("make", "shortest", "longest"),
    [(insulator, 0.09, 0.85), (brace_band, 0.15, 0.5), (distractor, 0.04, 1.0)],
)
def test_items_are_valid_meshes_of_a_real_size(make, shortest, longest):
    for seed in range(100):
        shape = make(RandomSource(seed, holdout=seed % 2 == 1))
        assert shortest < meshes.extent(shape).max() < longest
        assert meshes.triangles_of(shape).max() == len(meshes.vertices_of(shape)) - 1


@pytest.mark.parametrize("name", ["mottle", "speckle", "stripes", "tiles", "print"])
def test_patterns_vary_between_zero_and_one(name):
    pattern = draw_pattern(name, RandomSource(0))
    assert 0 <= pattern.min() < pattern.max() <= 1


def test_intrinsics_keep_the_field_of_view_at_any_width():
    small = L515_COLOR.at_width(320)
    assert (small.width, small.height) == (320, 180)
    assert small.rays()[0, 0] == pytest.approx(L515_COLOR.rays()[:6, :6].mean(axis=(0, 1)))


def test_the_rig_has_28_views_down_and_one_forward():
    random = RandomSource(0)
    views = rig_views(random, pallet(random), height=0.8)
    forward, *down = (-view.pose[:3, 2] for view in views)
    assert len({view.name for view in views}) == 29
    assert forward[1] > 0.8
    assert all(direction[2] < -0.9 for direction in down)


def test_stages_vary_and_their_planned_views_have_the_focus_in_sight():
    stages = [draw_stage(RandomSource(seed)) for seed in range(30)]
    assert {stage.support.kind for stage in stages} == {"pallet", "crate", "belt"}
    offsets = [view.offset_of(stage.focus) for stage in stages for view in stage.views[:VIEWS_PER_SCENE]]
    assert np.mean(np.array(offsets) < 1) > 0.95


@pytest.mark.parametrize("item", ["insulator", "brace_band", "bars", "unknown"])
def test_pieces_start_above_the_deck_and_apart(item):
    for seed in range(10):
        random = RandomSource(seed)
        pieces = draw_load(item, random, draw_stage(random), fewest=3, cad={})
        clouds = [meshes.posed(meshes.vertices_of(piece.shape), piece.pose) for piece in pieces]
        bounds = [(cloud.min(axis=0), cloud.max(axis=0)) for cloud in clouds]
        assert min(low[2] for low, _ in bounds) == pytest.approx(0.01)
        for (low, high), (other_low, other_high) in itertools.combinations(bounds, 2):
            assert np.any((low >= other_high) | (high <= other_low))
