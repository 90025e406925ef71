"""A RealSense camera that keeps streaming, recovers by itself, and aligns only on demand."""

import threading
import time
from contextlib import suppress
from typing import Any

from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.health import Health
from steel_inventory.devices.realsense import faults
from steel_inventory.devices.realsense.finding import Absent, DeviceFinder, turn_at_the_cameras
from steel_inventory.devices.realsense.framesets import StreamClock, aligned_depth, to_frame, valid_share
from steel_inventory.devices.realsense.sdk import check_usb, check_version, explained, load_sdk
from steel_inventory.devices.realsense.settings import L515Settings, RecordingSettings
from steel_inventory.devices.realsense.start import start_l515, start_recording
from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.frames import Frame

_STARTING = "starting"
_POLL_SEC = 0.01
_RETRY_SEC = 1.0
_MAX_RETRY_SEC = 15.0
_RETRY_AFTER_FAILED_RESET_SEC = 5.0
_SETTLE_SEC = 0.3  # a new exposure shows a few frames late
_NOTICE_SEC = 60.0
_LOW_VALID_DEPTH = 0.4


class RealSenseCamera(CameraSource):
    def __init__(self, settings: L515Settings | RecordingSettings, frame_id: str, timeout_sec: float) -> None:
        self._settings, self._frame_id, self._timeout_sec = settings, frame_id, timeout_sec
        self._live = settings if isinstance(settings, L515Settings) else None
        self._changed, self._aligning, self._closed = (
            threading.Condition(),
            threading.Lock(),
            threading.Event(),
        )
        self._frameset: Any = None
        self._color, self._depth = StreamClock(), StreamClock()
        self._settled = self._peeked = 0.0
        self._fault, self._fatal = _STARTING, list[DeviceError]()
        self._notice = (float("-inf"), "")
        self._facts: dict[str, object] = {}
        self._finder = DeviceFinder(self._live.serial if self._live else "")
        self._retry_sec = _RETRY_SEC
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def grab(self, not_before: float) -> Frame:
        delay = self._live.latency_sec + self._live.exposure / 10_000 if self._live else 0.0
        aligned, arrived = self._aligned_after(not_before + delay)
        return to_frame(self._sdk, aligned, arrived, self._frame_id)

    def health(self) -> Health:
        with self._changed:
            if self._fault:
                starting = self._fault == _STARTING
                return Health("warning" if starting else "error", self._fault, dict(self._facts), starting)
            share = valid_share(self._frameset)
        values = self._facts | {"valid depth": share}
        if time.monotonic() - self._notice[0] < _NOTICE_SEC:
            return Health("warning", self._notice[1], values)
        if share < _LOW_VALID_DEPTH:
            return Health(
                "warning",
                f"only {share:.0%} of depth is valid; check range, daylight and other lasers",
                values,
            )
        return Health(
            "ok", f"streaming; {faults.CLOCK_WRAPPED}" if self._color.wraps else "streaming", values
        )

    def close(self) -> None:
        self._closed.set()
        self._thread.join(5)  # the SDK keeps a start and a stop two seconds apart

    def _newest_depth(self) -> Depth:
        aligned, self._peeked = self._aligned_after(self._peeked)
        return aligned_depth(aligned)

    def _aligned_after(self, moment: float) -> tuple[Any, float]:
        def is_fresh() -> bool:
            return not self._fault and min(self._color.arrived, self._depth.arrived) > max(
                moment, self._settled
            )

        with self._changed:
            if not self._changed.wait_for(is_fresh, self._timeout_sec):
                raise DeviceError(
                    self._fault or f"no new frame within {self._timeout_sec:g} s; see its diagnostics"
                )
            frameset, arrived = self._frameset, self._color.arrived
        try:
            with self._aligning:
                return self._align.process(frameset), arrived
        except RuntimeError as error:
            raise explained(error) from error

    def _supervise(self) -> None:
        while not self._closed.is_set():
            try:
                self._connect_and_stream()
            except RuntimeError as error:
                self._fail(str(explained(error)))
            except Absent as error:
                if self._fault != faults.UNPLUGGED:
                    self._fail(str(error))
            except DeviceError as error:
                self._fail(str(error))
            self._closed.wait(self._retry_sec)

    def _connect_and_stream(self) -> None:
        sdk = self._sdk = load_sdk()
        context, device = sdk.context(), None
        self._align = sdk.align(sdk.stream.color)
        self._fatal.clear()
        if isinstance(self._settings, L515Settings):
            self._facts["sdk"] = check_version(sdk)
            device = self._finder.find(sdk, context)
            self._facts |= {
                "usb": check_usb(sdk, device),
                "firmware": device.get_info(sdk.camera_info.firmware_version),
            }
            serial = device.get_info(sdk.camera_info.serial_number)
            # Starting opens the other cameras too, so a start that keeps failing is tried ever less often.
            self._retry_sec = min(2 * self._retry_sec, _MAX_RETRY_SEC)
            with turn_at_the_cameras():
                pipeline, device = start_l515(sdk, context, serial, self._settings, self._on_notification)
            self._retry_sec = _RETRY_SEC
        else:
            pipeline = start_recording(sdk, context, self._settings)
        try:
            self._stream(pipeline, context)
            return
        except faults.NeedsReset as error:
            fault = error
            self._fail(str(fault))
        finally:
            with suppress(RuntimeError):
                pipeline.stop()
        try:
            if device is not None:
                device.hardware_reset()
        except RuntimeError as error:
            self._fail(faults.reset_failed(fault, error))
            self._closed.wait(_RETRY_AFTER_FAILED_RESET_SEC)

    def _stream(self, pipeline: Any, context: Any) -> None:
        started = checked = time.monotonic()
        self._color, self._depth = StreamClock(), StreamClock()
        self._settled = started + (_SETTLE_SEC if self._live else 0)
        stall_sec = self._live.stall_sec if self._live else 10.0
        # Polling never blocks, whereas the SDK's waiting calls try to reconnect for far longer than asked.
        while not self._closed.wait(_POLL_SEC):
            frameset, now = pipeline.poll_for_frames(), time.monotonic()
            if self._fatal:
                raise self._fatal[0]
            if frameset:
                self._keep(frameset, stall_sec)
            # The laser needs longer for its first frame than for the next.
            color_runs, depth_runs = (
                now - max(c.arrived, started + stall_sec) < stall_sec for c in (self._color, self._depth)
            )
            if (color_runs and depth_runs) or now - checked < stall_sec / 2:
                continue
            checked = now
            if self._live and not self._finder.is_still_there(context):
                raise DeviceError(faults.UNPLUGGED)
            never_had_depth = self._depth.arrived < started - 1
            if not (self._live and self._live.external_trigger and never_had_depth):
                raise faults.from_silence(color_runs, stall_sec)
            self._fail(faults.TRIGGER_ABSENT)

    def _keep(self, frameset: Any, stall_sec: float) -> None:
        with self._changed:
            self._color.note(self._sdk, frameset.get_color_frame(), live=self._live is not None)
            self._depth.note(self._sdk, frameset.get_depth_frame(), live=self._live is not None)
            self._frameset = frameset
            if time.monotonic() - min(self._color.arrived, self._depth.arrived) < stall_sec:
                self._fault = ""
            self._changed.notify_all()

    def _fail(self, message: str) -> None:
        with self._changed:
            self._fault, self._frameset = message, None

    def _on_notification(self, notification: Any) -> None:
        fault = faults.from_notification(notification.get_description())
        self._notice = time.monotonic(), str(fault)
        if isinstance(fault, faults.NeedsReset):
            self._fatal.append(fault)
