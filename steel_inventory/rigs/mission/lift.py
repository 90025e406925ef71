"""A lift under a joint_trajectory_controller, which raises the arm to a shelf."""

import math
import time
from collections.abc import Callable

from steel_inventory.domain.errors import DeviceError
from steel_inventory.rigs.arm import Move, seconds_to_move
from steel_inventory.rigs.mission.settings import LiftSettings

_POLL_SEC = 0.02
_HOLD_SEC = 0.3


class JointLift:
    def __init__(
        self, settings: LiftSettings, send: Callable[[float, float], None], fresh_sec: float
    ) -> None:
        """`send` commands a position in metres, to be reached in so many seconds."""
        self._settings, self._send, self._fresh_sec = settings, send, fresh_sec
        self._position, self._position_at = math.nan, -math.inf

    def on_position(self, position: float) -> None:
        if math.isfinite(position):
            self._position, self._position_at = position, time.monotonic()

    def reaches(self, shelf_m: float) -> bool:
        return self._settings.lowest_m <= self._settings.floor_m + shelf_m <= self._settings.highest_m

    def is_ready_to_travel(self) -> bool:
        return self._is_at(self._settings.travel_m)

    def go_to_shelf(self, shelf_m: float, check: Callable[[], None]) -> None:
        self._move_to(self._settings.floor_m + shelf_m, check)

    def go_to_travel(self, check: Callable[[], None]) -> None:
        self._move_to(self._settings.travel_m, check)

    def _move_to(self, target: float, check: Callable[[], None]) -> None:
        self._refuse_to_move_blind()
        if self._is_at(target):
            return
        check()
        seconds = seconds_to_move(abs(target - self._position), self._settings.speed_m_per_sec)
        self._send(target, seconds)
        try:
            self._follow(Move(self._position, target, time.monotonic(), seconds), check)
        except Exception:
            # The controller would push on. The lift may have run on since its last report, too.
            self._send(self._position, _HOLD_SEC + 2 * (time.monotonic() - self._position_at))
            raise

    def _follow(self, move: Move, check: Callable[[], None]) -> None:
        settings = self._settings
        while self._position_at < move.start + move.seconds or not self._is_at(move.target):
            time.sleep(_POLL_SEC)
            check()
            self._refuse_to_move_blind()
            should_have_passed = move.position_at(self._position_at - settings.stall_sec)
            lag_m = abs(move.target - self._position) - abs(move.target - should_have_passed)
            if lag_m > settings.tolerance_m and self._position_at > move.start + settings.stall_sec:
                raise DeviceError(f"it stalled at {self._position:.3f} m on its way to {move.target:g} m")

    def _refuse_to_move_blind(self) -> None:
        if not self._is_fresh():
            raise DeviceError(f"there is no fresh state of {self._settings.joint}")

    def _is_fresh(self) -> bool:
        return time.monotonic() - self._position_at <= self._fresh_sec

    def _is_at(self, position: float) -> bool:
        return self._is_fresh() and abs(self._position - position) <= self._settings.tolerance_m


class NoLift:
    """For an AGV whose arm is fixed at the height of the floor's locations."""

    def reaches(self, shelf_m: float) -> bool:
        return shelf_m == 0

    def is_ready_to_travel(self) -> bool:
        return True

    def go_to_shelf(self, shelf_m: float, check: Callable[[], None]) -> None:
        pass

    def go_to_travel(self, check: Callable[[], None]) -> None:
        pass
