"""`users`: who may use the page."""

import getpass
import sys

from cyclopts import App

from steel_inventory.cli.options import AsJson, LedgerPlace, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.roles import OWNER, Role
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import accounts
from steel_inventory.services.tables import print_rows

users = App(name="users")


@users.command
def add(name: str, /, *, role: Role | None = None, ledger: LedgerPlace = None) -> None:
    """Add an account, or change its password. It asks for the password, or reads standard input.

    Args:
        role: By default a new account is a controller, and an old one keeps its role.
    """
    password = getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if sys.stdin.isatty() and password != getpass.getpass("Again: "):
        raise InputError("the two passwords differ")
    person = accounts.set_password(Ledger(ledger), OWNER, name, password, role)
    tell(f"{person.name} can log in, as {person.role}")


@users.command(name="role")
def set_role(name: str, role: Role, /, *, ledger: LedgerPlace = None) -> None:
    """Change an account's role."""
    accounts.set_role(Ledger(ledger, create=False), OWNER, name, role)


@users.command
def remove(name: str, /, *, ledger: LedgerPlace = None) -> None:
    """Remove an account. What it entered stays."""
    accounts.remove(Ledger(ledger, create=False), OWNER, name)


@users.command(name="list")
def list_accounts(*, roles: bool = False, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the accounts' names.

    Args:
        roles: With their roles.
    """
    everyone = accounts.everyone(Ledger(ledger, create=False), OWNER)
    if roles or as_json:
        print_rows(to_json(everyone), as_json)
    else:
        sys.stdout.writelines(f"{person.name}\n" for person in everyone)
