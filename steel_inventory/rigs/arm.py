"""The arm's interlocks: when it may move, and when the AGV may. None of this replaces a safety controller."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.files import write_whole
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.validation import StrictModel
from steel_inventory.rigs.setup.geometry import Axis

_POLL_SEC = 0.02
_FOUND_OUT = "the arm was found out with no sweep running"
_MAX_TRAVEL_M = 10.0
# The controller runs a cubic from the arm's present state to a point with zero velocity.
_PEAK_OVER_MEAN_SPEED = 1.5
_BRAKE_SEC = 0.5
_LATENCY_SEC = 0.2  # allowed for a joint state's way here and a command's way back
_STILL_SEC = 0.2


def _in_metres(position: float) -> float:
    if abs(position) > _MAX_TRAVEL_M:
        raise ValueError(f"{position:g} looks like millimetres; give metres, such as {position / 1000:g}")
    return position


def _all_in_metres(positions: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(map(_in_metres, positions))


class ArmSettings(StrictModel):
    joint: str = "arm_slide"
    axis: Axis = (1.0, 0.0, 0.0)  # along which the slide carries the head
    stowed_m: Annotated[float, AfterValidator(_in_metres)] = 0.0
    stops_m: Annotated[tuple[float, ...], AfterValidator(_all_in_metres)] = Field(
        default=(0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.2), min_length=1
    )
    speed_m_per_sec: float = Field(default=0.25, gt=0, le=5)  # the peak of a move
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


def seconds_to_move(distance_m: float, peak_m_per_sec: float) -> float:
    return max(_PEAK_OVER_MEAN_SPEED * distance_m / peak_m_per_sec, 0.1)


@dataclass(frozen=True)
class Move:
    """What the controller makes of a command to a joint at rest. Moments are on the steady clock."""

    origin: float
    target: float
    start: float
    seconds: float

    def position_at(self, moment: float) -> float:
        share = self._share(moment)
        return self.origin + (self.target - self.origin) * share**2 * (3 - 2 * share)

    def velocity_at(self, moment: float) -> float:
        share = self._share(moment)
        return (self.target - self.origin) * 6 * share * (1 - share) / self.seconds

    def _share(self, moment: float) -> float:
        return min(max((moment - self.start) / self.seconds, 0.0), 1.0)


class Arm:
    """Signals arrive on one thread through the `on_…` methods; another moves the arm."""

    def __init__(self, settings: ArmSettings, send: Callable[[float, float], None], lock_file: Path) -> None:
        """`send` commands a position in metres, to be reached in so many seconds."""
        self.settings, self._send = settings, send
        self._position, self._position_at = math.nan, -math.inf
        self._still_at, self._still_since = math.nan, math.inf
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
            if not self._is_at(self._still_at):
                self._still_at, self._still_since = position, self._position_at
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

    def why_not_ready(self) -> str:
        """Nothing if a sweep could move it, once the AGV is parked."""
        if self.locked:
            return f"{self.locked}; look at the arm, then call the reset service"
        return (
            "" if self._is_fresh(self._position_at) else f"there is no fresh state of {self.settings.joint}"
        )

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
                    self._retract()

    def move_to(self, position: float, why_stop: Callable[[], Reason | None]) -> None:
        """Return once the arm rests there. Given a reason to stop, brake and raise `Interrupted`."""

        def check() -> None:
            if reason := why_stop() or self.why_not_parked():
                raise Interrupted(reason)

        self._refuse_to_move_blind_or_locked()
        check()
        move = self._start(position)
        try:
            self._follow(move, check)
        except Interrupted:
            self._brake(move)
            raise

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
            self._retract()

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

    def _retract(self) -> None:
        self._wait_until_still()
        self._follow(self._start(self.settings.stowed_m))

    def _wait_until_still(self) -> None:
        """Turned back while it moves, the arm would first swing far out on the controller's long cubic."""
        settings = self.settings
        farthest_m = max(abs(stop - settings.stowed_m) for stop in settings.stops_m)
        deadline = time.monotonic() + self._seconds_for(farthest_m) + settings.stall_sec + _STILL_SEC
        self._refuse_to_move_blind_or_locked()
        while self._position_at - self._still_since < _STILL_SEC:
            time.sleep(_POLL_SEC)
            if self._position_at > deadline:
                self._lock("the arm does not come to rest")
            self._refuse_to_move_blind_or_locked()

    def _seconds_for(self, distance_m: float) -> float:
        return seconds_to_move(distance_m, self.settings.speed_m_per_sec)

    def _start(self, target: float) -> Move:
        origin, seconds = self._position, self._seconds_for(abs(target - self._position))
        self._send(target, seconds)
        return Move(origin, target, time.monotonic(), seconds)

    def _brake(self, move: Move) -> None:
        """Slow down evenly. Near the move's target the move itself does, and braking might carry it past."""
        position, now = self._position, time.monotonic()
        age_sec = now - self._position_at
        seconds = _BRAKE_SEC + 2 * age_sec
        reach_m = self.settings.speed_m_per_sec * (age_sec + _LATENCY_SEC + seconds / 2)
        if abs(move.target - position) > reach_m:
            move = Move(position, position + move.velocity_at(now) * seconds / 2, now, seconds)
            self._send(move.target, seconds)
        self._follow(move)

    def _follow(self, move: Move, check: Callable[[], None] = lambda: None) -> None:
        """Return once the move is over and the arm has settled at its target."""
        settings, end = self.settings, move.start + move.seconds
        nearest, progressed, resting_since = abs(move.target - self._position), time.monotonic(), math.inf
        while self._position_at < max(end, resting_since + settings.settle_sec):
            time.sleep(_POLL_SEC)
            reported, distance = self._position_at, abs(move.target - self._position)
            resting_since = min(resting_since, reported) if self._is_at(move.target) else math.inf
            if distance < nearest - settings.tolerance_m:
                nearest, progressed = distance, reported
            # A slow move begins and ends by creeping, which is no stall while the arm keeps up with it.
            lag_m = distance - abs(move.target - move.position_at(reported))
            if lag_m <= settings.tolerance_m:
                progressed = max(progressed, reported)
            overdue = reported - end > 2 * move.seconds + settings.stall_sec + settings.settle_sec
            self._lock_if_blind()
            if reported - progressed > settings.stall_sec or overdue:
                self._lock(self._stall_of(move))
            if self.locked:
                # Otherwise the controller would push on, or resume when the emergency stop is released.
                # It may have run on since its last report, so it gets time to come back gently.
                self._send(self._position, 0.1 + 2 * (time.monotonic() - self._position_at))
                self._refuse_if_locked()
            check()

    def _stall_of(self, move: Move) -> str:
        stall = f"the arm stalled at {self._position:.3f} m on its way to {move.target:g} m"
        if not self._is_at(move.origin) or not self._is_at(self.settings.stowed_m):
            return stall
        return (
            f"{stall} (it never started: check that its controller is active and, if that has other joints "
            f"than {self.settings.joint}, that it has allow_partial_joints_goal: true)"
        )

    def _refuse_to_move_blind_or_locked(self) -> None:
        self._lock_if_blind()
        self._refuse_if_locked()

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
            raise DeviceError(self.why_not_ready())

    def _is_fresh(self, moment: float) -> bool:
        return time.monotonic() - moment <= self.settings.fresh_sec

    def _is_at(self, position: float) -> bool:
        return abs(self._position - position) <= self.settings.tolerance_m
