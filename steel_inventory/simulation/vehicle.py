"""The simulated AGV's drive. It is quick, and goes in a straight line."""

import math
from collections.abc import Callable
from dataclasses import dataclass

_SPEED_M_PER_SEC = 10.0
_SHORTEST_TRIP_M = 1.0  # of manoeuvring, even to where it stands


@dataclass
class Trip:
    x_m: float
    y_m: float
    yaw_rad: float
    may_arrive: Callable[[], bool]  # the loads there are laid out meanwhile
    error_code: int = 0  # Nav2's, if it will not get there
    left_m: float = 0.0
    is_over: bool = False
    has_arrived: bool = False

    def stop(self) -> None:
        self.is_over = True


class Vehicle:
    def __init__(self) -> None:
        self.x_m = self.y_m = self.yaw_rad = 0.0
        self._trip: Trip | None = None

    @property
    def is_moving(self) -> bool:
        return self._trip is not None and not self._trip.is_over

    def set_out(self, trip: Trip) -> None:
        if self._trip:
            self._trip.stop()
        trip.left_m = max(math.dist((self.x_m, self.y_m), (trip.x_m, trip.y_m)), _SHORTEST_TRIP_M)
        self._trip = trip

    def advance(self, seconds: float) -> None:
        trip = self._trip
        if trip is None or trip.is_over:
            return
        if trip.error_code:
            trip.stop()
            return
        share = min(1.0, seconds * _SPEED_M_PER_SEC / trip.left_m) if trip.left_m else 1.0
        self.x_m += share * (trip.x_m - self.x_m)
        self.y_m += share * (trip.y_m - self.y_m)
        trip.left_m *= 1 - share
        if not trip.left_m and trip.may_arrive():
            self.yaw_rad, trip.has_arrived = trip.yaw_rad, True
            trip.stop()
