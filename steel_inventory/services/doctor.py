"""Checking a rig before its nodes run."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.lights.guard import Dimmer, switched_off_afterwards
from steel_inventory.devices.realsense.sdk import check_version, load_sdk
from steel_inventory.devices.realsense.settings import L515Settings
from steel_inventory.domain.bars import Region
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import DeviceError, EndOfInput, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.imaging.encoding import save_marked
from steel_inventory.perception.bars.drawing import captioned, draw_region
from steel_inventory.perception.quality.gate import judge
from steel_inventory.rigs.setup.file import Rig, read_rig
from steel_inventory.rigs.setup.slips import likely_slips
from steel_inventory.rigs.setup.sources import open_camera
from steel_inventory.services.calibration import check_mounts

SMALLEST_BAR_PX = 12
_START_SEC = 12.0  # for each camera, since they start one after another
_MIN_GREY_GAINED = 5.0

Status = Literal["ok", "warning", "failed", "skipped"]
Outcome = tuple[Status, str]


class Check(NamedTuple):
    name: str
    status: Status
    message: str


def examine_rig(rig_file: Path, out: Path) -> Iterator[Check]:
    slips = [Check(setting, "warning", message) for setting, message in likely_slips(rig_file)]
    try:
        rig = read_rig(rig_file)
    except InputError as error:
        yield from (Check("rig file", "failed", str(error)), *slips)
        return
    yield Check("rig file", "ok" if rig.cameras else "failed", f"{rig.name}, with {len(rig.cameras)} cameras")
    yield from slips
    yield _check("counter", lambda: ("ok", f"model {rig.counter.load().card.model_hash}"))
    yield _check("classifier", partial(_classifier, rig))
    l515s = [camera.source for camera in rig.cameras if isinstance(camera.source, L515Settings)]
    if l515s:
        yield _check("SDK", lambda: ("ok", f"pyrealsense2 {check_version(load_sdk())}"))
    if len(l515s) > 1 and not all(source.external_trigger for source in l515s):
        yield Check(
            "trigger", "warning", "lasers that overlap spoil each other's depth; set external_trigger"
        )
    try:
        yield from _devices(rig, out)
    except DeviceError as error:
        yield Check("light", "failed", f"could not switch it off: {error}")


def _check(name: str, look: Callable[[], Outcome]) -> Check:
    try:
        return Check(name, *look())
    except (DeviceError, InputError, EndOfInput) as error:
        return Check(name, "failed", str(error).removeprefix(f"{name}: ") or "it has no more frames")


def _classifier(rig: Rig) -> Outcome:
    classifier = rig.classifier.load()
    if waiting := classifier.waiting_for_approval:
        return "warning", f"{', '.join(waiting)} will go to review until `evaluate classifier` approves them"
    return "ok", f"model {classifier.model_hash}, with {len(classifier.items)} items"


def _devices(rig: Rig, out: Path) -> Iterator[Check]:
    with ExitStack() as stack:
        dimmer = rig.light.dimmer if rig.light and isinstance(rig.light.dimmer, Dimmer) else None
        if dimmer is not None:
            light = _check("light", partial(_switch_on, dimmer, rig.capture.first_level, stack))
            yield light
            dimmer = dimmer if light.status == "ok" else None

        # All cameras stream together, as they will on the rig: bandwidth and interference show only then.
        sources: dict[str, CameraSource] = {}
        for camera in rig.cameras:
            try:
                source = open_camera(camera, timeout_sec=1.0)
            except InputError as error:
                yield Check(camera.name, "failed", str(error))
                continue
            if source is None:
                yield Check(camera.name, "skipped", f"a {camera.source.type} source needs running nodes")
            else:
                sources[camera.name] = stack.enter_context(closing(source))
        deadline = time.monotonic() + _START_SEC * len(sources)
        frames: dict[str, Frame] = {}
        for name, source in sources.items():
            yield _check(name, partial(_camera, rig, name, source, dimmer, deadline, out, frames))
        yield _check("mounts", partial(check_mounts, rig, frames))


def _switch_on(dimmer: Dimmer, level: float, stack: ExitStack) -> Outcome:
    dimmer.set_level(0)
    stack.enter_context(switched_off_afterwards(dimmer))
    dimmer.set_level(1)
    dimmer.set_level(level)
    return "ok", "it takes every level from off to full"


def _camera(
    rig: Rig,
    name: str,
    source: CameraSource,
    dimmer: Dimmer | None,
    deadline: float,
    out: Path,
    frames: dict[str, Frame],
) -> Outcome:
    """It adds its picture to `frames`."""

    def grab_at(level: float) -> Frame:
        if dimmer is not None:
            dimmer.set_level(level)
        return source.grab(time.monotonic() + rig.capture.light_settle_sec)

    while (health := source.health()).starting and time.monotonic() < deadline:
        time.sleep(0.1)
    if health.level == "error":
        return "failed", health.message
    frame = frames[name] = grab_at(rig.capture.first_level)
    area = rig.counting.area if rig.counting and rig.counting.camera == name else CountingArea()
    region = area.region_in(Region.around(frame.color))
    picture = frame.color.copy()
    if area.region:
        draw_region(picture, region)

    verdict = judge(frame.color, rig.gate)
    worries = [*sentences(verdict.reasons), *([health.message] if health.level == "warning" else [])]
    if dimmer is not None and grab_at(1).color.mean() - grab_at(0).color.mean() < _MIN_GREY_GAINED:
        worries.append("the light makes no difference to its picture; check the strip's power and aim")
    facts = [f"{key} {value}" for key, value in health.values.items()]
    saved = save_marked(out, name, captioned(picture, name, sure=not worries))
    return "warning" if worries else "ok", "; ".join(
        [*worries, *facts, _smallest_bar(frame, region), f"see {saved}"]
    )


def _smallest_bar(frame: Frame, region: Region) -> str:
    depth = np.zeros(1) if frame.depth is None else frame.depth[region.slices]
    if frame.intrinsics is None or not depth.any():
        return (
            f"bars count from {SMALLEST_BAR_PX} px, but without depth and calibration that is no size in mm"
        )
    distance_mm = float(np.median(depth[depth > 0]))
    smallest_mm = np.ceil(SMALLEST_BAR_PX * distance_mm / frame.intrinsics.fx)
    return f"at {distance_mm / 1000:.2f} m bars count from {smallest_mm:.0f} mm"
