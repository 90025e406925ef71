"""Everything that a rig inspects with."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.view import View
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.capture import CaptureSettings
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.ports import Camera, Light, Store
from steel_inventory.rigs.setup.label_place import LabelPlace


@dataclass(frozen=True)
class Station:
    name: str
    cameras: Mapping[str, Camera]
    light: Light | None
    limits: GateLimits
    capture: CaptureSettings
    inspector: Inspector
    store: Store
    counting_areas: Mapping[str, CountingArea] = field(default_factory=dict)  # by camera
    counting_frames: int = 1
    counts_from_one_stop: bool = False
    location_size_m: tuple[float, ...] = ()
    camera_pose: Callable[[str, float], Array | None] = lambda camera, slide_m: None
    camera_step: Callable[[str, float], Array] = lambda camera, slide_m: np.array([0.0, 0.0, slide_m])
    location_labels: Callable[[], LocationLabels] = LocationLabels
    label_place: LabelPlace = field(default_factory=LabelPlace)
    is_live: bool = False  # its results are real stock, so a picture from a bag must not pass
    on_view: Callable[[View], None] = lambda view: None
    prepare_evidence: Callable[[Frame], object] = lambda frame: None  # while the load is read
    on_inspection: Callable[[Inspection], None] = lambda inspection: None

    def new_inspection(self, kind: Kind, location: str = "") -> Inspection:
        return Inspection(kind, location, time.time_ns(), self.name, location_size_m=self.location_size_m)

    def light_off(self) -> None:
        # A light that does not answer shows in its own diagnostics, and switches itself off in time.
        with suppress(DeviceError):
            if self.light is not None:
                self.light.set_level(0)
