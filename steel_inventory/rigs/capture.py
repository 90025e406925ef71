"""A frame from each camera under one LED strip, with corrected retries."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from pydantic import Field

from steel_inventory.domain.errors import DeviceError, InputError
from steel_inventory.domain.reasons.base import Reason, sentences
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.validation import StrictModel
from steel_inventory.domain.verdict import Verdict
from steel_inventory.domain.view import View
from steel_inventory.perception.quality.gate import GateLimits, equalise, judge
from steel_inventory.perception.quality.lighting import Reading, next_level
from steel_inventory.rigs.ports import Camera, Light


class CaptureSettings(StrictModel):
    retries: int = Field(default=3, ge=0, le=10)
    first_level: float = Field(default=0.4, ge=0, le=1)
    light_settle_sec: float = Field(default=0.05, ge=0, le=5)
    grab_timeout_sec: float = Field(default=3.0, gt=0, le=60)


@dataclass(frozen=True)
class Capture:
    views: tuple[View, ...]  # for each camera that answered: the accepted view, or else its best try
    failures: tuple[Reason, ...]  # why each of the other cameras has no accepted view
    tries: int
    level: float  # the strip's last level, a good first guess for the next stop

    @property
    def needs_manual_check(self) -> bool:
        return bool(self.failures)


def capture(
    cameras: Mapping[str, Camera],
    light: Light | None,
    limits: GateLimits,
    settings: CaptureSettings,
    level: float | None = None,
    may_retry: Callable[[], bool] = lambda: True,
) -> Capture:
    """Keep the accepted views and retake the rest. The light is left on, for the caller to switch off."""
    level = settings.first_level if level is None else level
    tries: dict[str, list[tuple[float, View]]] = {name: [] for name in cameras}
    faults: dict[str, str] = {}
    pending, rounds, light_fault = list(cameras), 0, ""

    def take(name: str, not_before: float) -> View | str:
        try:
            frame = cameras[name].grab(not_before)
        except (DeviceError, InputError) as error:
            return str(error)
        verdict = judge(frame.color, limits)
        if verdict.needs_equalising:
            frame = replace(frame, color=equalise(frame.color))
        return View.of(name, frame, verdict)

    with ThreadPoolExecutor(len(cameras)) as pool:
        while pending and rounds <= settings.retries and (rounds == 0 or may_retry()):
            level = _corrected(level, [tries[name] for name in pending if tries[name]], limits)
            light_fault = _set(light, level)
            settled = time.monotonic() + (settings.light_settle_sec if light else 0)
            for name, taken in zip(pending, pool.map(take, pending, [settled] * len(pending)), strict=True):
                if isinstance(taken, str):
                    faults[name] = taken
                else:
                    tries[name].append((level, taken))
            pending = [name for name in pending if not any(view.is_accepted for _, view in tries[name])]
            rounds += 1

    best = {
        name: min((view for _, view in each), key=lambda v: _badness(v, limits))
        for name, each in tries.items()
        if each
    }
    failures = [
        _rejection(best[name]) if name in best else RigReason.CAMERA_FAULT(camera=name, fault=faults[name])
        for name in pending
    ]
    if failures and light_fault:
        failures.append(RigReason.DEVICE_FAULT(fault=light_fault))
    return Capture(tuple(best.values()), tuple(failures), rounds, level)


def _corrected(level: float, histories: list[list[tuple[float, View]]], limits: GateLimits) -> float:
    """Cameras that are too dark or too bright come first: light may not be what the others lack."""
    readings = [[Reading(at, _verdict(view).mean) for at, view in history] for history in histories]
    misexposed = [each for each in readings if not limits.min_mean <= each[-1].mean_grey <= limits.max_mean]
    return next_level(misexposed or readings, limits) if readings else level


def _set(light: Light | None, level: float) -> str:
    """The fault, if any. Daylight may still pass the gate, so a failed light does not end the capture."""
    try:
        if light is not None:
            light.set_level(level)
    except DeviceError as error:
        return str(error)
    return ""


def _verdict(view: View) -> Verdict:
    assert view.gate is not None
    return view.gate


def _rejection(view: View) -> Reason:
    return RigReason.VIEW_REJECTED(camera=view.camera, why="; ".join(sentences(_verdict(view).reasons)))


def _badness(view: View, limits: GateLimits) -> tuple[float, int, float]:
    verdict = _verdict(view)
    misexposure = max(limits.min_mean - verdict.mean, verdict.mean - limits.max_mean, 0)
    return misexposure, len(verdict.reasons), float("inf") if verdict.brisque is None else verdict.brisque
