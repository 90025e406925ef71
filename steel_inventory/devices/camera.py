"""What every source of frames offers."""

from abc import ABC, abstractmethod

import numpy as np

from steel_inventory.devices.health import Health
from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.frames import Frame

_PEEK_WIDTH = 160


class CameraSource(ABC):
    @abstractmethod
    def grab(self, not_before: float) -> Frame:
        """A frame exposed after a moment on `time.monotonic()`'s clock. A bag or a folder gives its next."""

    def peek(self) -> Depth:
        """A small, fresh depth picture."""
        depth = self._newest_depth()
        if depth is None:
            raise DeviceError("this camera gives no depth to watch the belt with")
        step = max(1, depth.shape[1] // _PEEK_WIDTH)
        return np.ascontiguousarray(depth[::step, ::step])

    def _newest_depth(self) -> Depth | None:
        return None

    def health(self) -> Health:
        return Health()

    def close(self) -> None:  # noqa: B027
        """Release the device."""
