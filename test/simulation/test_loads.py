import numpy as np
import pytest

from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.poses import OPTICAL_IN_BODY, pose_from
from steel_inventory.simulation.loads.arranging import DoesNotFit
from steel_inventory.simulation.loads.camera import looking_down, render
from steel_inventory.simulation.loads.piece import make_piece
from steel_inventory.simulation.loads.scene import make_scene
from steel_inventory.simulation.loads.shapes import FAMILIES, HELD_OUT_FAMILIES
from steel_inventory.simulation.loads.solids import transformed
from support.loads import piece


def test_a_seed_alone_never_gives_a_held_out_shape():
    assert {make_piece(seed).family for seed in range(150)}.isdisjoint(HELD_OUT_FAMILIES)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_shape_has_its_length_and_lands_on_the_belt(family):
    item = make_piece(0, family, length_m=0.15)
    assert item.size_m.max() == pytest.approx(0.15)
    for pose in make_scene(0, "apart", item, 2, on_pallet=False).poses:
        assert transformed(item.corners, pose)[:, 2].min() == pytest.approx(0, abs=0.001)


def test_a_seed_repeats_its_heap():
    first, again, other = (make_scene(seed, "heap", piece("can"), 30) for seed in (1, 1, 2))
    assert first.count == 30
    assert np.array_equal(first.poses, again.poses) and not np.allclose(first.poses, other.poses)


@pytest.mark.parametrize("kind", ["apart", "layer", "stack", "heap"])
def test_too_many_pieces_are_refused(kind):
    with pytest.raises(DoesNotFit, match="60 of this piece"):
        make_scene(0, kind, piece("carton", 0.5), 60)


def test_depth_is_measured_along_the_optical_axis():
    view = render(make_scene(0, "empty", on_pallet=False), looking_down(0, 0, 1.2), l515_lens(160), 160, 90)
    assert view.depth_m == pytest.approx(1.2, abs=1e-4)


def test_a_label_on_the_beam_reads_the_right_way_round():
    label = np.zeros((40, 100, 3), np.uint8)
    label[:20, :50] = (0, 255, 0)
    scene = make_scene(0, "empty").with_beam_label(label)
    lens = l515_lens(480)
    color = render(scene, pose_from((-1.2, 0, -0.06)) @ OPTICAL_IN_BODY, lens, 480, 270).color
    rows, columns = np.nonzero((color[:, :, 1] > 200) & (color[:, :, 2] < 30))
    assert (columns.max(), rows.max()) == pytest.approx((lens.cx, lens.cy), abs=2)
    assert np.ptp(columns) == pytest.approx(0.1 / 0.52 * lens.fx, abs=3)
