"""A rig's store that knows when no inspection is in progress."""

import threading
from collections.abc import Callable
from contextlib import suppress

from steel_inventory.domain.inspection import Inspection
from steel_inventory.rigs.ports import Store


class StoreWithPauses:
    """`always_open` is for a gateway, which keeps one record begun for as long as it watches."""

    def __init__(self, store: Store, always_open: int = 0) -> None:
        self._store, self._always_open = store, always_open
        self._lock = threading.Lock()
        self._open: set[str] = set()
        self._waiting: Callable[[], None] | None = None

    @property
    def is_inspecting(self) -> bool:
        return len(self._open) > self._always_open

    def in_the_next_pause(self, action: Callable[[], None]) -> None:
        """It takes the place of one that still waits. No inspection begins while it runs."""
        with self._lock:
            self._waiting = action if self.is_inspecting else None
            if self._waiting is None:
                action()

    def begin(self, inspection: Inspection) -> None:
        with self._lock:
            self._open.add(inspection.id)
        try:
            self._store.begin(inspection)
        except OSError:
            self._end(inspection)
            raise

    def finish(self, inspection: Inspection) -> None:
        try:
            self._store.finish(inspection)
        finally:
            self._end(inspection)

    def abandon(self, inspection: Inspection) -> None:
        try:
            self._store.abandon(inspection)
        finally:
            self._end(inspection)

    def close_interrupted(self) -> list[Inspection]:
        return self._store.close_interrupted()

    def _end(self, inspection: Inspection) -> None:
        with self._lock:
            self._open.discard(inspection.id)
            if self._waiting and not self.is_inspecting:
                action, self._waiting = self._waiting, None
                with suppress(OSError):  # no fault of the inspection's; whoever asked will ask again
                    action()
