import threading

import pytest

from steel_inventory.devices.lights.gardasoft import GardasoftLight
from steel_inventory.devices.lights.pwm import PwmLight
from steel_inventory.domain.errors import DeviceError
from support.hardware import PwmKernel, eventually, pwm_chip


def values(chip):
    return [int((chip / "pwm0" / name).read_text()) for name in ("period", "duty_cycle", "enable")]


def test_pwm_at_25_khz(tmp_path):
    light = PwmLight(type="pwm", chip=pwm_chip(tmp_path, period=1_000_000, duty_cycle=900_000))
    light.set_level(0.5)
    assert values(tmp_path) == [40_000, 20_000, 1]
    light.set_level(0)
    assert values(tmp_path) == [40_000, 0, 1]


@pytest.mark.parametrize("state", [{}, {"period": 1_000_000, "duty_cycle": 900_000, "enable": 1}], ids=str)
def test_pwm_on_a_board_whose_default_is_inverted(tmp_path, monkeypatch, state):
    light = PwmLight(type="pwm", chip=pwm_chip(tmp_path, polarity="inversed", **state))
    kernel = PwmKernel(tmp_path, monkeypatch)
    for level in (0, 0.2, 1):
        light.set_level(level)
        assert kernel.share_high == level


def test_pwm_that_can_only_be_inverted_is_named(tmp_path, monkeypatch):
    light = PwmLight(type="pwm", chip=pwm_chip(tmp_path, polarity="inversed"))
    PwmKernel(tmp_path, monkeypatch, polarities=["inversed"])
    with pytest.raises(DeviceError, match="is inverted, and cannot be made normal"):
        light.set_level(0.2)


def test_pwm_exports_its_channel_and_waits_for_it(tmp_path):
    kernel = threading.Thread(
        target=lambda: (
            eventually((tmp_path / "export").exists)
            and pwm_chip(tmp_path / "new").joinpath("pwm0").rename(tmp_path / "pwm0")
        )
    )
    kernel.start()
    PwmLight(type="pwm", chip=tmp_path).set_level(1)
    kernel.join()
    assert ((tmp_path / "export").read_text(), values(tmp_path)) == ("0", [40_000, 40_000, 1])


def test_pwm_that_is_absent_or_does_not_keep_a_value(tmp_path, monkeypatch):
    with pytest.raises(DeviceError, match=r"absent/pwm0 refused .* PWM overlay"):
        PwmLight(type="pwm", chip=tmp_path / "absent").set_level(0.5)
    light = PwmLight(type="pwm", chip=pwm_chip(tmp_path, period=40_000))
    monkeypatch.setattr(type(tmp_path), "write_text", lambda *_: None)
    with pytest.raises(DeviceError, match="duty_cycle was set to 20000 but reads 0"):
        light.set_level(0.5)


def test_gardasoft_takes_percent_and_is_never_told_to_save(gardasoft):
    light = GardasoftLight(type="gardasoft", port=gardasoft.port, channel=2)
    for level in (0.5, 0.001, 0):
        light.set_level(level)
    assert gardasoft.commands == ["RS2,50", "GR", "RS2,1", "GR", "RS2,0", "GR"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"max_percent": 60}, "Err 5: it clamped"),
        ({"event": (0, 44)}, "Evt0,44: it is too hot"),
        ({"event": (1, 129)}, "Evt1,129 on channel 1: the light has no rating"),
        ({"event": (1, 130)}, "too hot"),
        ({"event": (2, 131)}, "on channel 2: too much current"),
        ({"event": (1, 199)}, "Evt1,199 on channel 1: see its manual"),
        ({"max_percent": 60, "event": (0, 44)}, "it clamped.*too hot"),
        ({"mute": True}, "did not answer RS1,80"),
    ],
)
def test_gardasoft_faults_are_noticed(gardasoft, fault, message):
    vars(gardasoft).update(fault)
    with pytest.raises(DeviceError, match=message):
        GardasoftLight(type="gardasoft", port=gardasoft.port).set_level(0.8)


@pytest.mark.parametrize("code", [128, 138])
def test_gardasoft_events_that_are_good_news(gardasoft, code):
    gardasoft.event = (1, code)
    GardasoftLight(type="gardasoft", port=gardasoft.port).set_level(0.8)
    assert (gardasoft.percent, gardasoft.event) == (80, None)


def test_gardasoft_refuses_a_channel_or_is_absent(gardasoft, tmp_path):
    with pytest.raises(DeviceError, match="check the channel"):
        GardasoftLight(type="gardasoft", port=gardasoft.port, channel=3).set_level(1)
    with pytest.raises(DeviceError, match="absent failed"):
        GardasoftLight(type="gardasoft", port=tmp_path / "absent").set_level(1)
