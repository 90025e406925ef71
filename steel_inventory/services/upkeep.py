"""Looking after a ledger's database."""

from dataclasses import dataclass

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger import pruning
from steel_inventory.ledger.storage import entries, forwarding
from steel_inventory.ledger.storage.backup import is_empty
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting


@dataclass(frozen=True)
class LedgerStatus:
    ledger: str
    practice: bool
    records: int
    pictures_mb: float
    limit_mb: float
    central: str | None
    waiting: int | None  # to be forwarded


def is_for_practice(ledger: Ledger) -> bool:
    with ledger.reading() as connection:
        return bool(setting(connection, "practice"))


def status(ledger: Ledger) -> LedgerStatus:
    with ledger.reading() as connection:
        central = setting(connection, "central")
        return LedgerStatus(
            ledger=ledger.name,
            practice=bool(setting(connection, "practice")),
            records=entries.count(connection),
            pictures_mb=round(pruning.stored_bytes(connection) / 1e6, 1),
            limit_mb=round(pruning.limit_bytes(connection) / 1e6, 1),
            central=central,
            waiting=forwarding.waiting(connection) if central else None,
        )


def prepare(ledger: Ledger, for_practice: bool) -> None:
    with ledger.writing() as connection:
        if not is_empty(connection):
            raise InputError(f"{ledger.name} is already in use")
        set_setting(connection, "practice", for_practice or None)


def forward(ledger: Ledger, to: str | None, again: bool = False) -> int:
    """From then on, the ledger feeds that central one. `again` also sends what that one has lost."""
    with ledger.reading() as connection:
        place = to or setting(connection, "central")
    if not place:
        raise InputError(f"{ledger.name} has no central ledger; give --to")
    central = Ledger(place, create=False)
    if again:
        forwarding.queue_what_it_lacks(ledger, central)
    sent = forwarding.forward(ledger, central)
    with ledger.writing() as connection:
        set_setting(connection, "central", central.name)
    return sent
