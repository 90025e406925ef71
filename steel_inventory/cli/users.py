"""`users`: who may use the page."""

import getpass
import sys

from cyclopts import App

from steel_inventory.cli.options import LedgerPlace, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.accounts import users as accounts
from steel_inventory.ledger.storage.database import Ledger

users = App(name="users")


@users.command
def add(name: str, /, *, ledger: LedgerPlace = None) -> None:
    """Add an account, or change its password. It asks for the password, or reads standard input."""
    password = getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if sys.stdin.isatty() and password != getpass.getpass("Again: "):
        raise InputError("the two passwords differ")
    tell(f"{accounts.set_password(Ledger(ledger), name, password).name} can log in")


@users.command
def remove(name: str, /, *, ledger: LedgerPlace = None) -> None:
    """Remove an account. What it entered stays."""
    accounts.remove(Ledger(ledger, create=False), name)


@users.command(name="list")
def list_accounts(*, ledger: LedgerPlace = None) -> None:
    """List the accounts."""
    with Ledger(ledger, create=False).reading() as connection:
        sys.stdout.writelines(f"{name}\n" for name in accounts.names(connection))
