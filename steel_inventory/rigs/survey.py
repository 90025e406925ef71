"""The views of one place as they are taken. The models work on them while the next are captured."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.resizing import reduced
from steel_inventory.rigs.capture import Capture, capture
from steel_inventory.rigs.further_looks import area_after_moving
from steel_inventory.rigs.label_sightings import Sighting, sightings_in
from steel_inventory.rigs.load_labels import concluded_with_tags
from steel_inventory.rigs.ports import Camera
from steel_inventory.rigs.station import Station
from steel_inventory.rigs.whereabouts import whereabouts

_RECORDED_FROM_NS = 60 * 10**9
_MOST_FULL_FRAMES = 4
Examined = TypeVar("Examined", View, Inspection)


class Survey:
    """Creating one stores "started". `finish` stores the one inspection that it ends in."""

    def __init__(self, station: Station, inspection: Inspection, level: float | None = None) -> None:
        station.store.begin(inspection)
        self.inspection, self.level = inspection, level
        self.failures: list[Reason] = []
        self.doubts: list[Reason] = []
        self.views_accepted = 0
        self._station = station
        self._kept: list[Frame] = []
        self._examined: list[View] = []
        self._sightings: list[Future[tuple[Sighting, ...]]] = []
        self._together: Future[Inspection] | None = None
        self._first_look: tuple[View, float] | None = None  # at the bars, and where the slide was
        self._further_looks = 0
        self._models, self._labels_and_evidence = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._models_failures: list[Reason] = []
        self._models_are_dead = False

    def look(self, cameras: Mapping[str, Camera], may_retry: Callable[[], bool] = lambda: True) -> Capture:
        """Capture, without yet making the views part of the inspection."""
        station = self._station
        taken = capture(cameras, station.light, station.limits, station.capture, self.level, may_retry)
        if not taken.needs_manual_check:
            # With the strip off, the next picture would say nothing of what it can add.
            self.level = max(taken.level, station.capture.first_level / 4)
        return taken

    def keep(self, taken: Capture, slide_m: float = 0.0) -> None:
        """`slide_m` is how far along its axis the head was."""
        self.failures += taken.failures
        for view in taken.views:
            view = replace(view, area=self._station.counting_areas.get(view.camera))
            if view.area and view.is_accepted:
                self._first_look = view, slide_m
            self._add(view, slide_m)

    def look_again_at_bars(
        self,
        cameras: Mapping[str, Camera],
        slide_m: float = 0.0,
        is_last_stop: bool = True,
        may_retry: Callable[[], bool] = lambda: True,
    ) -> None:
        """One further look from each later stop, and the rest from the last. They may fail."""
        station = self._station
        if self._first_look is None or self.failures:
            return
        first, first_slide_m = self._first_look
        left = station.counting_frames - 1 - self._further_looks
        wanted = left if is_last_stop or station.counts_from_one_stop else min(left, slide_m != first_slide_m)
        for _ in range(wanted):
            self._further_looks += 1
            alone = {first.camera: cameras[first.camera]}
            again = capture(alone, station.light, station.limits, station.capture, self.level, may_retry)
            if first.area and not again.needs_manual_check:
                moved_m = station.camera_step(first.camera, slide_m - first_slide_m)
                area = area_after_moving(first.area, first.pixels, moved_m)
                self._add(replace(again.views[0], area=area, focus=first.focus), slide_m)

    def examine_together(self) -> None:
        """Once the last view is in, the models can begin on the whole load while an arm retracts."""
        if self._together is None and not self.failures:
            self._together = self._models.submit(self._examine_together)
            for frame in self._kept:  # the models leave a core free, which the gate did not
                self._labels_and_evidence.submit(self._station.prepare_evidence, frame)

    def finish(self) -> Inspection:
        self.examine_together()
        self._models.shutdown()
        self._labels_and_evidence.shutdown()
        sightings = [each.result() for each in self._sightings]
        labels = self._location_labels() if any(sightings) else LocationLabels()
        where = whereabouts(self.inspection, chain(*sightings), labels, self._station.label_place)
        if where.elsewhere:
            self.failures.insert(0, where.elsewhere)
        inspection = replace(self._so_far(), location_read=where.location_read)
        if self._together and not (self.failures or self._models_failures):
            together = self._together.result()
            inspection = replace(inspection, views=together.views, top_view=together.top_view)
        counts = [view.bars for view in inspection.views if view.bars]
        if counts and counts[0].status is Status.COUNTED and len(counts) < self._station.counting_frames:
            self.doubts.append(RigReason.NO_SECOND_PICTURE())
        failures = self.failures + self._models_failures
        inspection = concluded_with_tags(inspection, sightings, labels, failures, self.doubts)
        self._station.store.finish(inspection)
        self._station.on_inspection(inspection)
        return inspection

    def abandon(self) -> None:
        """For an item that backed out of a gateway: nothing passed."""
        for threads in (self._models, self._labels_and_evidence):
            threads.shutdown(wait=False, cancel_futures=True)
        self._station.store.abandon(self.inspection)

    def _add(self, view: View, slide_m: float) -> None:
        station = self._station
        view = view.showing(
            replace(view.pixels, name=view.camera, pose=station.camera_pose(view.camera, slide_m))
        )
        station.on_view(view)
        if station.is_live and self.inspection.stamp_ns - view.stamp_ns > _RECORDED_FROM_NS:
            self.doubts.append(RigReason.OLD_PICTURES())
        self.views_accepted += view.is_accepted
        # A sweep's full frames would take 300 MB. Bars are marked, and matched, at full size.
        kept = view.pixels if view.area and view.is_accepted else reduced(view.pixels)
        self._models.submit(self._examine, view if view.focus else view.showing(kept), kept)
        self._sightings.append(self._labels_and_evidence.submit(self._labels_in, view))
        self._kept.append(kept)
        wait(self._sightings[:-_MOST_FULL_FRAMES])  # a computer that falls behind must not fill up with them

    def _location_labels(self) -> LocationLabels:
        try:
            return self._station.location_labels()
        except OSError as error:
            self.failures.append(RigReason.DEVICE_FAULT(fault=str(error)))
            return LocationLabels()

    def _labels_in(self, view: View) -> tuple[Sighting, ...]:
        with self._noting_failures():
            return sightings_in(view) if view.is_accepted else ()
        return ()

    def _examine(self, view: View, kept: Frame) -> None:
        if view.is_accepted:
            view = self._asking_the_models(
                lambda it: self._station.inspector.examine(it, self._so_far()), view
            )
        self._examined.append(view.showing(kept))

    def _so_far(self) -> Inspection:
        return replace(self.inspection, views=tuple(self._examined))

    def _examine_together(self) -> Inspection:
        if self._models_failures:
            return self._so_far()
        return self._asking_the_models(self._station.inspector.examine_together, self._so_far())

    def _asking_the_models(self, examine: Callable[[Examined], Examined], subject: Examined) -> Examined:
        # One call that times out is enough: the other views must not each wait for a dead node.
        if not self._models_are_dead:
            with self._noting_failures():
                return examine(subject)
        return subject

    @contextmanager
    def _noting_failures(self) -> Iterator[None]:
        """Whatever goes wrong with a view, the inspection must still end in a record."""
        try:
            yield
        except (DeviceError, InputError) as error:
            self._models_are_dead |= isinstance(error, DeviceError)
            self._models_failures.append(RigReason.DEVICE_FAULT(fault=str(error)))
        except Exception as error:
            self._models_failures.append(RigReason.PROGRAM_FAILED(error=repr(error)))
