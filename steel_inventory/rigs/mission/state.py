"""What a mission was told to do, and how far it is."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from steel_inventory.domain.files import sync_folder, write_whole
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Word
from steel_inventory.domain.validation import StrictModel


class Orders(StrictModel):
    stock_take: str = ""  # by default, any that is running
    stays_on_duty: bool = False


class Step(Word):
    IDLE = "idle"
    WAITING = "waiting"  # for work
    HELD = "held"  # by a fault; it goes on by itself once that is gone
    DRIVING = "driving"
    LIFTING = "lifting"
    SWEEPING = "sweeping"
    PAUSED = "paused"  # until someone resumes it


@dataclass(frozen=True)
class MissionState:
    step: Step = Step.IDLE
    stock_take: str = ""
    location: str = ""
    reason: Reason | None = None
    sweeps: int = 0
    not_reached: int = 0
    locations_done: int = 0
    locations: int = 0


class KeptOrders:
    """They outlast a restart. A pause renames the file and an end removes it, which a full disk allows."""

    def __init__(self, folder: Path) -> None:
        self._running, self._paused = folder / "mission.json", folder / "mission_paused.json"

    def read(self) -> tuple[Orders | None, bool]:
        """With whether the mission was paused."""
        for file in self._paused, self._running:
            with suppress(FileNotFoundError, ValidationError):
                return Orders.model_validate_json(file.read_bytes()), file == self._paused
        return None, False

    def keep(self, orders: Orders) -> None:
        self._running.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self._running, orders.model_dump_json().encode())
        self._paused.unlink(missing_ok=True)

    def note_paused(self, is_paused: bool) -> None:
        old, new = (self._running, self._paused) if is_paused else (self._paused, self._running)
        with suppress(FileNotFoundError):
            old.replace(new)
            sync_folder(new.parent)

    def forget(self) -> None:
        for file in self._paused, self._running:
            with suppress(FileNotFoundError):
                file.unlink()
                sync_folder(file.parent)
