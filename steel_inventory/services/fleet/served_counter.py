"""The counter for people's photos, which follows the releases as a rig's does."""

import logging
import tempfile
import threading
from pathlib import Path

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.ledger.fleet import models
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.services.fleet.fetching import fetch
from steel_inventory.services.fleet.trials import loaded


class ServedCounter:
    def __init__(self, ledger: Ledger, own: BarCounter, threads: int = 1) -> None:
        self._ledger, self._own, self._counter = ledger, own, own
        self._settings = Rig.model_validate({"counter": {"threads": threads}})
        self._tried, self._lock = "", threading.Lock()

    def get(self) -> BarCounter:
        with self._lock:
            with self._ledger.reading() as connection:
                released = models.released(connection).get(ModelKind.COUNTER)
            if released is None:
                self._counter, self._tried = self._own, ""
            elif released.hash != self._tried:
                try:
                    with tempfile.TemporaryDirectory() as folder:
                        fetch(self._ledger, released, Path(folder))
                        self._counter, _ = loaded(ModelKind.COUNTER, Path(folder), self._settings)
                except InputError as error:
                    logging.getLogger(__name__).error("the counter %s is not used: %s", released.hash, error)
                self._tried = released.hash
            return self._counter
