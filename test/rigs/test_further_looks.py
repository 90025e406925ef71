from dataclasses import asdict

import numpy as np
import pytest

from steel_inventory.domain.area_settings import AreaSettings
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.rigs.further_looks import area_after_moving

ENDS_AT_60_CM = Frame(
    np.zeros((480, 640, 3), np.uint8), np.full((480, 640), 600, np.uint16), Intrinsics(600, 600, 320, 240)
)


@pytest.mark.parametrize(
    ("given", "forward_m", "expected"),
    [
        ({"region": (220, 140, 200, 200)}, 0.2, {"region": (170, 90, 300, 300)}),
        ({"region": (0, 0, 1920, 1080)}, 0.2, {"region": (0, 0, 640, 480)}),
        ({"bar_size_px": 20}, -0.2, {"bar_size_px": 15}),
        ({"bar_size_px": 5}, -0.2, {"bar_size_px": 5}),
    ],
    ids=["nearer", "a region for a larger picture", "farther", "farther than the counter takes"],
)
def test_the_area_of_a_further_look_is_one_that_the_counter_takes(given, forward_m, expected):
    moved = area_after_moving(AreaSettings(**given).area, ENDS_AT_60_CM, np.array([0, 0, forward_m]))
    ((name, value),) = expected.items()
    assert getattr(AreaSettings(**asdict(moved)), name) == pytest.approx(value)
