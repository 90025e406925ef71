"""`ledger`: looking after the database itself."""

from pathlib import Path
from typing import Annotated

from cyclopts import App

from steel_inventory.cli.options import POSITIVE, AsJson, LedgerPlace, tell
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.storage import backup as backups
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import upkeep
from steel_inventory.services.tables import print_rows

ledger = App(name="ledger")


@ledger.command
def status(*, place: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Show its size, and what waits to be forwarded."""
    print_rows([to_json(upkeep.status(Ledger(place, create=False)))], as_json)


@ledger.command
def create(*, practice: bool = False, place: LedgerPlace = None) -> None:
    """Make an empty ledger.

    Args:
        practice: It is for simulated rigs and bags, and not for real ones.
    """
    upkeep.prepare(opened := Ledger(place), practice)
    tell(f"{opened.name} is ready")


@ledger.command
def backup(file: Path, /, *, place: LedgerPlace = None) -> None:
    """Write records and pictures to one file."""
    tell(f"{file}: {backups.back_up(Ledger(place, create=False), file)} records")


@ledger.command
def restore(file: Path, /, *, place: LedgerPlace = None) -> None:
    """Copy a backup into a new ledger."""
    tell(f"{backups.restore(file, Ledger(place))} records restored")


@ledger.command
def forward(*, to: str | None = None, place: LedgerPlace = None) -> None:
    """Send a rig's waiting records now.

    Args:
        to: The central ledger's URL. Default: that of its rig file.
    """
    tell(f"{upkeep.forward(Ledger(place, create=False), to)} records forwarded")


@ledger.command
def prune(*, limit_gb: Annotated[float | None, POSITIVE] = None, place: LedgerPlace = None) -> None:
    """Remove the oldest settled pictures beyond the limit.

    Args:
        limit_gb: The limit from now on. At first it is 10.
    """
    excess = upkeep.prune(Ledger(place, create=False), limit_gb)
    state = f"those that must be kept exceed it by {excess / 1e6:.1f} MB" if excess else "they are within it"
    tell(f"Pictures beyond the limit are removed; {state}")
