"""The arm's moves on a faithful trajectory controller, on a clock that runs only while the arm waits."""

from contextlib import suppress

import numpy as np
import pytest

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.rigs import arm as arm_module
from steel_inventory.rigs.arm import Arm, ArmSettings, Interrupted
from steel_inventory.simulation.arm_controller import ArmController, Point

TICK_SEC = 0.01


class Bench:
    def __init__(self, folder, monkeypatch, delay_sec=0.0, controller=None, **settings):
        monkeypatch.setattr(arm_module, "time", self)
        self.controller = controller or ArmController("arm_slide", 0.0)
        self.now, self.positions, self.speeds = 0.0, [self.controller.position], [0.0]
        self._delay_sec, self._on_the_way, self.jammed = delay_sec, [], False
        self.arm = Arm(ArmSettings(**settings), self.send, folder / "locked")

    def monotonic(self):
        return self.now

    def send(self, position, seconds):
        self._on_the_way.append((self.now + self._delay_sec, Point(seconds, position, 0.0)))

    def sleep(self, seconds):
        for _ in range(round(seconds / TICK_SEC)):
            while self._on_the_way and self._on_the_way[0][0] <= self.now:
                self.controller.command(["arm_slide"], [self._on_the_way.pop(0)[1]])
            self.now += TICK_SEC
            self.controller.advance(TICK_SEC, self.jammed)
            self.positions.append(self.controller.position)
            self.speeds.append(abs(self.controller.velocity))
            self.arm.on_position(
                self.positions[max(0, len(self.positions) - 1 - round(self._delay_sec / TICK_SEC))]
            )
            self.arm.on_parked(True)

    def sweep(self, cancel=lambda: False):
        with self.arm.extended(), suppress(Interrupted):
            for stop in self.arm.settings.stops_m:
                self.arm.move_to(stop, lambda: RigReason.CANCELLED() if cancel() else None)


def test_the_controller_follows_a_cubic_from_its_present_speed():
    controller = ArmController("slide", 0.0)
    controller.command(["slide"], [Point(4.0, 1.0, 0.0)])
    controller.advance(2.0)
    assert (controller.position, controller.velocity) == (0.5, 1.5 * 0.25)
    controller.command(["slide"], [Point(9.0, 0.5, 0.0)])
    controller.advance(3.0)
    assert controller.position == pytest.approx(0.5 + 4 / 27 * 0.375 * 9)


@pytest.mark.parametrize("speed", [0.02, 0.25, 1.5])
def test_the_speed_setting_is_the_peak_and_a_slow_start_is_no_stall(tmp_path, monkeypatch, speed):
    bench = Bench(tmp_path, monkeypatch, speed_m_per_sec=speed)
    bench.sweep()
    assert 0.99 * speed < max(bench.speeds) <= speed * 1.0001
    assert (max(bench.positions), bench.arm.why_not_stowed()) == (pytest.approx(1.2), "")


@pytest.mark.parametrize(
    "settings",
    [
        {"stops_m": (1.05, 1.2)},
        {"stops_m": (1.05, 1.2), "delay_sec": 0.08, "settle_sec": 0},
        {"stops_m": (0.3, 1.2), "delay_sec": 0.04, "speed_m_per_sec": 1.5},
        {"stops_m": (-1.05, -1.2)},
    ],
    ids=str,
)
def test_a_cancel_at_any_point_retracts_without_passing_the_last_stop(tmp_path, monkeypatch, settings):
    for cancel_at_m in [*np.arange(0.01, 1.05, 0.1), *np.arange(1.051, 1.2, 0.006)]:
        bench = Bench(tmp_path, monkeypatch, **settings)
        bench.sweep(lambda: abs(bench.positions[-1]) > cancel_at_m)  # noqa: B023
        assert max(map(abs, bench.positions)) <= 1.2 + 1e-9, cancel_at_m
        assert max(bench.speeds) <= bench.arm.settings.speed_m_per_sec * 1.0001, cancel_at_m
        assert (bench.arm.locked, bench.arm.why_not_stowed()) == ("", ""), cancel_at_m


def test_a_cancel_at_full_speed_brakes_within_seven_centimetres(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch, stops_m=(1.2,))
    bench.sweep(lambda: bench.positions[-1] > 0.6)
    assert 0.6 < max(bench.positions) < 0.67


def test_a_reset_waits_for_an_arm_that_is_still_on_its_way_out(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch, controller=ArmController("arm_slide", 1.05))
    bench.send(1.2, 0.9)  # from a node that has since been killed
    bench.sleep(0.45)
    bench.arm.reset()
    assert (max(bench.positions), bench.positions[-1]) == (pytest.approx(1.2), 0)


def test_a_jam_is_a_stall_and_the_arm_stays_there_once_it_is_freed(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch, stops_m=(1.2,))

    def jam():
        bench.jammed |= bench.positions[-1] > 0.4

    with pytest.raises(DeviceError, match=r"stalled at 0\.40\d m on its way to 1\.2 m;"):
        bench.sweep(jam)
    assert bench.positions.count(bench.positions[-1]) * TICK_SEC == pytest.approx(1.5, abs=0.1)
    bench.jammed = False
    bench.sleep(10)
    assert max(bench.positions) < 0.41


def test_a_controller_with_more_joints_is_told_to_allow_partial_goals(tmp_path, monkeypatch):
    strict = ArmController("arm_slide", 0.0, other_joints=["lift"])
    with pytest.raises(DeviceError, match="allow_partial_joints_goal"):
        Bench(tmp_path / "a", monkeypatch, controller=strict).sweep()
    lenient = ArmController("arm_slide", 0.0, other_joints=["lift"], allow_partial_joints_goal=True)
    bench = Bench(tmp_path / "b", monkeypatch, controller=lenient)
    bench.sweep()
    assert max(bench.positions) == pytest.approx(1.2)
