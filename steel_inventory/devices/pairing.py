"""Pairing one camera's colour and depth messages by stamp, in a stream."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from steel_inventory.devices.image_messages import stamp_ns

_MAX_SKEW_NS = 50_000_000
_MAX_WAITING = 15  # messages of each kind: half a second at 30 frames a second


class Pairing:
    """Every colour message comes out once and in order, with the nearest depth if one is near enough."""

    def __init__(self, expects_depth: bool) -> None:
        self._expects_depth = expects_depth
        self._colors: deque[Any] = deque()
        self._depths: deque[Any] = deque(maxlen=_MAX_WAITING)

    def add_color(self, message: Any) -> None:
        self._colors.append(message)

    def add_depth(self, message: Any) -> None:
        self._depths.append(message)

    def ready(self, at_end: bool = False) -> Iterator[tuple[Any, Any | None]]:
        while self._colors:
            stamp = stamp_ns(self._colors[0])
            no_nearer_depth_will_come = bool(self._depths) and stamp_ns(self._depths[-1]) >= stamp
            waited_enough = at_end or not self._expects_depth or len(self._colors) > _MAX_WAITING
            if not (no_nearer_depth_will_come or waited_enough):
                return
            while self._depths and stamp_ns(self._depths[0]) < stamp - _MAX_SKEW_NS:
                self._depths.popleft()
            near = [depth for depth in self._depths if abs(stamp_ns(depth) - stamp) <= _MAX_SKEW_NS]
            yield (
                self._colors.popleft(),
                min(near, key=lambda depth: abs(stamp_ns(depth) - stamp), default=None),
            )
