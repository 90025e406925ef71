"""`rigs`: how the rigs that report to a ledger are."""

from cyclopts import App

from steel_inventory.cli.options import AsJson, LedgerPlace, actor, tell
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import site_time
from steel_inventory.services.fleet import health
from steel_inventory.services.fleet.rows import rig_row
from steel_inventory.services.tables import print_rows

rigs = App(name="rigs")


@rigs.command(name="list")
def list_rigs(*, place: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Show each rig's health, last contact, waiting records and models."""
    ledger = Ledger(place, create=False)
    clock = site_time.clock_of(ledger)
    rows = [rig_row(rig, clock) for rig in health.every_rig(ledger)]
    if not rows:
        tell(f"No rig has reported to {ledger.name}.")
    for row in () if as_json else rows:
        row["models"] = [
            f"{each['kind']} {each['hash'][:8]}{' (behind)' * each['is_behind']}" for each in row["models"]
        ]
    print_rows(rows, as_json, ("rig", "health", "last_contact", "waiting", "models", "remarks"))


@rigs.command
def forget(rig: str, /, *, place: LedgerPlace = None) -> None:
    """Take a rig that is out of service off the list. Its records stay."""
    health.forget(Ledger(place, create=False), actor(""), rig)
    tell(f"{rig} is off the list until it reports again.")
