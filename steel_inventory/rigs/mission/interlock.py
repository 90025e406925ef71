"""Either the arm may move, or the AGV and its lift may. None of this replaces a safety controller.

The arm goes out only on a fresh "parked" from the mission. To move, the mission withdraws that, and then
waits for a stowed heartbeat that was sent after the arm must have heard of it.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.missions import MissionReason

_ROUND_TRIP_SEC = 0.2  # allowed for a signal's way to the arm and a heartbeat's way back


@dataclass(frozen=True)
class Heartbeat:
    stowed: bool
    why_not: str = ""
    locked: bool = False


class Interlock:
    """Signals arrive on one thread through the `on_…` methods; another runs the mission."""

    def __init__(
        self, fresh_sec: float, vehicle_says_parked: bool, say_parked: Callable[[bool], None]
    ) -> None:
        self._fresh_sec, self._vehicle_says_parked, self._say_parked = (
            fresh_sec,
            vehicle_says_parked,
            say_parked,
        )
        self._heard = Heartbeat(False), -math.inf
        self._vehicle_parked_at = -math.inf
        self._is_parked, self._unparked_at = False, time.monotonic()
        self._saying = threading.Lock()

    def on_heartbeat(self, heartbeat: Heartbeat, age_sec: float = 0.0) -> None:
        """One from the future is as little use as an old one: the clocks disagree."""
        self._heard = heartbeat, time.monotonic() - abs(age_sec)

    def on_vehicle_parked(self, parked: bool) -> None:
        self._vehicle_parked_at = time.monotonic() if parked else -math.inf
        if self._is_parked and not parked:
            self.repeat_signal()

    def repeat_signal(self) -> None:
        with self._saying:
            self._say_parked(self._is_parked and self.vehicle_stands)

    @property
    def vehicle_stands(self) -> bool:
        return not self._vehicle_says_parked or self._is_fresh(self._vehicle_parked_at)

    def park(self) -> None:
        """Let the arm out. The caller knows that no drive and no move of the lift is under way."""
        self._is_parked = True
        self.repeat_signal()

    def unpark(self) -> None:
        if self._is_parked:
            self._is_parked = False
            self.repeat_signal()
            self._unparked_at = time.monotonic()

    def why_not_move(self) -> Reason | None:
        """Nothing if the AGV may drive and the lift may move."""
        heartbeat, sent_at = self._heard
        if not self._is_fresh(sent_at):
            return MissionReason.NOT_STOWED(why="there is no fresh heartbeat")
        if heartbeat.locked:
            return MissionReason.ARM_LOCKED()
        if not heartbeat.stowed:
            return MissionReason.NOT_STOWED(why=heartbeat.why_not)
        if self._is_parked or sent_at < self._unparked_at + _ROUND_TRIP_SEC:
            return MissionReason.NOT_STOWED(why="it may yet go out")
        return None

    def _is_fresh(self, moment: float) -> bool:
        return time.monotonic() - moment <= self._fresh_sec
