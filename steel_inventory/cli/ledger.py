"""`ledger`: looking after the database itself."""

import argparse
import sys
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_ledger, positive_number
from steel_inventory.domain.errors import InputError


def add_parser(commands: Commands) -> None:
    summary = "back up, restore and forward a ledger"
    group = commands.add_parser("ledger", help=summary).add_subparsers(metavar="ACTION", required=True)
    status = add_command(group, "status", "show its size, and what waits to be forwarded", _status)
    add_json(status)
    create = add_command(group, "create", "make an empty ledger", _create)
    create.add_argument(
        "--practice", action="store_true", help="for simulated rigs and bags, and not for real ones"
    )
    backup = add_command(group, "backup", "write records and pictures to one file", _backup)
    restore = add_command(group, "restore", "copy a backup into a new ledger", _restore)
    for parser in (backup, restore):
        parser.add_argument("file", type=Path, metavar="FILE")
    forward = add_command(group, "forward", "send a rig's waiting records now", _forward)
    forward.add_argument("--to", metavar="URL", help="default: the central ledger of its rig file")
    prune = add_command(group, "prune", "remove the oldest settled pictures beyond the limit", _prune)
    prune.add_argument("--limit-gb", type=positive_number, help="from now on; at first it is 10")
    for parser in (status, create, backup, restore, forward, prune):
        add_ledger(parser)


def _status(args: argparse.Namespace) -> None:
    from sqlalchemy import func, select

    from steel_inventory.ledger.storage import evidence, forwarding, schema
    from steel_inventory.ledger.storage.database import Ledger, setting
    from steel_inventory.services.tables import print_rows

    ledger = Ledger(args.ledger, create=False)
    with ledger.reading() as connection:
        central = setting(connection, "central")
        row = {
            "ledger": ledger.name,
            "practice": bool(setting(connection, "practice")),
            "records": connection.scalar(select(func.count()).select_from(schema.records)),
            "pictures_mb": round(evidence.stored_bytes(connection) / 1e6, 1),
            "limit_mb": round(evidence.limit_bytes(connection) / 1e6, 1),
            "central": central,
            "waiting": central and forwarding.waiting(connection),
        }
    print_rows([row], args.json)


def _create(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.storage.backup import is_empty
    from steel_inventory.ledger.storage.database import Ledger, set_setting

    ledger = Ledger(args.ledger)
    with ledger.writing() as connection:
        if not is_empty(connection):
            raise InputError(f"{ledger.name} is already in use")
        set_setting(connection, "practice", args.practice or None)
    print(f"{ledger.name} is ready", file=sys.stderr)


def _backup(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.storage.backup import back_up
    from steel_inventory.ledger.storage.database import Ledger

    print(f"{args.file}: {back_up(Ledger(args.ledger, create=False), args.file)} records", file=sys.stderr)


def _restore(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.storage.backup import restore
    from steel_inventory.ledger.storage.database import Ledger

    print(f"{restore(args.file, Ledger(args.ledger))} records restored", file=sys.stderr)


def _forward(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
    from steel_inventory.ledger.storage.forwarding import forward

    ledger = Ledger(args.ledger, create=False)
    with ledger.reading() as connection:
        central = args.to or setting(connection, "central")
    if not central:
        raise InputError(f"{ledger.name} has no central ledger; give --to")
    target = Ledger(central, create=False)
    print(f"{forward(ledger, target)} records forwarded", file=sys.stderr)
    with ledger.writing() as connection:
        set_setting(connection, "central", target.name)


def _prune(args: argparse.Namespace) -> None:
    from steel_inventory.ledger.storage.database import Ledger, set_setting
    from steel_inventory.ledger.storage.evidence import prune

    ledger = Ledger(args.ledger, create=False)
    if args.limit_gb:
        with ledger.writing() as connection:
            set_setting(connection, "evidence_limit_bytes", max(1, round(args.limit_gb * 1e9)))
    excess = prune(ledger)
    state = f"those that must be kept exceed it by {excess / 1e6:.1f} MB" if excess else "they are within it"
    print(f"Pictures beyond the limit are removed; {state}", file=sys.stderr)
