"""What goes on beside a rig or the page: forwarding, fetching the list of locations, and pruning."""

import threading
import time
from contextlib import closing

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.evidence_limit import Overrun
from steel_inventory.ledger.locations import copy_list
from steel_inventory.ledger.pruning import is_neglected, prune
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.forwarding import forward, waiting

_FORWARD_EVERY_SEC, _PRUNE_EVERY_SEC = 3.0, 60.0


class Housekeeping:
    def __init__(self, ledger: Ledger, central: str | None = None) -> None:
        self._ledger, self._central = ledger, central
        self.waiting, self.problem = 0, ""
        self._next_pruning, self._too_much = 0.0, ""
        self._needs_the_list = True

    def start(self, stopping: threading.Event) -> None:
        """Nobody waits for this thread: every step is a transaction, so it may be cut off anywhere."""

        def keep_house() -> None:
            while not stopping.is_set():
                self.once(stopping)
                stopping.wait(_FORWARD_EVERY_SEC if self._central else _PRUNE_EVERY_SEC)

        threading.Thread(target=keep_house, daemon=True).start()

    def once(self, stopping: threading.Event) -> None:
        prunes = time.monotonic() >= self._next_pruning
        try:
            if prunes:
                self._next_pruning = time.monotonic() + _PRUNE_EVERY_SEC
                prune(self._ledger)
                with self._ledger.reading() as connection:
                    self._too_much = overrun.sentence if (overrun := Overrun.of(connection)) else ""
            if self._central and (self._count_waiting() or self._needs_the_list or prunes):
                self._needs_the_list = True  # until the central ledger has answered
                with closing(Ledger(self._central, create=False)) as central:
                    copy_list(central, self._ledger)
                    self._needs_the_list = False
                    forward(self._ledger, central, lambda: not stopping.is_set())
                    self._count_waiting()
                    if prunes and is_neglected(central):
                        prune(central)
            self.problem = self._too_much
        except (OSError, InputError) as error:
            self.problem = str(error)

    def _count_waiting(self) -> int:
        with self._ledger.reading() as connection:
            self.waiting = waiting(connection)
        return self.waiting
