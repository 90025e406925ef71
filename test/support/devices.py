"""A camera and a strip that stand in for hardware."""

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.frames import Frame
from support.pictures import scene


class Strip:
    def __init__(self, broken=False):
        self.level, self.levels, self.broken = 0.0, [], broken

    def set_level(self, level):
        if self.broken:
            raise DeviceError("light: no answer")
        self.level = level
        self.levels.append(level)


class LitCamera:
    """`grey` gives the picture's mean from the strip's level."""

    def __init__(self, strip, grey):
        self._strip, self._grey, self.grabs = strip, grey, 0

    def grab(self, not_before):
        self.grabs += 1
        return Frame(scene(self._grey(self._strip.level)), stamp_ns=self.grabs)


class DeadCamera:
    def grab(self, not_before):
        raise DeviceError("unplugged")
