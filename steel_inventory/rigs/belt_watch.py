"""Watching a belt by depth, and knowing when it was not watched."""

from collections import deque
from statistics import median

from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.rigs.belt import BeltTracker, EmptyBelt
from steel_inventory.rigs.belt_pace import BeltPace
from steel_inventory.rigs.gateway import GatewaySettings
from steel_inventory.rigs.transit import Transit

_PAUSE_FROM_PERIODS = 1.8


class BeltWatch:
    def __init__(self, settings: GatewaySettings) -> None:
        self._settings = settings
        self._belt = EmptyBelt(1000 * settings.min_height_m)
        self._tracker, self._pace = BeltTracker(), BeltPace()
        self._periods_sec = deque([1 / settings.watch_hz] * 5, maxlen=21)  # a camera may be slower than asked
        self._last_look: tuple[float, float] | None = None

    def look(self, depth: Depth, asked: float, answered: float) -> list[Transit] | None:
        """The items in view or just gone; None while it learns the belt. It raises if one may be missed."""
        spans = self._belt.spans_of_items(depth)
        if spans is None:
            return None
        asked_before, answered_before = self._last_look or (answered, answered)
        self._last_look = asked, answered
        # This process may stall between two looks, as well as the camera during one.
        at_most_sec, probably_sec = answered - asked_before, answered - answered_before
        if at_most_sec > self._settings.blind_after_sec:
            raise DeviceError(f"its depth paused for {at_most_sec:.1f} s")
        self._periods_sec.append(probably_sec)
        period_sec = median(self._periods_sec)
        has_paused = max(probably_sec, answered_before - asked_before) > _PAUSE_FROM_PERIODS * period_sec
        transits = self._tracker.update(spans, answered, has_paused)
        step = median(self._tracker.steps) if self._tracker.steps else None
        if has_paused:
            self._pace.note_pause(at_most_sec, step)
        else:
            self._pace.note(spans, step, probably_sec)
        if pause_sec := self._pace.take_hiding_pause():
            raise DeviceError(f"its depth paused for {pause_sec:.2f} s, which can hide an item at this speed")
        for transit in transits if self._belt.is_settling else ():
            transit.doubt(RigReason.BELT_NOT_EMPTY_AT_START())
        return transits

    def lose_sight(self) -> None:
        self._tracker, self._last_look = BeltTracker(), None
