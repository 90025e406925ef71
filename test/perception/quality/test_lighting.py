import itertools

import pytest

from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.perception.quality.lighting import Reading, next_level


def retries_needed(grey_at, level):
    readings = []
    while not 75 <= grey_at(level) <= 180 and len(readings) < 9:
        readings.append(Reading(level, grey_at(level)))
        level = next_level([readings], GateLimits())
        assert 0 <= level <= 1
    return len(readings)


@pytest.mark.parametrize("gamma", [2.2, 1.6, 1.0])
@pytest.mark.parametrize(("first_level", "retries"), [(0.1, 2), (0.4, 2), (0.0, 3), (1.0, 3)])
def test_a_scene_that_the_strip_can_light_passes_in_two_retries_or_three_from_an_extreme(
    gamma, first_level, retries
):
    for ambient_grey, gain in itertools.product(
        [0, 10, 40, 70, 120, 165], [0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 3, 6]
    ):

        def grey_at(level, ambient_grey=ambient_grey, gain=gain):
            return min(255, 255 * ((ambient_grey / 255) ** gamma + gain * level) ** (1 / gamma))

        if grey_at(1) >= 80:
            assert retries_needed(grey_at, first_level) <= retries, (ambient_grey, gain)


def test_cameras_with_opposite_needs_are_served_by_majority():
    dark, bright = [Reading(0.3, 40)], [Reading(0.3, 230)]
    assert next_level([dark, dark, bright], GateLimits()) > 0.3
    assert next_level([dark, bright, bright], GateLimits()) < 0.3
