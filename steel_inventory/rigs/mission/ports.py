"""What a mission needs from the outside."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.visits import Offer, ParkingPose, Visit, VisitOutcome

_End = TypeVar("_End", covariant=True)


class WorkList(Protocol):
    """Each raises `OSError` while the list is out of reach, and `InputError` if it refuses."""

    def take_next(self, stock_take: str) -> Offer: ...

    def renew(self, visit: Visit) -> None: ...

    def report(self, visit: Visit, outcome: VisitOutcome, record_id: str, note: str) -> None: ...

    def progress(self, stock_take: str) -> tuple[int, int]:
        """The locations that are done, and all of them."""


class Goal(Protocol[_End]):
    def end_within(self, seconds: float) -> _End | None:
        """Raises `DeviceError` once it is clear that no end will be heard of."""

    def cancel(self) -> None:
        """It returns at once. The goal still has its end."""


@dataclass(frozen=True)
class DriveEnd:
    failure: Reason | None = None


@dataclass(frozen=True)
class SweepEnd:
    record_id: str
    unseen_for: tuple[Reason, ...] = ()  # if it is a manual check


class Drive(Protocol):
    def why_absent(self) -> Reason | None: ...

    def start(self, pose: ParkingPose) -> Goal[DriveEnd]: ...

    def cancel_all(self) -> None:
        """Also drives that this process does not know of."""


class Sweeps(Protocol):
    def why_absent(self) -> Reason | None: ...

    def start(self, visit: Visit) -> Goal[SweepEnd]: ...


class Lift(Protocol):
    """A move returns once the lift rests there, or raises `DeviceError`. If `check` raises, it stops."""

    def reaches(self, shelf_m: float) -> bool: ...

    def is_ready_to_travel(self) -> bool: ...

    def go_to_shelf(self, shelf_m: float, check: Callable[[], None]) -> None: ...

    def go_to_travel(self, check: Callable[[], None]) -> None: ...
