"""`tokens`: which programs may use the API."""

from cyclopts import App

from steel_inventory.cli.options import AsJson, LedgerPlace, tell
from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import accounts
from steel_inventory.services.site_time import clock_of
from steel_inventory.services.tables import print_rows

tokens = App(name="tokens")


@tokens.command
def add(name: str, /, *, role: Role, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Make a token and print it. NAME goes on all that is done with it."""
    token = accounts.add_token(Ledger(ledger), OWNER, name, role)
    if as_json:
        print_rows([{"name": name, "role": role.value, "token": token}], as_json)
    else:
        print(token)
    tell("Keep it now: only its hash is stored.")


@tokens.command(name="list")
def list_tokens(*, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the tokens' names and roles."""
    opened = Ledger(ledger, create=False)
    found, clock = accounts.every_token(opened, OWNER), clock_of(opened)
    print_rows(
        [{"name": each.name, "role": each.role.value, "made": clock.shown(each.made_ns)} for each in found],
        as_json,
    )


@tokens.command
def remove(name: str, /, *, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Remove a token. It stops working at once."""
    accounts.remove_token(Ledger(ledger, create=False), OWNER, name)
