"""Whatever the pause, every item is a passage, or the gateway says that it may have missed one."""

import numpy as np
import pytest

from steel_inventory.domain.errors import DeviceError
from steel_inventory.rigs.belt_watch import BeltWatch
from steel_inventory.rigs.gateway import GatewaySettings

HZ, ACROSS = 20, (np.arange(160) + 0.5) / 160


def watched(speed, fronts, pause_at, pause_sec, length=0.25):
    """The ways that items went, with those in doubt as `unclear`, and the alarms."""
    watch, travels, alarms = BeltWatch(GatewaySettings(blind_after_sec=5)), [], []
    for now in np.arange(-0.5, (1.3 - min(fronts)) / abs(speed) + 1, 1 / HZ):
        if pause_at < now < pause_at + pause_sec:
            continue
        depth = np.full((6, 160), 900, np.uint16)
        for front in np.add(fronts, abs(speed) * now):
            depth[:, (front > ACROSS) & (front - length < ACROSS)] = 800
        try:
            ended = [
                each for each in watch.look(depth[:, :: int(np.sign(speed))], now, now) or () if each.travel
            ]
            travels += ["unclear" if each.doubts else each.travel for each in ended]
        except DeviceError as error:
            watch.lose_sight()
            alarms.append(str(error))
    return [travel for travel in travels if travel != "backed_out"], alarms


@pytest.mark.parametrize(("speed", "pitch"), [(1.2, 0.35), (-1.2, 0.6), (1.2, 1.5), (2.0, 0.6), (-2.0, 1.5)])
def test_no_pause_hides_an_item_without_a_word(speed, pitch):
    fronts = -pitch * np.arange(round(3 / pitch))
    for pause_at in (0, 0.3, 1.0, 1.1, 1.2):
        for pause_sec in (0.09, 0.14, 0.2, 0.3, 0.4, 0.5, 0.7, 1.1):
            travels, alarms = watched(speed, fronts, pause_at, pause_sec)
            is_right = travels == ["forward" if speed > 0 else "backward"] * len(fronts)
            assert is_right or alarms or "unclear" in travels, (pause_at, pause_sec, travels)


def test_the_second_item_cannot_take_the_place_of_the_first_before_the_speed_is_known():
    assert watched(1.6, [0, -0.96], pause_at=0.12, pause_sec=0.56)[1]


def test_a_pause_before_the_first_item_is_reported_once_the_speed_is_known():
    travels, alarms = watched(2.0, [-0.1, -4], pause_at=0, pause_sec=0.8)
    assert "forward" not in travels[1:] and len(alarms) == 1 and "can hide an item at this speed" in alarms[0]


@pytest.mark.parametrize(("speed", "pause_sec"), [(0.25, 0.6), (1.2, 0.14), (2.0, 0)])
def test_a_pause_that_hides_nothing_raises_no_alarm(speed, pause_sec):
    assert watched(speed, -0.6 * np.arange(5), 2 / speed, pause_sec) == (["forward"] * 5, [])
