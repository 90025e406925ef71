"""The views of one place as they are taken. The models work on them while the next are captured."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.resizing import reduced
from steel_inventory.rigs.capture import Capture, capture
from steel_inventory.rigs.conclusion import concluded
from steel_inventory.rigs.ports import Camera
from steel_inventory.rigs.station import Station

_RECORDED_FROM_NS = 60 * 10**9


class Survey:
    """Creating one stores "started". `finish` stores the one inspection that it ends in."""

    def __init__(self, station: Station, inspection: Inspection, level: float | None = None) -> None:
        station.store.begin(inspection)
        self.inspection, self.level = inspection, level
        self.failures: list[Reason] = []
        self.doubts: list[Reason] = []
        self.views_accepted = 0
        self._station = station
        self._views: list[Future[View]] = []
        self._models = ThreadPoolExecutor(1)
        self._models_failures: list[Reason] = []
        self._models_are_dead = False

    def look(self, cameras: Mapping[str, Camera], may_retry: Callable[[], bool] = lambda: True) -> Capture:
        """Capture, without yet making the views part of the inspection."""
        station = self._station
        taken = capture(cameras, station.light, station.limits, station.capture, self.level, may_retry)
        if taken.needs_manual_check:
            return taken
        # With the strip off, the next picture would say nothing of what it can add.
        self.level = max(taken.level, station.capture.first_level / 4)
        for name in cameras.keys() & station.counting_areas.keys():
            for _ in range(station.counting_frames - 1):
                alone = {name: cameras[name]}
                again = capture(alone, station.light, station.limits, station.capture, taken.level, may_retry)
                if not again.needs_manual_check:
                    taken = replace(taken, repeats=taken.repeats + again.views)
        return taken

    def keep(self, taken: Capture, slide_m: float = 0.0) -> None:
        """`slide_m` is how far along its axis the head was."""
        station = self._station
        self.failures += taken.failures
        for view in taken.views:
            posed = replace(view.pixels, name=view.camera, pose=station.camera_pose(view.camera, slide_m))
            view = replace(view.showing(posed), area=station.counting_areas.get(view.camera))
            station.on_view(view)
            if station.is_live and self.inspection.stamp_ns - view.stamp_ns > _RECORDED_FROM_NS:
                self.doubts.append(RigReason.OLD_PICTURES())
            repeats = [view.showing(again.pixels) for again in taken.repeats if again.camera == view.camera]
            self.views_accepted += view.is_accepted
            self._views.append(self._models.submit(self._examine, view, repeats))

    def finish(self) -> Inspection:
        views = tuple(view.result() for view in self._views)
        self._models.shutdown()
        inspection = concluded(
            replace(self.inspection, views=views), self.failures + self._models_failures, self.doubts
        )
        self._station.store.finish(inspection)
        self._station.on_inspection(inspection)
        return inspection

    def abandon(self) -> None:
        """For an item that backed out of a gateway: nothing passed."""
        self._models.shutdown(wait=False, cancel_futures=True)
        self._station.store.abandon(self.inspection)

    def _examine(self, view: View, repeats: list[View]) -> View:
        # One call that times out is enough: the other views must not each wait for a dead node.
        if view.is_accepted and not self._models_are_dead:
            try:
                view = self._station.inspector.examine(view)
                if view.bars and view.bars.status is Status.COUNTED:
                    self._confirm(view.bars.count, repeats)
            except (DeviceError, InputError) as error:
                self._models_are_dead = isinstance(error, DeviceError)
                self._models_failures.append(RigReason.DEVICE_FAULT(fault=str(error)))
        # A sweep's full frames would take 300 MB.
        return view if view.bars else view.showing(reduced(view.pixels))

    def _confirm(self, count: int | None, repeats: list[View]) -> None:
        counts = [count, *(self._station.inspector.count(view).count for view in repeats)]
        if len(counts) < self._station.counting_frames:
            self.doubts.append(RigReason.NO_SECOND_PICTURE())
        elif len(set(counts)) > 1:
            self.doubts.append(RigReason.COUNTS_DIFFER(counts=[each or 0 for each in counts]))
