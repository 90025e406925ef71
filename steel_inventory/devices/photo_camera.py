"""Photo files as a camera."""

from collections.abc import Iterable
from pathlib import Path

from steel_inventory.devices.camera import CameraSource
from steel_inventory.domain.errors import EndOfInput
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.photos import find_photos, read_frame


class PhotoCamera(CameraSource):
    """Each grab gives the next photo, with the depth picture beside it if there is one."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._photos = iter(find_photos(paths))

    def grab(self, not_before: float) -> Frame:
        path = next(self._photos, None)
        if path is None:
            raise EndOfInput
        return read_frame(path)
