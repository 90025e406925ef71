"""How often a cycle count starts, and of how many locations."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import DAY_NS
from steel_inventory.ledger.storage.database import set_setting, setting

MOST_LOCATIONS, _MOST_DAYS = 100_000, 366
_NAME = "cycle_counts"


@dataclass(frozen=True)
class Schedule:
    locations: int
    every_days: int
    next_ns: int  # from when the next one is due
    author: str

    def __post_init__(self) -> None:
        check_size(self.locations)
        if not 1 <= self.every_days <= _MOST_DAYS:
            raise InputError(f"cycle counts are from 1 to {_MOST_DAYS} days apart, not {self.every_days}")

    def due_after(self, now_ns: int) -> int:
        """Those that were missed are not made up for."""
        every_ns = self.every_days * DAY_NS
        return self.next_ns + max(0, (now_ns - self.next_ns) // every_ns + 1) * every_ns


def check_size(locations: int) -> None:
    if not 1 <= locations <= MOST_LOCATIONS:
        raise InputError(f"a cycle count has from 1 to {MOST_LOCATIONS} locations, not {locations}")


def stored(connection: Connection) -> Schedule | None:
    values = setting(connection, _NAME)
    return Schedule(**values) if values else None


def store(connection: Connection, schedule: Schedule | None) -> None:
    set_setting(connection, _NAME, schedule and asdict(schedule))
