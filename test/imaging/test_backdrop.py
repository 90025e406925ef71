import numpy as np

from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.backdrop import with_backdrop_dimmed


def test_only_what_is_well_beyond_the_window_is_dimmed():
    depth = np.repeat([1000, 1200, 2500], 20).astype(np.uint16) * np.ones((20, 1), np.uint16)
    depth[9:11, [10, 50]] = 0
    frame = Frame(np.full((20, 60, 3), 200, np.uint8), depth)
    assert with_backdrop_dimmed(frame, (0.8, 1.1))[10, [5, 10, 30, 50, 55], 0].tolist() == [
        200,
        200,
        200,
        60,
        60,
    ]
    assert with_backdrop_dimmed(frame, None) is frame.color


def test_a_small_hole_in_the_backdrop_is_dimmed_and_a_large_one_or_a_small_near_thing_is_not():
    depth = np.full((400, 400), 2500, np.uint16)
    depth[20:35, 20:35], depth[100:200, 100:200], depth[300:315, 300:315] = 0, 0, 1000
    dimmed = with_backdrop_dimmed(Frame(np.full((400, 400, 3), 200, np.uint8), depth), (0.8, 1.1))
    assert [dimmed[at, at, 0] for at in (27, 150, 307)] == [60, 200, 200]
