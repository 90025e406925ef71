"""The site's limits on visits. They are kept in the ledger, so that all rigs have the same."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.storage.database import set_setting, setting

_NAME = "work"
_DAY_S = 86_400
_RANGES = {
    "most_looks": (1, 10),
    "most_failures": (1, 10),
    "lease_s": (1, _DAY_S),
    "later_s": (0, _DAY_S),
    "record_wait_s": (0, _DAY_S),
}


@dataclass(frozen=True)
class WorkSettings:
    most_looks: int = 3  # at one location. A difference needs two, which leaves one for a doubt.
    most_failures: int = 3  # visits to one location that gave no look
    lease_s: float = 120
    later_s: float = 300  # before a blocked or disturbed location is tried again
    record_wait_s: float = 1800  # for a record that is in a rig's outbox

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name} must be from {least} to {most}, not {getattr(self, name)}")

    @staticmethod
    def of(connection: Connection) -> "WorkSettings":
        return WorkSettings(**setting(connection, _NAME) or {})

    def store(self, connection: Connection) -> None:
        set_setting(connection, _NAME, asdict(self))


def in_ns(seconds: float) -> int:
    return round(seconds * 1e9)
