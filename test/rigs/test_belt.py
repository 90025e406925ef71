import numpy as np
import pytest

from steel_inventory.rigs.belt import BeltTracker, EmptyBelt
from steel_inventory.rigs.photo_eye import PhotoEye

HZ = 20
# Belt moves as (speed in picture widths a second, seconds).
MOVES = {
    "straight through": ([(0.5, 5)], 1),
    "fast": ([(1.8, 2)], 1),
    "stops under the camera": ([(0.5, 1.2), (0, 5), (0.5, 4)], 1),
    "backs up past the middle": ([(0.5, 1.8), (-0.5, 1.2), (0.5, 5)], 1),
    "backs out of sight and comes again": ([(0.5, 1.2), (-0.5, 3), (0.5, 7)], 1),
    "backs out for good": ([(0.5, 1.2), (-0.5, 4)], 0),
}


def positions(moves):
    return np.cumsum([speed / HZ for speed, seconds in moves for _ in range(round(seconds * HZ))])


def watch(moves, fronts=(0.0,), length=0.2, item_mm=800, missing=(), mirrored=False):
    """The transits that end, for items whose fronts start at `fronts`."""
    rng, belt, tracker, ended = np.random.default_rng(0), EmptyBelt(30), BeltTracker(), []
    across = (np.arange(160) + 0.5) / 160
    for index, travelled in enumerate(np.r_[np.zeros(6), positions(moves)]):
        depth = rng.normal(900, 3, (90, 160)) + np.linspace(-40, 40, 160)
        depth[:2] = rng.choice([820, 900], (2, 160))  # a rail's edge
        for front in np.add(fronts, travelled) if index not in missing else ():
            depth[25:65, (across < front) & (across > front - length)] = item_mm
        depth[rng.random(depth.shape) < 0.02] = 0
        spans = belt.spans_of_items(depth.astype(np.uint16)[:, :: -1 if mirrored else 1])
        ended += [transit for transit in tracker.update(spans or [], index / HZ) if transit.travel]
    return ended


def passages(transits):
    return [transit.travel for transit in transits if transit.travel != "backed_out"]


@pytest.mark.parametrize(("moves", "expected"), MOVES.values(), ids=MOVES)
@pytest.mark.parametrize(("mirrored", "travel"), [(False, "forward"), (True, "backward")])
def test_one_item_is_one_passage(moves, expected, mirrored, travel):
    assert passages(watch(moves, mirrored=mirrored)) == [travel] * expected


@pytest.mark.parametrize("speed", [0.15, 0.5, 1.5])
def test_items_half_a_second_apart_are_separate(speed):
    transits = watch([(speed, 1.8 / speed + 1.5)], fronts=[0, -0.2 - speed / 2, -0.4 - speed])
    assert passages(transits) == ["forward"] * 3
    assert [transit.doubts for transit in transits] == [[]] * 3


@pytest.mark.parametrize(
    "options",
    [{"length": 1.6}, {"item_mm": 0}, {"missing": (25, 26, 40)}],
    ids=["long", "black", "flickering"],
)
def test_awkward_items(options):
    assert passages(watch([(0.5, 7)], **options)) == ["forward"]


def test_an_item_that_lay_there_at_the_start_is_doubted_and_the_next_is_not():
    assert passages(watch([(0.5, 7)], fronts=[0.6, -1])) == ["unclear", "forward"]


@pytest.mark.parametrize(("moves", "expected"), MOVES.values(), ids=MOVES)
def test_a_photo_eye_with_the_belts_speed_nets_the_same(moves, expected):
    eye, ended, fronts = PhotoEye(always_forward=False), [], positions(moves)
    for index, (front, speed) in enumerate(zip(fronts, np.diff(fronts, prepend=0), strict=True)):
        eye.on_belt_speed(speed)
        bounce = index % 17 == 0
        ended += [t for t in eye.update(front - 0.6 < 0.5 < front and not bounce, index / HZ) if t.travel]
    assert passages(ended) == ["forward"] * expected


@pytest.mark.parametrize(("always_forward", "travel"), [(True, "forward"), (False, "unclear")])
def test_a_photo_eye_separates_close_items_and_does_not_guess_a_silent_belts_way(always_forward, travel):
    eye, ended = PhotoEye(always_forward), []
    for blocked, now in [(True, 0), (False, 0.4), (True, 0.9), (False, 1.3), (None, 1.5)]:
        ended += [transit for transit in eye.update(blocked, now) if transit.travel]
    assert passages(ended) == [travel, travel]


def test_a_reflection_does_not_spoil_the_learned_belt():
    belt, bare = EmptyBelt(30), np.full((90, 160), 900, np.uint16)
    mirrored = bare.copy()
    mirrored[30:60, 70:90] = 1400
    assert [belt.spans_of_items(depth) for depth in [bare] * 6 + [mirrored] * 20 + [bare]][-1] == []


def test_items_that_move_by_at_the_start_leave_no_blind_spots():
    belt, bare = EmptyBelt(30), np.full((90, 160), 900, np.uint16)

    def with_item(left):
        depth = bare.copy()
        depth[30:60, left : left + 40] = 820
        return depth

    for depth in [*map(with_item, range(40, 120, 5)), *[bare] * 12]:
        belt.spans_of_items(depth)
    assert belt.is_settling
    assert [belt.spans_of_items(with_item(left)) for left in (20, 60)] == [[(1 / 8, 3 / 8)], [(3 / 8, 5 / 8)]]
