"""A server works out the whole site before people ask, so that their requests do only what is new."""

import logging
import threading
import time

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger import locations
from steel_inventory.ledger.books import books_in_use
from steel_inventory.ledger.bulk_work import set_aside_from_collecting
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.stock_takes import StockTake, not_cancelled
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.ledger.storage.versions import Version
from steel_inventory.services import cycle_counts, postings, reviews, stock, stock_takes, work

_CHECK_EVERY_SEC, _CATCH_UP_EVERY_SEC = 2.0, 60.0


class WarmUp:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._basis: object = None
        self._next_catching_up = 0.0

    def start(self, stopping: threading.Event) -> None:
        """It returns when all is ready, and then keeps it so."""

        def keep_warm() -> None:
            while not stopping.wait(_CHECK_EVERY_SEC):
                self.once()

        self.once()
        threading.Thread(target=keep_warm, daemon=True).start()

    def once(self) -> None:
        """At once after a new book, catalogue, list or plan, and after a restart of the database."""
        try:
            with self._ledger.reading() as connection:
                every = not_cancelled(connection)
                origin, imported_ns = Version.seen_by(connection).origin, Catalogue.of(connection).imported_ns
                basis = origin, every, books_in_use(connection), imported_ns, locations.revision(connection)
            is_new = basis != self._basis
            if is_new or time.monotonic() >= self._next_catching_up:
                self._basis, self._next_catching_up = basis, time.monotonic() + _CATCH_UP_EVERY_SEC
                self._read_everything(every)
            if is_new:
                set_aside_from_collecting()
        except (LedgerError, InputError) as error:  # the next request meets it too, and tells its person
            logging.getLogger(__name__).info(error)

    def _read_everything(self, every: list[StockTake]) -> None:
        stock_takes.report(self._ledger, None)
        reviews.queue_of(self._ledger, None)
        stock.stock_at(self._ledger, time.time_ns())
        reviews.open_cases(self._ledger)
        cycle_counts.preview(self._ledger, 1)
        if any(each.signed_ns for each in every):
            postings.postings(self._ledger, None)
        if stock_takes.find(self._ledger, None).is_open:
            work.progress(self._ledger, None)
