import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics, l515_lens
from steel_inventory.domain.poses import OPTICAL_IN_BODY, pose_from
from steel_inventory.imaging.masks import regions
from steel_inventory.imaging.photos import read_depth, read_photo
from steel_inventory.imaging.resizing import resized_frame
from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import Sweep, read_sweep
from steel_inventory.simulation.loads import furniture
from steel_inventory.simulation.loads.camera import looking_down, render, sensed_depth
from steel_inventory.simulation.loads.piece import Finish, make_piece
from steel_inventory.simulation.loads.raster import from_above
from steel_inventory.simulation.loads.scene import make_scene
from steel_inventory.simulation.loads.solids import box
from support.loads import load_of, piece, sweep_of


@pytest.fixture(scope="module")
def bricks():
    return make_scene(3, "apart", piece("brick"), 5)


def overlap_with_truth(load, scene):
    grid = load.surface.grid
    triangles = np.concatenate([body.triangles for body in scene.bodies[-scene.count :]])
    truth = from_above(triangles, grid.cell_m, grid.columns, grid.rows)[1] >= 0
    return (truth & load.mask).sum() / (truth | load.mask).sum()


def one_view(scene, pose, lens, size=(640, 360)):
    view = render(scene, pose, lens, *size)
    return Frame(view.color, sensed_depth(view, np.random.default_rng(0)), lens, pose=pose)


def with_block(scene, size_m, at_m, finish=Finish((0.4, 0.5, 0.6))):  # noqa: B008
    return replace(scene, bodies=(*scene.bodies, furniture.Body(box(size_m, at_m).triangles, finish)))


@pytest.mark.parametrize("pose_error_m", [0.0, 0.003])
def test_the_load_is_the_pieces_and_nothing_else(bricks, pose_error_m):
    load = load_in(sweep_of(bricks, pose_error_m=pose_error_m))
    assert len(regions(load.mask)) == 5
    assert overlap_with_truth(load, bricks) > 0.8
    assert np.median(load.surface.color[load.mask], axis=0) == pytest.approx((128, 166, 153), abs=20)


@pytest.mark.parametrize("size", [(240, 135), (1280, 720)])
def test_pictures_of_any_size(bricks, size):
    sweep = sweep_of(bricks)
    resized = replace(sweep, frames=tuple(resized_frame(frame, *size) for frame in sweep.frames))
    assert overlap_with_truth(load_in(resized), bricks) > 0.78


def test_one_view_through_a_distorting_lens_and_a_front_view_that_is_left_out():
    scene = make_scene(3, "apart", piece("brick"), 4, on_pallet=False)
    lens = replace(l515_lens(640), distortion=(0.3, -0.1, 0.0, 0.0, 0.0))
    top = one_view(scene, looking_down(0, 0, 1.3), lens)
    front = one_view(scene, pose_from((-1.2, 0, 0.3)) @ OPTICAL_IN_BODY, lens)
    load = load_in(Sweep((0.9, 0.7, 0.5), (front, top)))
    assert load.pallet is None and load.surface.views == 1
    assert overlap_with_truth(load, scene) > 0.8
    assert len(regions(load.mask_in(top), min_area=100)) == 4
    assert not load_in(Sweep((0.9, 0.7, 0.5), (front,))).is_surely_empty


def test_a_crate_is_no_part_of_its_load():
    scene = make_scene(1, "heap", piece("brick"), 40)
    load = load_of("heap", piece("brick"), 40)
    assert load.crate is not None
    assert overlap_with_truth(load, scene) > 0.88


def test_an_empty_pallet_between_neighbours_is_surely_empty():
    scene, random = make_scene(1, "empty"), np.random.default_rng(0)
    beside = [body for side in (-1, 1) for body in furniture.neighbour(side, 1.1, random)]
    assert load_in(sweep_of(replace(scene, bodies=(*scene.bodies, *beside)))).is_surely_empty


def test_what_may_not_be_empty_is_not():
    scene = make_scene(1, "empty")
    sweep = sweep_of(scene)
    assert not load_in(replace(sweep, frames=sweep.frames[:2])).is_surely_empty
    black = make_scene(1, "apart", make_piece(1, "brick", 0.15, Finish((0.02, 0.02, 0.02))), 1)
    assert not load_in(sweep_of(black)).is_surely_empty
    under_a_sheet = with_block(scene, (1.22, 1.04, 0.02), (0, 0, 0.17))
    assert not load_in(sweep_of(under_a_sheet)).is_surely_empty


def test_another_simulators_sweeps(data):
    apart, heap = (
        load_in(read_sweep(data / "sweeps" / name)) for name in ("bricks-apart-5", "bricks-heap-60")
    )
    assert len(regions(apart.mask)) == 5 and apart.crate is None
    assert heap.crate.rim_m == pytest.approx(0.4, abs=0.005)
    assert heap.heights_m.max() < 0.35 and not heap.unseen.any()


def posed_over_its_floor(frame, floor, middle):
    """The pose under which the plane through the `floor` pixels is z = 0, with the origin at `middle`."""
    rays = frame.intrinsics.rays(*frame.size)
    points = (rays * frame.depth[:, :, None] / 1000)[floor & (frame.depth > 0)][::20]
    centre = points.mean(axis=0)
    up = np.linalg.svd(points - centre, full_matrices=False)[2][2]
    up *= -np.sign(up @ centre)
    along = np.cross(up, np.cross((1, 0, 0), up))
    along /= np.linalg.norm(along)
    ray = rays[middle[1], middle[0]]
    pose = np.eye(4)
    pose[:3, :3] = along, np.cross(up, along), up
    pose[:3, 3] = -pose[:3, :3] @ (ray * (up @ centre) / (up @ ray))
    return replace(frame, pose=pose)


def real_cartons(data):
    folder = data / "realsense" / "cartons"
    lens = json.loads((folder / "intrinsics.json").read_text())
    color, depth = read_photo(folder / "medium_box_color.png"), read_depth(folder / "medium_box_depth.png")
    frame = Frame(color, depth, Intrinsics(lens["fx"], lens["fy"], lens["cx"], lens["cy"]))
    floor = np.zeros(depth.shape, bool)
    floor[200:420, 50:95] = floor[200:260, 560:630] = floor[400:470, 580:630] = True
    return posed_over_its_floor(frame, floor, (340, 340))


def test_real_cartons_are_told_from_floor_and_machine(data):
    frame = real_cartons(data)
    shown = load_in(Sweep((1.4, 0.8, 0.8), (frame,))).mask_in(frame)
    cartons = np.zeros(shown.shape, np.uint8)
    cv2.fillPoly(
        cartons, [np.array([(135, 310), (175, 300), (180, 245), (530, 275), (550, 460), (125, 440)])], 1
    )
    assert shown[cartons > 0].mean() > 0.9
    assert shown[:190].mean() < 0.01 and shown[:, :100].mean() < 0.01 and shown[:, 580:].mean() < 0.01
