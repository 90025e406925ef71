"""How fast a belt runs, and whether a pause between two looks at it was long enough to hide an item."""

from collections import deque
from statistics import median

from steel_inventory.rigs.belt import Span

_MEASURED_OVER = 0.25  # lengths are shares of the picture's width
_SHARE_OF_AN_ITEM = 0.75  # speeds and lengths are measured only roughly


class BeltPace:
    def __init__(self) -> None:
        self._speeds: deque[float] = deque(maxlen=5)
        self._travel = self._travel_sec = 0.0
        self._shortest_item, self._stands = 1.0, False
        self._longest_pause_sec = 0.0
        self._pauses_with_items: deque[tuple[float, float]] = deque(maxlen=100)

    def note(self, spans: list[Span], step: float | None, seconds: float) -> None:
        """An ordinary look, and how far its items have moved to the right since the last."""
        whole = (end - start for start, end in spans if start > 0 and end < 1)
        self._shortest_item, self._stands = min([self._shortest_item, *whole]), step == 0
        if step:  # time in which it stands does not count, since it may start again at once
            self._travel, self._travel_sec = self._travel + step, self._travel_sec + seconds
        if abs(self._travel) >= _MEASURED_OVER:
            self._speeds.append(self._travel / self._travel_sec)
            self._travel = self._travel_sec = 0.0

    def note_pause(self, seconds: float, step: float | None) -> None:
        """`step` is how far the items seem to have moved, if any show both before and after it."""
        self._longest_pause_sec = max(self._longest_pause_sec, seconds)
        if step is not None and not (self._stands and step == 0):
            self._pauses_with_items.append((seconds, step))

    def take_hiding_pause(self) -> float | None:
        """The length of a pause that may have hidden an item. Each is given once.

        It may lie far back, since only an item shows how fast the belt runs.
        """
        if not self._speeds:
            return None
        speed = median(self._speeds)
        # If the belt has moved a whole item further than they seem to have, each may be the next one.
        hiding = [
            seconds
            for seconds, step in self._pauses_with_items
            if abs(speed) * seconds - (step if speed > 0 else -step) > _SHARE_OF_AN_ITEM * self._shortest_item
        ]
        self._pauses_with_items.clear()
        if abs(speed) * self._longest_pause_sec >= 1:  # one may have crossed the whole picture
            hiding.append(self._longest_pause_sec)
            self._longest_pause_sec = 0.0
        return max(hiding, default=None)
