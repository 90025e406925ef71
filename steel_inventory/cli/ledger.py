"""`ledger`: looking after the database itself."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter, validators

from steel_inventory.cli.options import POSITIVE, AsJson, LedgerPlace, tell
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.storage import backup as backups
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import evidence_limit, upkeep
from steel_inventory.services.tables import print_rows

ledger = App(name="ledger")


@ledger.command
def status(*, place: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Show its size, and what waits to be forwarded."""
    print_rows([to_json(upkeep.status(opened := Ledger(place, create=False)))], as_json)
    if overrun := evidence_limit.overrun(opened):
        tell(f"warning: {overrun.sentence}")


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
    tell(f"{file}: {_records(backups.back_up(Ledger(place, create=False), file))}")


@ledger.command
def restore(file: Path, /, *, place: LedgerPlace = None) -> None:
    """Copy a backup into a new ledger."""
    tell(f"{_records(backups.restore(file, Ledger(place)))} restored")


@ledger.command
def forward(*, to: str | None = None, again: bool = False, place: LedgerPlace = None) -> None:
    """Send a rig's waiting records now.

    Args:
        to: The central ledger's URL. Default: that of its rig file.
        again: Also those that were sent before, if the central ledger lacks them, as after a restore.
    """
    tell(f"{_records(upkeep.forward(Ledger(place, create=False), to, again))} forwarded")


@ledger.command
def prune(
    *,
    limit_gb: Annotated[float | None, POSITIVE] = None,
    thin_signed: Annotated[bool | None, Parameter(negative="--no-thin-signed")] = None,
    keep_signed_days: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    place: LedgerPlace = None,
) -> None:
    """Remove the oldest settled pictures beyond the limit. What you give holds from now on.

    Args:
        limit_gb: At first it is 10.
        thin_signed: Beyond the limit, a signed line on which rigs agreed with the book keeps only its key
            pictures.
        keep_signed_days: Beyond the limit, pictures may go this long after their signature. At first it is
            0, which is never.
    """
    opened, limit_bytes = Ledger(place, create=False), limit_gb and max(1, round(limit_gb * 1e9))
    limit = evidence_limit.apply(
        opened, limit_bytes=limit_bytes, thin_signed=thin_signed, keep_signed_days=keep_signed_days
    )
    overrun = evidence_limit.overrun(opened)
    tell(f"Pictures beyond the limit are removed; {overrun.sentence if overrun else 'they are within it'}")
    kept = "the key pictures of lines that agree, and all others," if limit.thin_signed else "every picture"
    period = f"{limit.keep_signed_days} days" if limit.keep_signed_days else "ever"
    tell(f"Signed stock-takes keep {kept} for {period}.")


def _records(number: int) -> str:
    return "1 record" if number == 1 else f"{number} records"
