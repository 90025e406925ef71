"""The arm's interlocks: when it may move, and when the AGV may. None of this replaces a safety controller."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import Field, model_validator

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.files import write_whole
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.validation import StrictModel
from steel_inventory.rigs.setup.geometry import Axis

_POLL_SEC = 0.02
_FOUND_OUT = "the arm was found out with no sweep running"


class ArmSettings(StrictModel):
    joint: str = "arm_slide"
    axis: Axis = (1.0, 0.0, 0.0)  # along which the slide carries the head
    stowed_m: float = 0.0
    stops_m: tuple[float, ...] = Field(default=(0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.2), min_length=1)
    speed_m_per_sec: float = Field(default=0.25, gt=0)
    tolerance_m: float = Field(default=0.005, gt=0)
    settle_sec: float = Field(default=0.2, ge=0, le=10)  # at rest before a picture is taken
    stall_sec: float = Field(default=1.5, gt=0, le=30)  # without getting nearer
    fresh_sec: float = Field(default=0.5, gt=0, le=5)  # an older joint state or parked signal counts as none
    trajectory_topic: str = "arm_controller/joint_trajectory"
    joint_states_topic: str = "joint_states"
    parked_topic: str = "agv/parked"
    emergency_stop_topic: str = "emergency_stop"

    @model_validator(mode="after")
    def _stops_are_out(self) -> "ArmSettings":
        if any(abs(stop - self.stowed_m) <= 2 * self.tolerance_m for stop in self.stops_m):
            raise ValueError("stops_m must lie away from stowed_m")
        return self


class Interrupted(Exception):
    """The sweep must end, but the arm may still retract."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason.sentence)
        self.reason = reason


class Arm:
    """Signals arrive on one thread through the `on_…` methods; another moves the arm."""

    def __init__(self, settings: ArmSettings, send: Callable[[float, float], None], lock_file: Path) -> None:
        """`send` commands a position in metres, to be reached in so many seconds."""
        self.settings, self._send = settings, send
        self._position, self._position_at = math.nan, -math.inf
        self._parked_at = -math.inf
        self._emergency = False
        self._in_use = threading.Lock()
        self._left_its_place = False
        # Why nothing may move until someone resets the arm. The file carries it over a restart.
        self._lock_file = lock_file
        self.locked = lock_file.read_text() if lock_file.exists() else ""

    def on_position(self, position: float) -> None:
        if math.isfinite(position):
            self._position, self._position_at = position, time.monotonic()
            if not self._in_use.locked() and not self._is_at(self.settings.stowed_m):
                self._lock(_FOUND_OUT)

    def on_parked(self, parked: bool) -> None:
        # Even a short gap counts: the AGV may be parked again, but somewhere else.
        self._left_its_place |= not (parked and self._is_fresh(self._parked_at))
        self._parked_at = time.monotonic() if parked else -math.inf

    def on_emergency_stop(self, pressed: bool) -> None:
        self._emergency = pressed
        if pressed:
            self._lock("the emergency stop was pressed")

    def why_not_stowed(self) -> str:
        """Nothing if the AGV may drive."""
        if self._in_use.locked():
            return "the arm is in use"
        if not self._is_fresh(self._position_at):
            return "no fresh joint state"
        return "" if self._is_at(self.settings.stowed_m) else f"the arm is out. {self.locked}"

    @contextmanager
    def extended(self) -> Iterator[None]:
        """Permission to move. On leaving, for any reason, the arm retracts unless it is locked."""
        with self._claimed():
            self._refuse_if_locked()
            self._wait_for_new_signals()
            if not self._is_at(self.settings.stowed_m):
                self._lock(_FOUND_OUT)
            self._refuse_if_locked()
            self._left_its_place = False
            try:
                yield
            finally:
                if not self.locked:
                    self._move(self.settings.stowed_m, check=lambda: None)

    def move_to(self, position: float, why_stop: Callable[[], Reason | None]) -> None:
        """Return once the arm rests there, or raise `Interrupted` as soon as there is a reason to."""

        def check() -> None:
            if reason := why_stop() or self.why_not_parked():
                raise Interrupted(reason)

        self._move(position, check)

    def why_not_parked(self) -> Reason | None:
        parked = self._is_fresh(self._parked_at) and not self._left_its_place
        return None if parked else RigReason.NOT_PARKED()

    def confirm_stayed_at(self, position: float) -> None:
        """After a capture: its pictures count only if nothing has moved."""
        self._refuse_if_locked()
        if reason := self.why_not_parked():
            raise Interrupted(reason)
        if not self._is_at(position):
            raise Interrupted(RigReason.ARM_LEFT_STOP(position_m=position))

    def reset(self) -> None:
        """A person has looked and allows movement: unlock and retract."""
        with self._claimed():
            if self._emergency:
                raise DeviceError("the emergency stop is still pressed")
            if not self._is_fresh(self._position_at):
                raise DeviceError(f"there is no fresh state of {self.settings.joint}")
            self._lock_file.unlink(missing_ok=True)
            self.locked = ""
            self._move(self.settings.stowed_m, check=lambda: None)

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        if not self._in_use.acquire(blocking=False):
            raise DeviceError("the arm is in use")
        try:
            yield
        finally:
            self._in_use.release()

    def _wait_for_new_signals(self) -> None:
        """One from before the arm was claimed may be from an AGV that has since been told "stowed"."""
        claimed = time.monotonic()
        while min(self._parked_at, self._position_at) < claimed:
            if time.monotonic() - claimed > self.settings.fresh_sec:
                silent = "AGV parked signal" if self._parked_at < claimed else "joint state"
                raise DeviceError(f"the arm stays in: there is no fresh {silent}")
            time.sleep(_POLL_SEC)

    def _move(self, target: float, check: Callable[[], None]) -> None:
        self._lock_if_blind()
        self._refuse_if_locked()
        check()
        settings, start = self.settings, time.monotonic()
        nearest = abs(target - self._position)
        travel_sec = max(nearest / settings.speed_m_per_sec, 0.1)
        self._send(target, travel_sec)
        progressed, resting_since = start, math.inf
        while self._position_at - resting_since < settings.settle_sec:
            time.sleep(_POLL_SEC)
            now, distance = time.monotonic(), abs(target - self._position)
            resting_since = min(resting_since, self._position_at) if self._is_at(target) else math.inf
            if distance < nearest - settings.tolerance_m or self._is_at(target):
                nearest, progressed = distance, now
            overdue = now - start > 3 * travel_sec + settings.stall_sec + settings.settle_sec
            self._lock_if_blind()
            if now - progressed > settings.stall_sec or overdue:
                self._lock(f"the arm stalled at {self._position:.3f} m on its way to {target:g} m")
            if self.locked:
                # Otherwise the controller would push on, or resume when the emergency stop is released.
                # It may have run on since its last report, so it gets time to come back gently.
                self._send(self._position, 0.1 + 2 * (time.monotonic() - self._position_at))
                self._refuse_if_locked()
            check()

    def _lock_if_blind(self) -> None:
        if not self._is_fresh(self._position_at):
            self._lock("joint states stopped while the arm was out")

    def _lock(self, reason: str) -> None:
        if not self.locked:
            self.locked = reason
            with suppress(OSError):  # a full disk must not delay stopping the arm
                write_whole(self._lock_file, reason.encode())

    def _refuse_if_locked(self) -> None:
        if self.locked:
            raise DeviceError(f"{self.locked}; look at the arm, then call the reset service")

    def _is_fresh(self, moment: float) -> bool:
        return time.monotonic() - moment <= self.settings.fresh_sec

    def _is_at(self, position: float) -> bool:
        return abs(self._position - position) <= self.settings.tolerance_m
