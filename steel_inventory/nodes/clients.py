"""Other nodes, behind the protocols that the core uses."""

import time

from steel_inventory.devices.image_messages import color_from, depth_from
from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.view import View
from steel_inventory.imaging.resizing import reduced
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.calls import Caller
from steel_inventory.nodes.frame_messages import frame_from, view_message
from steel_inventory.nodes.record_messages import from_message
from steel_inventory.srv import Classify, Count, Grab, Peek, ReadLoad, SetLevel

MODEL_TIMEOUT_SEC = 30.0
_LIGHT_TIMEOUT_SEC = 5.0


class CameraClient:
    def __init__(self, node: InventoryNode, camera: str, timeout_sec: float) -> None:
        self.call = Caller(node, Grab, f"{camera}/grab", timeout_sec)
        self._peek = Caller(node, Peek, f"{camera}/peek", timeout_sec)

    def grab(self, not_before: float) -> Frame:
        # A delay needs no shared clock, and time in transit can only make the frame later than asked.
        return frame_from(self.call(Grab.Request(delay_sec=not_before - time.monotonic())).view)

    def peek(self) -> Depth:
        return depth_from(self._peek(Peek.Request()).depth)


class LightClient:
    def __init__(self, node: InventoryNode, light: str = "light") -> None:
        self.call = Caller(node, SetLevel, f"{light}/set_level", _LIGHT_TIMEOUT_SEC)

    def set_level(self, level: float) -> None:
        self.call(SetLevel.Request(level=float(level)))


class ClassifierClient:
    def __init__(self, node: InventoryNode) -> None:
        self.call = Caller(node, Classify, "classifier/classify", MODEL_TIMEOUT_SEC)

    def classify(self, frame: Frame) -> Classification:
        return from_message(
            Classification, self.call(Classify.Request(view=view_message(reduced(frame)))).result
        )


class CounterClient:
    def __init__(self, node: InventoryNode) -> None:
        self.call = Caller(node, Count, "bar_counter/count", MODEL_TIMEOUT_SEC)

    def count(self, frame: Frame, area: CountingArea) -> BarCount:
        request = Count.Request(
            view=view_message(frame),
            region=list(area.region or ()),
            depth_window_m=list(area.depth_window_m or ()),
            bar_size_px=area.bar_size_px or 0.0,
            shape=area.shape or "",
            length_m=area.length_m or 0.0,
            size_mm=area.size_mm or 0.0,
        )
        return from_message(BarCount, self.call(request).result)


class LoadClient:
    def __init__(self, node: InventoryNode) -> None:
        self.call = Caller(node, ReadLoad, "classifier/read_load", MODEL_TIMEOUT_SEC)

    def read(self, sweep: Sweep) -> View:
        views = [view_message(frame) for frame in sweep.frames]
        answer = self.call(ReadLoad.Request(views=views, location_size_m=sweep.location_size_m))
        top = from_message(View, answer.result)
        return top.showing(top.frame_of(color_from(answer.picture), depth=None))
