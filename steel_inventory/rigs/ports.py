"""What the logic needs from the outside. Devices and ROS clients both fit; failures are `DeviceError`."""

from typing import Protocol

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.view import View
from steel_inventory.imaging.sweep_folder import Sweep


class Camera(Protocol):
    def grab(self, not_before: float) -> Frame:
        """A frame whose exposure began after a moment on `time.monotonic()`'s clock."""


class Light(Protocol):
    def set_level(self, level: float) -> None:
        """From 0 (off) to 1."""


class Identifier(Protocol):
    def classify(self, frame: Frame) -> Classification: ...


class Counter(Protocol):
    def count(self, frame: Frame, area: CountingArea) -> BarCount: ...


class Loads(Protocol):
    def read(self, sweep: Sweep) -> View:
        """The location seen from above, with the item and the count of its pieces."""


class Store(Protocol):
    """Each method returns once its change would survive a crash, and raises `OSError` if it cannot."""

    def begin(self, inspection: Inspection) -> None:
        """Note that it has started. It may be said twice."""

    def finish(self, inspection: Inspection) -> None: ...

    def abandon(self, inspection: Inspection) -> None:
        """Forget a beginning that turned out to be no passage."""

    def close_interrupted(self) -> list[Inspection]:
        """Finish, as manual checks, what a crash left begun."""
