import numpy as np
import pytest

from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR
from steel_inventory.learning.synthetic.sensor import Surface, sense_color, sense_depth

ONES = np.ones((180, 320))


def sensed(depth_m, reflectance=0.6, shine=0.1, transparency=0.0):
    return sense_depth(
        depth_m * ONES, Surface(reflectance * ONES, shine * ONES, transparency * ONES), RandomSource(0)
    )


def test_a_matte_wall_reads_its_distance_in_millimetres():
    depth = sensed(1.0)
    assert depth.dtype == np.uint16
    assert depth.all()
    assert depth.mean() == pytest.approx(1000, abs=0.5)
    assert 1.5 < depth.std() < 3.5


def test_noise_grows_with_distance():
    near, far = sensed(0.5), sensed(2.5)
    assert far[far > 0].std() > 2 * near[near > 0].std()


@pytest.mark.parametrize("distance", [0.1, 12.0, 1e10, np.inf, np.nan])
def test_out_of_range_is_zero(distance):
    assert not sensed(distance).any()


@pytest.mark.parametrize("surface", [{"reflectance": 0.02}, {"shine": 0.9}, {"transparency": 0.9}])
def test_dark_shiny_and_clear_surfaces_have_holes(surface):
    assert np.mean(sensed(1.0, **surface) == 0) > 0.2


def test_a_floor_drops_out_where_it_is_grazed():
    downward = L515_COLOR.at_width(320).rays()[:, :, 1]
    holes = sensed(0.1 / downward.clip(1e-3, None)) == 0
    assert holes[(downward > 0.04) & (downward < 0.06)].mean() > 0.8
    assert holes[(downward > 0.3) & (downward < 0.35)].mean() < 0.1


def test_edges_drop_out():
    holes = sensed(np.where(np.arange(320) < 160, 0.7, 1.0)) == 0
    assert holes[:, 159:161].mean() > 0.15
    assert not holes[:, :159].any()


@pytest.mark.parametrize("light", [0.001, 0.2, 50])
def test_colour_is_exposed_for_the_gate_and_mildly_noisy(light):
    color = sense_color(np.full((90, 160, 3), light), RandomSource(light))
    assert color.dtype == np.uint8
    assert 75 < color.mean() < 180
    assert 0.5 < color[:, :, 1].std() < 3
