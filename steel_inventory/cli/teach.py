"""`teach`: add an item from a few captures."""

import argparse
import sys
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_model


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "teach", "add an item to the classifier from about ten captures", run)
    parser.add_argument("item", metavar="ITEM")
    parser.add_argument("captures", type=Path, metavar="DIR", help="NAME_color.* with NAME_depth.png")
    parser.add_argument("--replace", action="store_true", help="forget what was taught of this item before")
    add_model(parser)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.imaging.photos import find_photos
    from steel_inventory.perception.items.site_changes import teach

    captures = find_photos([args.captures])
    folder = teach(args.item, captures, args.model, args.replace)
    print(
        f"{args.item}: {len(captures)} captures taught to {folder}. Restart running nodes.", file=sys.stderr
    )
    return 0
