"""Following items with a light barrier under the cameras."""

import math

from steel_inventory.rigs.transit import Transit, Travel

_CLEAR_SEC = 0.15  # a shorter gap is a hole in the item, or contact bounce
_TRAVELS: dict[tuple[bool | None, bool | None], Travel] = {
    (True, True): "forward",
    (False, False): "backward",
    (True, False): "backed_out",
    (False, True): "backed_out",
}


class PhotoEye:
    """One beam cannot tell which way an item moves. The belt's speed, if it is published, can."""

    def __init__(self, always_forward: bool) -> None:
        self._forward: bool | None = always_forward or None  # None while the belt's speed is not known
        self._entered_forward: bool | None = None
        self._left_forward: bool | None = None
        self._transit: Transit | None = None
        self._clear_since = math.inf

    def on_belt_speed(self, speed: float | None) -> None:
        if speed != 0:
            self._forward = None if speed is None or math.isnan(speed) else speed > 0

    def forget_item(self) -> None:
        self._transit = None

    def update(self, blocked: bool | None, now: float) -> list[Transit]:
        """The item in the beam or just gone, if any. `blocked` is None when only time has passed."""
        gone = []
        if self._transit is not None and now - self._clear_since >= _CLEAR_SEC:
            self._transit.travel = _TRAVELS.get((self._entered_forward, self._left_forward), "unclear")
            gone, self._transit = [self._transit], None
        if blocked:
            if self._transit is None:
                self._transit, self._entered_forward = Transit(), self._forward
            self._transit.in_position, self._clear_since = True, math.inf
        elif blocked is not None and self._transit is not None and self._transit.in_position:
            self._transit.in_position, self._clear_since, self._left_forward = False, now, self._forward
        return gone + ([self._transit] if self._transit else [])
