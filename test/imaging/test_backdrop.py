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
