"""`doctor`: check a rig's file, models and devices."""

import argparse
import json
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json


def add_parser(commands: Commands) -> None:
    parser = add_command(
        commands, "doctor", "check a rig's file, models, cameras and light; stop its nodes first", run
    )
    parser.add_argument("rig_file", type=Path, metavar="RIG_FILE")
    parser.add_argument(
        "--out", type=Path, default=Path("doctor-output"), metavar="DIR", help="for the pictures"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.services.doctor import examine_rig

    failed = False
    for check in examine_rig(args.rig_file, args.out):
        failed |= check.status == "failed"
        print(
            json.dumps(check._asdict()) if args.json else f"{check.status:8}{check.name}: {check.message}",
            flush=True,
        )
    return int(failed)
