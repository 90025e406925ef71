"""A conveyor station: one stored passage for each item that goes through. The belt waits for nothing."""

import math
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import Field, model_validator

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.validation import StrictModel
from steel_inventory.rigs.ports import Camera
from steel_inventory.rigs.station import Station
from steel_inventory.rigs.survey import Survey
from steel_inventory.rigs.transit import Transit


class GatewaySettings(StrictModel):
    watch_camera: str = ""  # its depth shows items arriving; forward is left to right in its picture
    eye_topic: str = ""  # or a photo-eye does
    belt_speed_topic: str = ""  # with a photo-eye, tells forward from backward
    forward: Literal["in", "out"] = "in"
    min_height_m: float = Field(default=0.03, gt=0)
    watch_hz: float = Field(default=20.0, ge=10, le=60)
    blind_after_sec: float = Field(default=0.5, gt=0, le=5)  # a longer pause in depth could hide an item

    @model_validator(mode="after")
    def _one_way_to_watch(self) -> "GatewaySettings":
        if self.watch_camera and self.eye_topic:
            raise ValueError("give watch_camera or eye_topic, not both")
        return self


@dataclass
class _WhileInPosition:
    """A camera whose frames count only while one item is under it."""

    camera: Camera
    transit: Transit
    focus: dict[int, tuple[float, ...]] = field(default_factory=dict)  # by the frame's stamp

    def grab(self, not_before: float) -> Frame:
        frame = self.camera.grab(not_before)
        if not self.transit.in_position:
            raise DeviceError("the item had moved on before its picture was taken")
        self.focus[frame.stamp_ns] = self.transit.focus
        return frame


class Gateway:
    def __init__(self, station: Station, settings: GatewaySettings) -> None:
        self._station, self._settings = station, settings
        self._surveys: dict[Transit, Future[Survey]] = {}
        self._capturing, self._finishing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._unstored: list[Future[Inspection | None]] = []
        self._queued: set[Transit] = set()
        self._level: float | None = None
        self._lost_an_item, self._repeats_until = False, -math.inf
        self._watch = self._new_passage()
        # Left open by a crash, this record says that items may have passed unseen.
        station.store.begin(self._watch)

    def follow(self, transits: Iterable[Transit]) -> None:
        """Take the watcher's latest news. It returns at once, and raises if a passage could not be stored."""
        for transit in transits:
            if time.monotonic() < self._repeats_until:
                transit.doubt(RigReason.MAY_BE_RECORDED())
            passed = transit.travel not in (None, "backed_out")
            if transit not in self._surveys and (transit.in_position or passed):
                self._surveys[transit] = self._capture(transit, self._new_passage())
            if transit.travel is not None and transit in self._surveys:
                self._unstored.append(
                    self._finishing.submit(self._finish, transit, self._surveys.pop(transit))
                )
        done = [future for future in self._unstored if future.done()]
        self._unstored = [future for future in self._unstored if future not in done]
        for future in done:
            future.result()

    def trigger(self, direction: Direction) -> Inspection:
        """Inspect a load that stands in the gate."""
        load = replace(self._new_passage(), direction=direction, is_load=True)
        survey = self._capture(Transit(in_position=True), load).result()
        return survey.finish()

    def lose_sight(self, fault: str) -> None:
        """Items may now pass unseen, which a person must know."""
        self._lost_an_item = bool(self._surveys)
        self._end_open_transits(RigReason.SIGHT_LOST(fault=fault))
        survey = Survey(self._station, self._new_passage())
        survey.failures.append(RigReason.BELT_NOT_WATCHED(fault=fault))
        survey.finish()

    def regain_sight(self) -> None:
        if self._lost_an_item:
            self._repeats_until = time.monotonic() + self._settings.blind_after_sec

    def close(self) -> None:
        self._end_open_transits(RigReason.RIG_STOPPED())
        self._finishing.shutdown()
        self._capturing.shutdown()
        self._station.light_off()
        self.follow([])
        self._station.store.abandon(self._watch)

    def _new_passage(self) -> Inspection:
        return self._station.new_inspection(Kind.PASSAGE, self._station.name)

    def _end_open_transits(self, reason: Reason) -> None:
        for transit in list(self._surveys):
            transit.doubt(reason)
            transit.in_position, transit.travel = False, "unclear"
            self.follow([transit])

    def _capture(self, transit: Transit, passage: Inspection) -> Future[Survey]:
        self._queued.add(transit)
        return self._capturing.submit(self._look, transit, passage)

    def _look(self, transit: Transit, passage: Inspection) -> Survey:
        self._queued.discard(transit)
        survey = Survey(self._station, passage, self._level)
        cameras = {name: _WhileInPosition(camera, transit) for name, camera in self._station.cameras.items()}

        def may_retry() -> bool:
            """The next item's first picture matters more than this one's retry."""
            return transit.in_position and not self._queued

        taken = survey.look(cameras, may_retry)
        focus = {view.camera: cameras[view.camera].focus[view.stamp_ns] for view in taken.views}
        watcher = self._settings.watch_camera
        views = [replace(v, focus=focus[watcher]) if v.camera == watcher else v for v in taken.views]
        survey.keep(replace(taken, views=tuple(views)))
        survey.look_again_at_bars(cameras, may_retry=may_retry)
        if any(focus.get(name) for name in self._station.counting_areas if name != watcher):
            survey.doubts.append(RigReason.NEIGHBOUR_IN_VIEW())
        self._level = survey.level
        return survey

    def _finish(self, transit: Transit, pending: Future[Survey]) -> Inspection | None:
        survey = pending.result()
        if transit.travel == "backed_out":
            survey.abandon()
            return None
        survey.doubts += transit.doubts
        if transit.travel == "unclear":
            survey.doubts.append(RigReason.NOT_SEEN_TO_PASS())
            return survey.finish()
        inward = (transit.travel == "forward") == (self._settings.forward == "in")
        survey.inspection = replace(survey.inspection, direction=Direction.IN if inward else Direction.OUT)
        return survey.finish()
