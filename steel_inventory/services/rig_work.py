"""The work list as one rig's mission sees it."""

import threading
from pathlib import Path

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.visits import Offer, Visit, VisitOutcome
from steel_inventory.ledger.storage.database import Ledger, setting
from steel_inventory.services import work


class RigWork:
    def __init__(self, ledger: str | Path, rig: str, practice: bool) -> None:
        """The ledger is opened at its first use, since a rig may start out of reach of the network."""
        self._place, self._rig, self._practice = ledger, rig, practice
        self._opened: Ledger | None = None
        self._opening = threading.Lock()

    def take_next(self, stock_take: str) -> Offer:
        with self._ledger().reading() as connection:
            if bool(setting(connection, "practice")) != self._practice:
                # Its records would never arrive there, but its visits would be used up.
                raise InputError(f"only one of {self._rig} and {self._ledger().name} is for practice")
        return work.take_next(self._ledger(), self._rig, stock_take or None)

    def renew(self, visit: Visit) -> None:
        work.renew(self._ledger(), visit.id)

    def report(self, visit: Visit, outcome: VisitOutcome, record_id: str, note: str) -> None:
        if outcome is VisitOutcome.GIVEN_BACK:
            work.release(self._ledger(), visit.id)
        else:
            work.finish(self._ledger(), visit.id, outcome, record_id, note)

    def progress(self, stock_take: str) -> tuple[int, int]:
        progress = work.progress(self._ledger(), stock_take or None)
        return progress.done, progress.locations

    def _ledger(self) -> Ledger:
        with self._opening:
            self._opened = self._opened or Ledger(self._place, create=False)
            return self._opened
