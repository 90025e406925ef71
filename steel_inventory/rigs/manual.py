"""The hand-placed frame: an operator steps through the stops, and may collect training pairs on the way."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_whole
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.view import View
from steel_inventory.imaging.encoding import png
from steel_inventory.imaging.photos import RENDERS_MARK
from steel_inventory.rigs.station import Station
from steel_inventory.rigs.survey import Survey


@dataclass(frozen=True)
class Progress:
    stops_done: int
    problems: tuple[Reason, ...] = ()  # if any, the stop must be taken again
    inspection: Inspection | None = None


class ManualRig:
    def __init__(
        self, station: Station, plan: Sequence[Sequence[str]], captures: Path, step_m: float = 0.15
    ) -> None:
        self._station, self._plan, self._captures = station, plan, captures
        self._step_m = step_m
        self._survey: Survey | None = None
        self._item, self._stops_done = "", 0

    def step(self, location: str = "", item: str = "") -> Progress:
        survey = self._survey or self._begin(location, item)
        if location not in ("", survey.inspection.location) or item not in ("", self._item):
            raise InputError(
                f"{survey.inspection.location or self._item} is not finished; finish or cancel it first"
            )
        taken = survey.look({name: self._station.cameras[name] for name in self._plan[self._stops_done]})
        if taken.needs_manual_check:
            return Progress(self._stops_done, taken.failures)
        if self._item:
            for view in taken.views:
                self._save(view, survey.inspection)
        slide_m = self._stops_done * self._step_m
        self._stops_done += 1
        survey.keep(taken, slide_m)
        survey.look_again_at_bars(self._station.cameras, slide_m, self._stops_done == len(self._plan))
        return Progress(
            self._stops_done, inspection=self._end() if self._stops_done == len(self._plan) else None
        )

    def cancel(self, reason: Reason) -> Inspection | None:
        if self._survey is None:
            return None
        self._survey.failures += [reason, RigReason.ENDED_EARLY(done=self._stops_done, stops=len(self._plan))]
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
        self._survey = Survey(self._station, self._station.new_inspection(Kind.MANUAL, location))
        self._item, self._stops_done = item, 0
        return self._survey

    def _end(self) -> Inspection:
        assert self._survey is not None
        survey, self._survey = self._survey, None
        self._station.light_off()
        return survey.finish()

    def _save(self, view: View, inspection: Inspection) -> None:
        when = time.strftime("%Y%m%d_%H%M%S", time.localtime(inspection.stamp_ns / 1e9))
        scene = self._captures / self._item / f"{when}_{inspection.id[:8]}"
        scene.mkdir(parents=True, exist_ok=True)
        if view.simulated:
            write_whole(scene / RENDERS_MARK, b"{}\n")
        for kind, picture in (("depth", view.pixels.depth), ("color", view.pixels.color)):
            if picture is not None:
                name = f"stop{self._stops_done + 1}_{view.camera}_{kind}.png"
                write_whole(scene / name, png(picture))
