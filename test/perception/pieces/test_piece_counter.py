from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.pieces import Arrangement
from steel_inventory.domain.poses import OPTICAL_IN_BODY, pose_from
from steel_inventory.domain.reasons.base import has
from steel_inventory.domain.reasons.pieces import PieceReason
from steel_inventory.domain.status import Status
from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.perception.pieces.reference import PieceReference, make_reference
from steel_inventory.simulation import shelves
from steel_inventory.simulation.loads.camera import looking_down, render, sensed_depth
from steel_inventory.simulation.loads.furniture import Body
from steel_inventory.simulation.loads.piece import Finish, make_piece
from steel_inventory.simulation.loads.scene import make_scene
from steel_inventory.simulation.loads.solids import box, transformed
from support.loads import GREY_GREEN, five_apart, load_of, piece, sweep_of

BRICK, CARTON = piece("brick"), piece("carton", 0.2)
STACKS = [(1, 37), (2, 23), (5, 52)]  # seeds and cartons. The last is interlocked, and nearly square.


@pytest.fixture(scope="module")
def count():
    return PieceCounter.load().count


def numbers(result):
    return result.status, result.count, result.low, result.high


def placed(item, places_m, on_its_side=None):
    """An empty pallet with pieces set down at these x, y and heights above the deck."""
    scene = make_scene(1, "empty")
    deck_m = float(load_of("empty").pallet.deck_m.mean())
    poses = [pose_from((x, y, deck_m + z + item.size_m[2] / 2)) for x, y, z in places_m]
    if on_its_side:
        poses.append(pose_from((*on_its_side, deck_m + item.size_m[1] / 2), (np.pi / 2, 0, 0)))
    bodies = [Body(transformed(item.triangles, pose), item.finish) for pose in poses]
    return load_in(sweep_of(replace(scene, bodies=(*scene.bodies, *bodies))))


@pytest.mark.parametrize("family", ["ring", "nut", "horseshoe", "brick"])
def test_a_layer_is_exact(count, family):
    item = piece(family)
    result = count(load_of("layer", item, 11), [five_apart(item)])
    assert numbers(result)[1:] == (11, 11, 11)
    # How the pieces fall depends on MuJoCo's version.
    lie_otherwise = has(result.reasons, PieceReason.PIECES_LIE_OTHERWISE)
    assert result.status is (Status.ESTIMATED if lie_otherwise else Status.COUNTED)
    truth = make_scene(1, "layer", item, 11).poses[:, :2, 3]
    markers = np.array([(marker.x_m, marker.y_m) for marker in result.markers])
    assert np.linalg.norm(truth[:, None] - markers, axis=2).min(axis=1).max() < 0.04


def test_a_layer_is_only_counted_if_a_specimen_fits_each_piece(count):
    can, flat = piece("can"), [(x, y, 0) for x in (-0.3, 0, 0.3) for y in (-0.25, 0)]
    references = [make_reference(placed(can, flat[:5]), 5)]
    assert numbers(count(placed(can, flat), references)) == (Status.COUNTED, 6, 6, 6)
    result = count(placed(can, flat, on_its_side=(0, 0.25)), references)
    assert (result.status, result.count) == (Status.ESTIMATED, 7)
    assert has(result.reasons, PieceReason.PIECES_LIE_OTHERWISE)


@pytest.mark.parametrize(("seed", "cartons"), STACKS)
def test_a_stack_is_exact_but_only_an_estimate(count, seed, cartons):
    result = count(load_of("stack", CARTON, cartons, seed), [make_reference(load_of("apart", CARTON, 2), 2)])
    assert numbers(result) == (Status.ESTIMATED, cartons, cartons, cartons)
    assert result.arrangement is Arrangement.STACK and has(result.reasons, PieceReason.HIDDEN_IN_STACK)


def test_layers_that_overhang_in_no_known_bond_go_to_review(count):
    length_m, width_m, height_m = CARTON.size_m + 0.002
    lower = [(column * length_m, row * width_m, 0) for column in (-1, 0, 1) for row in (-1, 0, 1)]
    upper = [(x_m + 0.4 * length_m, y_m + 0.35 * width_m, height_m) for x_m, y_m, _ in lower]
    result = count(placed(CARTON, lower + upper), [make_reference(load_of("apart", CARTON, 2), 2)])
    assert result.status is Status.REVIEW and result.low <= 18 <= result.high


def test_counted_stacks_alone_teach_a_cartons_size(count):
    confirmed = [
        make_reference(load_of("stack", CARTON, cartons, seed), cartons) for seed, cartons in STACKS[:2]
    ]
    assert numbers(count(load_of("stack", CARTON, 52, 5), confirmed)) == (Status.ESTIMATED, 52, 52, 52)


def test_the_two_cartons_of_a_reference_may_touch(count):
    side_by_side = placed(CARTON, [(0, 0, 0), (0, CARTON.size_m[1] + 0.002, 0)])
    assert count(load_of("stack", CARTON, 37), [make_reference(side_by_side, 2)]).count == 37


def test_one_piece_on_another_is_never_counted_as_one(count):
    load = placed(BRICK, [(-0.3, 0, 0), (0, 0, 0), (0.3, 0, 0), (0.3, 0, BRICK.size_m[2])])
    result = count(load, [five_apart(BRICK)])
    assert result.status is not Status.COUNTED and result.low <= 4 <= result.high


def test_a_heap_has_a_range_that_a_counted_heap_narrows(count):
    item = piece("hexagon_bar", 0.14)
    heap, other = load_of("heap", item, 70), load_of("heap", item, 55, seed=2)
    first = count(heap, [five_apart(item)])
    second = count(heap, [five_apart(item), make_reference(other, 55)])
    assert (first.status, first.arrangement) == (Status.ESTIMATED, Arrangement.HEAP)
    assert first.low <= 70 <= first.high and second.low <= 70 <= second.high
    assert second.high - second.low < first.high - first.low < 25
    by_volume = count(heap, [make_reference(other, 55)])
    assert by_volume.low <= 70 <= by_volume.high and has(by_volume.reasons, PieceReason.BY_VOLUME_ALONE)


@pytest.mark.parametrize(
    "intruder",
    [make_piece(1, "can", 0.14, Finish((0.15, 0.15, 0.8))), make_piece(1, "carton", 0.36, GREY_GREEN)],
    ids=["another colour", "the same colour"],
)
def test_a_foreign_object_is_not_one_more_piece(count, intruder):
    result = count(load_of("layer", BRICK, 9, foreign=intruder), [five_apart(BRICK)])
    x_m, y_m, _ = make_scene(1, "layer", BRICK, 9, foreign=intruder).foreign_at_m[0]
    assert result.count == 9 and has(result.reasons, PieceReason.FOREIGN_OBJECTS)
    assert [(each.x_m, each.y_m) for each in result.foreign] == [pytest.approx((x_m, y_m), abs=0.04)]


def test_a_foreign_object_of_the_pieces_colour_and_size_is_never_counted(count):
    result = count(load_of("layer", piece("ring"), 5, foreign=piece("star")), [five_apart(piece("ring"))])
    assert result.status is not Status.COUNTED or result.count == 5


def test_another_item_goes_to_review(count):
    assert count(load_of("layer", piece("nut"), 11), [five_apart(piece("ball", 0.1))]).status is Status.REVIEW


def test_a_confirmed_layer_teaches_as_well_as_pieces_apart(count):
    confirmed = make_reference(load_of("layer", piece("nut"), 11), 11)
    assert count(load_of("layer", piece("nut"), 17, seed=2), [confirmed]).count == 17


def test_one_slip_among_the_references_is_named_and_spoils_nothing():
    counter, heap = PieceCounter.load(), load_of("heap", BRICK, 40)
    right = counter.count(heap, [five_apart(BRICK)])
    other_item = five_apart(piece("ball", 0.1))
    for slip in (five_apart(BRICK, said=6), make_reference(heap, 400), make_reference(heap, 4), other_item):
        references = [five_apart(BRICK), slip]
        assert counter.doubted(references) == (1,)
        result = counter.count(heap, references)
        assert numbers(result) == numbers(right) and has(result.reasons, PieceReason.REFERENCE_LEFT_OUT)
    assert counter.doubted([make_reference(heap, pieces) for pieces in (41, 14, 40)]) == (1,)


def test_a_slip_in_the_only_reference_asks_for_a_person(count):
    result = count(load_of("layer", BRICK, 11), [five_apart(BRICK, said=4)])
    assert (result.status, result.count) == (Status.REVIEW, 11)
    assert has(result.reasons, PieceReason.REFERENCES_IN_DOUBT)


def test_empty_and_untaught_are_not_the_same(count):
    assert numbers(count(load_of("empty"), [])) == (Status.EMPTY, 0, 0, 0)
    assert numbers(count(load_of("layer", BRICK, 11), [])) == (Status.REVIEW, None, None, None)


def test_missing_views_and_pieces_without_depth_go_to_review(count):
    sweep = sweep_of(make_scene(1, "apart", BRICK, 5))
    black = make_piece(1, "brick", 0.17, Finish((0.02, 0.02, 0.02)))
    for load in (
        load_in(replace(sweep, frames=sweep.frames[::4])),
        load_of("layer", BRICK, 9, foreign=black),
    ):
        result = count(load, [five_apart(BRICK)])
        assert result.status is Status.REVIEW and has(result.reasons, PieceReason.LOAD_PARTLY_UNSEEN)


def test_shiny_pieces_with_holes_in_their_depth(count):
    shiny = make_piece(2_000_001, "can", 0.17, Finish((0.45, 0.45, 0.45), shine=0.9))
    assert count(load_of("layer", shiny, 12), [five_apart(shiny)]).count == 12


def test_a_load_on_a_belt_is_counted_from_one_view(count):
    pose, lens = looking_down(0, 0, 1.3), l515_lens(640)
    view = render(make_scene(4, "layer", piece("nut"), 6, on_pallet=False), pose, lens, 640, 360)
    frame = Frame(view.color, sensed_depth(view, np.random.default_rng(0)), lens, pose=pose)
    result = count(load_in(Sweep((1.3, 1.1, 0.7), (frame,))), [five_apart(piece("nut"))])
    assert numbers(result) == (Status.COUNTED, 6, 6, 6)


def test_a_reference_is_small_and_survives_storage():
    reference = make_reference(load_of("heap", BRICK, 40), 40)
    stored = reference.to_bytes()
    assert len(stored) < 100_000 and PieceReference.from_bytes(stored) == reference
    with pytest.raises(InputError, match="cut off"):
        PieceReference.from_bytes(stored[:500])
    with pytest.raises(InputError, match="no pieces can be seen"):
        make_reference(load_of("empty"), 5)


def test_a_smaller_layer_under_a_full_one_shows_from_the_side(count):
    carton = replace(CARTON, parts=(box((0.2, 0.14, 0.12)),))
    scene, bodies = make_scene(1, "empty"), []
    for layer, (columns, rows, yaw) in enumerate([(4, 3, np.pi / 2), (3, 5, 0)]):
        step_x, step_y = (0.142, 0.202) if yaw else (0.202, 0.142)
        for column, row in np.ndindex(columns, rows):
            x_m, y_m = (column - (columns - 1) / 2) * step_x, (row - (rows - 1) / 2) * step_y
            pose = pose_from((x_m, y_m, scene.deck_m + 0.06 + 0.12 * layer), (0, 0, yaw))
            bodies.append(Body(transformed(carton.triangles, pose), carton.finish))
    scene = replace(scene, bodies=(*scene.bodies, *bodies))
    pose, lens = pose_from((-1.4, 0, 0.3)) @ OPTICAL_IN_BODY, l515_lens(480)
    view = render(scene, pose, lens, 480, 270)
    front = Frame(view.color, sensed_depth(view, np.random.default_rng(0)), lens, pose=pose)
    sweep = sweep_of(scene)
    load = load_in(replace(sweep, frames=(*sweep.frames, front)))
    references = [make_reference(load_of("apart", carton, 2), 2)]
    assert numbers(count(load, references))[1:] == (27, 27, 27)
    assert count(replace(load, side_points=np.empty((0, 3))), references).count == 30


def test_a_counted_layer_teaches_a_way_of_lying_that_recurs_in_it(count):
    can, upright = piece("can"), [(x, y, 0) for x in (-0.3, 0, 0.3) for y in (-0.25, 0)]
    references = [make_reference(placed(can, upright[:5]), 5)]
    row = [(place * can.size_m[0], -0.25, 0) for place in (-1, 0, 1)]
    references += [make_reference(placed(can, row, on_its_side=(x_m, 0.25)), 4) for x_m in (-0.2, 0.2)]
    load = placed(can, upright, on_its_side=(0, 0.25))
    assert count(load, references[:2]).status is Status.ESTIMATED
    assert numbers(count(load, references)) == (Status.COUNTED, 7, 7, 7)


def test_heaps_that_disagree_give_a_wider_range_than_heaps_that_agree(count):
    heap = load_of("heap", BRICK, 40)
    agreeing, differing = (
        count(heap, [five_apart(BRICK), *(make_reference(heap, pieces) for pieces in said)])
        for said in ((40, 40, 40, 40), (36, 38, 42, 44))
    )
    assert agreeing.high - agreeing.low < differing.high - differing.low


@pytest.mark.parametrize("location", ["G-238", "G-780", "G-841"])
def test_a_ledge_in_the_shadow_of_a_single_camera_widens_the_range(count, location):
    scene, lens = shelves.scene_of(shelves.shelf_at(location)), l515_lens(480)
    frames = []
    for pose in (looking_down(x_m, 0, 1.1) for x_m in (-0.3, 0, 0.3)):
        view = render(scene, pose, lens, 480, 270)
        frames.append(Frame(view.color, sensed_depth(view, np.random.default_rng(0)), lens, pose=pose))
    two = make_reference(load_of("apart", shelves.piece_of("carton"), 2), 2)
    result = count(load_in(Sweep(scene.location_size_m, tuple(frames))), [two])
    assert result.low <= scene.count <= result.high
