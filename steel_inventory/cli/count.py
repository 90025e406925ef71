"""`count`: bar ends in photos."""

import argparse
from dataclasses import asdict
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_model, add_out
from steel_inventory.counting.result import SHAPES, Region


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "count", "count the bar ends in photos", run)
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO_OR_DIR")
    parser.add_argument(
        "--roi", type=_region, metavar="X,Y,W,H", help="count only the bars centred in this box"
    )
    parser.add_argument("--bar-size", type=float, metavar="PX", help="a bar's width, instead of finding it")
    parser.add_argument("--shape", choices=SHAPES, help="the bars' shape, instead of finding it")
    add_out(parser)
    add_model(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
    from steel_inventory.counting.area import CountingArea
    from steel_inventory.counting.counter import BarCounter
    from steel_inventory.counting.drawing import draw_marks
    from steel_inventory.files import save_marked
    from steel_inventory.frames import Frame
    from steel_inventory.photos import read_photo
    from steel_inventory.validation import validated

    area = validated(
        CountingArea, {"region": args.roi, "bar_size_px": args.bar_size, "shape": args.shape}, "count"
    )
    counter = BarCounter.load(args.model)

    def count(path: Path) -> Row:
        photo = read_photo(path)
        result = counter.count(Frame(photo), area)
        row = {"status": result.status, "count": result.count, **asdict(result)}
        if args.out:
            row["marked"] = str(save_marked(args.out, path.stem, draw_marks(photo, result, args.roi)))
        return row

    def describe(row: Row) -> str:
        amount = "no bars" if row["count"] is None else f"{row['count']} {row['shape']}, {row['status']}"
        return with_reasons(amount, row["reasons"])

    return for_each_photo(args.photos, count, describe, args.json, args.out)


def _region(text: str) -> Region:
    try:
        return Region(*(int(part) for part in text.split(",")))
    except (ValueError, TypeError):
        raise argparse.ArgumentTypeError("must be four whole numbers: X,Y,W,H") from None
