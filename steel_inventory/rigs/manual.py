"""The hand-placed frame: an operator steps through the stops, and may collect training pairs on the way."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_whole
from steel_inventory.imaging.photos import RENDERS_MARK
from steel_inventory.rigs.result import Inspection, Subject
from steel_inventory.rigs.survey import Station, Survey
from steel_inventory.rigs.view import View


@dataclass(frozen=True)
class Progress:
    stops_done: int
    problems: tuple[str, ...] = ()  # if any, the stop must be taken again
    inspection: Inspection | None = None


class ManualRig:
    def __init__(self, station: Station, plan: Sequence[Sequence[str]], captures: Path) -> None:
        self._station, self._plan, self._captures = station, plan, captures
        self._survey: Survey | None = None
        self._item, self._stops_done = "", 0

    def step(self, location: str = "", item: str = "") -> Progress:
        survey = self._survey or self._begin(location, item)
        if location not in ("", survey.subject.location) or item not in ("", self._item):
            raise InputError(
                f"{survey.subject.location or self._item} is not finished; finish or cancel it first"
            )
        taken = survey.look({name: self._station.cameras[name] for name in self._plan[self._stops_done]})
        if taken.needs_manual_check:
            return Progress(self._stops_done, taken.failures)
        if self._item:
            for view in taken.views:
                self._save(view, survey.subject)
        survey.keep(taken)
        self._stops_done += 1
        return Progress(
            self._stops_done, inspection=self._end() if self._stops_done == len(self._plan) else None
        )

    def cancel(self, reason: str) -> Inspection | None:
        if self._survey is None:
            return None
        self._survey.failures.append(f"{reason} after {self._stops_done} of {len(self._plan)} stops")
        return self._end()

    def _begin(self, location: str, item: str) -> Survey:
        if not (location.strip() or item):
            raise InputError("the first step needs a location, or an item to collect pairs of")
        if (
            item.startswith(".")
            or "/" in item
            or item != item.strip()
            or not item.isprintable()
            or len(item.encode()) > 200
        ):
            raise InputError(f"{item!r} cannot be an item's name, since it becomes a folder's")
        self._survey = Survey(self._station, Subject("manual", location, time.time_ns()))
        self._item, self._stops_done = item, 0
        return self._survey

    def _end(self) -> Inspection:
        assert self._survey is not None
        survey, self._survey = self._survey, None
        self._station.light_off()
        return survey.finish()

    def _save(self, view: View, subject: Subject) -> None:
        when = time.strftime("%Y%m%d_%H%M%S", time.localtime(subject.stamp_ns / 1e9))
        scene = self._captures / self._item / f"{when}_{subject.id[:8]}"
        scene.mkdir(parents=True, exist_ok=True)
        if view.frame.simulated:
            write_whole(scene / RENDERS_MARK, b"{}\n")
        for kind, picture in (("depth", view.frame.depth), ("color", view.equalised.color)):
            if picture is not None:
                name = f"stop{self._stops_done + 1}_{view.camera}_{kind}.png"
                write_whole(scene / name, cv2.imencode(".png", picture)[1].tobytes())
