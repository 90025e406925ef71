"""`quality`: the gate's verdict on photos."""

import argparse
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_rig


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "quality", "say whether photos would pass the quality gate, and why", run)
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO_OR_DIR")
    parser.add_argument("--suggest", action="store_true", help="propose gate limits from a rig's good frames")
    add_rig(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
    from steel_inventory.imaging.photos import read_photo
    from steel_inventory.perception.quality.gate import judge
    from steel_inventory.rigs.setup.file import read_rig

    limits = read_rig(args.rig).gate
    if args.suggest:
        return _suggest(args)

    def describe(row: Row) -> str:
        verdict = "accepted" if row["accepted"] else "rejected"
        score = "none" if row["brisque"] is None else f"{row['brisque']:.1f}"
        return with_reasons(f"{verdict}, BRISQUE {score}, mean grey {row['mean']:.0f}", row["reasons"])

    return for_each_photo(
        args.photos, lambda path: judge(read_photo(path), limits).as_row(), describe, args.json
    )


def _suggest(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from steel_inventory.imaging.photos import find_photos, read_photo
    from steel_inventory.perception.quality.gate import GateLimits, judge
    from steel_inventory.perception.quality.suggestion import suggest_limits

    photos = tqdm(find_photos(args.photos), unit="photo", delay=1, leave=False)
    limits = suggest_limits([judge(read_photo(path), GateLimits()) for path in photos])
    lines = ["gate:", *(f"  {name}: {value:g}" for name, value in limits.model_dump().items())]
    print(limits.model_dump_json() if args.json else "\n".join(lines))
    return 0
