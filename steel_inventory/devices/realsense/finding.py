"""Finding one camera among several, without disturbing the others.

The SDK learns a serial number only by opening the camera. That sends it dozens of firmware commands and
writes its preset back, even while another process is setting it up or streaming from it.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from steel_inventory.domain.errors import DeviceError

_LONGEST_WAIT_SEC = 60.0
_REOPEN_FAILED_SEC = 5.0


class Absent(DeviceError):
    """No connected camera has the serial number."""


@contextmanager
def turn_at_the_cameras() -> Iterator[None]:
    """One driver at a time opens cameras and sets its own up. One that hangs is not awaited for ever."""
    lock = FileLock(Path(tempfile.gettempdir()) / f"steel_inventory_cameras_{os.getuid()}.lock")
    with ExitStack() as stack:
        with suppress(Timeout):
            stack.enter_context(lock.acquire(timeout=_LONGEST_WAIT_SEC))
        yield


class DeviceFinder:
    """It opens cameras again only when those that are plugged in have changed."""

    def __init__(self, serial: str) -> None:
        self._serial = serial
        self._opened: dict[str, Any] = {}
        self._plugged_in, self._searched_at = 0, float("-inf")

    def find(self, sdk: Any, context: Any) -> Any:
        if not self.is_still_there(context):
            listed = context.query_devices()
            if self._may_be_among(listed):
                with turn_at_the_cameras():
                    self._search(sdk, listed)
        if (device := self._own_device()) is None:
            raise Absent(
                f"no camera has serial {self._serial} (connected: {', '.join(self._opened) or 'none'}); "
                "plug it in, install the udev rules, or correct the rig file"
            )
        return device

    def is_still_there(self, context: Any) -> bool:
        device = self._own_device()
        return device is not None and bool(context.query_devices().contains(device))

    def _own_device(self) -> Any:
        return self._opened.get(self._serial.lower())

    def _may_be_among(self, listed: Any) -> bool:
        if len(listed) != self._plugged_in or not all(map(listed.contains, self._opened.values())):
            return True
        some_failed = len(self._opened) < self._plugged_in
        return some_failed and time.monotonic() - self._searched_at > _REOPEN_FAILED_SEC

    def _search(self, sdk: Any, listed: Any) -> None:
        self._opened, self._plugged_in = {}, len(listed)
        for index in range(len(listed)):
            with suppress(RuntimeError):  # another camera that is starting or failing must not hide this one
                device = listed[index]
                self._opened[device.get_info(sdk.camera_info.serial_number).lower()] = device
            if self._own_device() is not None:
                break
        self._searched_at = time.monotonic()
