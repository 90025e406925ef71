"""The views of one place as they are taken. The models work on them while the next are captured."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.imaging.resizing import reduced
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.capture import Capture, CaptureSettings, capture
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.ports import Camera, Light, Store
from steel_inventory.rigs.result import Inspection, Subject
from steel_inventory.rigs.view import Finding, Task, View

_RECORDED_FROM_NS = 60 * 10**9
_RECORDED = "the pictures are older than the inspection: a bag is playing, or a camera's clock is wrong"


@dataclass(frozen=True)
class Station:
    """Everything that a rig inspects with."""

    cameras: Mapping[str, Camera]
    light: Light | None
    limits: GateLimits
    capture: CaptureSettings
    inspector: Inspector
    store: Store
    counting_areas: Mapping[str, CountingArea] = field(default_factory=dict)  # by camera
    counting_frames: int = 1
    is_live: bool = False  # its results are real stock, so a picture from a bag must not pass
    on_view: Callable[[View], None] = lambda view: None
    on_inspection: Callable[[Inspection], None] = lambda inspection: None

    def light_off(self) -> None:
        # A light that does not answer shows in its own diagnostics, and switches itself off in time.
        with suppress(DeviceError):
            if self.light is not None:
                self.light.set_level(0)


class Survey:
    """Creating one stores "started". `finish` stores the one inspection that it ends in."""

    def __init__(self, station: Station, subject: Subject, level: float | None = None) -> None:
        station.store.begin(subject)
        self.subject, self.level = subject, level
        self.failures: list[str] = []
        self.doubts: list[str] = []
        self._station = station
        self.views_accepted = 0
        self._findings: list[Future[Finding]] = []
        self._models_failures: list[str] = []
        self._models = ThreadPoolExecutor(1)
        self._models_failed = False

    def look(self, cameras: Mapping[str, Camera], may_retry: Callable[[], bool] = lambda: True) -> Capture:
        """Capture, without yet making the views part of the inspection."""
        station = self._station
        taken = capture(cameras, station.light, station.limits, station.capture, self.level, may_retry)
        if not taken.needs_manual_check:
            # With the strip off, the next picture would say nothing of what it can add.
            self.level = max(taken.level, station.capture.first_level / 4)
            for name in cameras.keys() & station.counting_areas.keys():
                for _ in range(station.counting_frames - 1):
                    alone = {name: cameras[name]}
                    again = capture(
                        alone, station.light, station.limits, station.capture, taken.level, may_retry
                    )
                    if not again.needs_manual_check:
                        taken = replace(taken, repeats=taken.repeats + again.views)
        return taken

    def keep(
        self, taken: Capture, focus: Callable[[View], tuple[float, float] | None] = lambda _: None
    ) -> None:
        self.failures += taken.failures
        for view in taken.views:
            self._station.on_view(view)
            is_old = self.subject.stamp_ns - view.frame.stamp_ns > _RECORDED_FROM_NS
            if self._station.is_live and is_old and _RECORDED not in self.doubts:
                self.doubts.append(_RECORDED)
            task = Task(self._station.counting_areas.get(view.camera), focus(view))
            repeats = [again for again in taken.repeats if again.camera == view.camera]
            self.views_accepted += view.verdict.accepted
            self._findings.append(self._models.submit(self._examine, view, task, repeats))

    def finish(self, subject: Subject | None = None) -> Inspection:
        """`subject` is the same one with what was learned meanwhile, such as a direction."""
        findings = [finding.result() for finding in self._findings]
        self._models.shutdown()
        self.failures += self._models_failures
        inspection = Inspection.of(subject or self.subject, findings, self.failures, self.doubts)
        self._station.store.finish(inspection)
        self._station.on_inspection(inspection)
        return inspection

    def abandon(self) -> None:
        """For an item that backed out of a gateway: nothing passed."""
        self._models.shutdown(wait=False, cancel_futures=True)
        self._station.store.abandon(self.subject)

    def _examine(self, view: View, task: Task, repeats: list[View]) -> Finding:
        finding = Finding(view)
        # One call that times out is enough: the other views must not each wait for a dead node.
        if view.verdict.accepted and not self._models_failed:
            try:
                finding = self._station.inspector.examine(view, view.equalised, task)
                if finding.bars and finding.bars.status == "counted":
                    self._confirm(finding.bars.count, task, repeats)
            except (DeviceError, InputError) as error:
                self._models_failed = isinstance(error, DeviceError)
                self._models_failures.append(str(error))
        # A sweep's full frames would take 300 MB.
        return finding if finding.bars else replace(finding, view=replace(view, frame=reduced(view.frame)))

    def _confirm(self, count: int | None, task: Task, repeats: list[View]) -> None:
        counts = [count, *(self._station.inspector.count(view.equalised, task).count for view in repeats)]
        if len(counts) < self._station.counting_frames:
            self.doubts.append("no further picture could be taken to confirm the count")
        elif len(set(counts)) > 1:
            self.doubts.append(f"repeated pictures gave {', '.join(str(each or 'none') for each in counts)}")
