"""`users`: who may use the page."""

import argparse
import getpass
import sys

from steel_inventory.cli.arguments import Commands, add_command, add_ledger
from steel_inventory.domain.errors import InputError


def add_parser(commands: Commands) -> None:
    group = commands.add_parser("users", help="manage the page's accounts").add_subparsers(
        metavar="ACTION", required=True
    )
    add = add_command(
        group, "add", "add an account, or change its password; asks, or reads standard input", _add
    )
    remove = add_command(group, "remove", "remove an account; what it entered stays", _remove)
    for parser in (add, remove):
        parser.add_argument("name", metavar="NAME")
    for parser in (add, remove, add_command(group, "list", "list the accounts", _list)):
        add_ledger(parser)


def _add(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.accounts import users
    from steel_inventory.ledger.storage.database import Ledger

    password = getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if sys.stdin.isatty() and password != getpass.getpass("Again: "):
        raise InputError("the two passwords differ")
    print(f"{users.set_password(Ledger(args.ledger), args.name, password).name} can log in", file=sys.stderr)


def _remove(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.accounts import users
    from steel_inventory.ledger.storage.database import Ledger

    users.remove(Ledger(args.ledger, create=False), args.name)


def _list(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.accounts import users
    from steel_inventory.ledger.storage.database import Ledger

    with Ledger(args.ledger, create=False).reading() as connection:
        sys.stdout.writelines(f"{name}\n" for name in users.names(connection))
