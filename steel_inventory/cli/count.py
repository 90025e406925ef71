"""`count`: bar ends in photos."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_model, add_out, positive_number
from steel_inventory.domain.bars import SHAPES, Region


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "count", "count the bar ends in photos", run)
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO_OR_DIR")
    parser.add_argument(
        "--roi", type=_region, metavar="X,Y,W,H", help="count only the bars centred in this box"
    )
    parser.add_argument("--bar-size", type=float, metavar="PX", help="a bar's width, instead of finding it")
    parser.add_argument("--shape", choices=SHAPES, help="the bars' shape, instead of finding it")
    parser.add_argument(
        "--focal", type=positive_number, metavar="PX", help="with depth, gives the size in mm"
    )
    parser.add_argument("--length", type=float, metavar="M", help="the bars' length, to give their weight")
    parser.add_argument(
        "--size-mm", type=float, metavar="MM", help="weigh by this size, not the measured one"
    )
    add_out(parser)
    add_model(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
    from steel_inventory.domain.counting_area import CountingArea
    from steel_inventory.domain.errors import InputError
    from steel_inventory.domain.frames import Frame
    from steel_inventory.domain.lens import Intrinsics
    from steel_inventory.domain.validation import validated
    from steel_inventory.imaging.encoding import save_marked
    from steel_inventory.imaging.photos import read_frame, read_photo
    from steel_inventory.perception.bars.counter import BarCounter
    from steel_inventory.perception.bars.drawing import draw_marks

    given = {"region": args.roi, "bar_size_px": args.bar_size, "shape": args.shape}
    area = validated(CountingArea, given | {"length_m": args.length, "size_mm": args.size_mm}, "count")
    if args.size_mm and not args.length:
        raise InputError("--size-mm is for the weight, which needs --length too")
    if args.length and not (args.focal or args.size_mm):
        raise InputError("a weight needs the bars' size too: give --size-mm, or --focal and a depth picture")
    counter = BarCounter.load(args.model)

    def with_depth(path: Path) -> Frame:
        frame = read_frame(path)
        if frame.depth is None:
            raise InputError("--focal needs NAME_color.* with NAME_depth.png beside it")
        height, width = frame.depth.shape
        return replace(frame, intrinsics=Intrinsics(args.focal, args.focal, width / 2, height / 2))

    def count(path: Path) -> Row:
        frame = with_depth(path) if args.focal else Frame(read_photo(path))
        result = counter.count(frame, area)
        row = {"status": result.status, "count": result.count, **asdict(result)}
        if args.out:
            row["marked"] = str(save_marked(args.out, path.stem, draw_marks(frame.color, result, args.roi)))
        return row

    def describe(row: Row) -> str:
        amount = "no bars" if row["count"] is None else f"{row['count']} {row['shape']}, {row['status']}"
        lines = [_describe_bundle(bundle) for bundle in row["bundles"]]
        wanted = len(lines) > 1 or args.focal or args.length
        return "\n  ".join([with_reasons(amount, row["reasons"]), *(lines if wanted else ())])

    return for_each_photo(args.photos, count, describe, args.json, args.out)


def _describe_bundle(bundle: dict[str, Any]) -> str:
    parts = [f"bundle at {','.join(map(str, bundle['box']))}: {bundle['count']} {bundle['shape']}"]
    for name, unit in (("size", "mm"), ("weight", "kg")):
        if (value := bundle[f"{name}_{unit}"]) is not None:
            uncertainty = bundle[f"{name}_uncertainty_{unit}"]
            parts.append(f"{value:g} ± {uncertainty:g} {unit}" if uncertainty else f"{value:g} {unit}")
    return ", ".join(parts)


def _region(text: str) -> Region:
    try:
        return Region(*(int(part) for part in text.split(",")))
    except (ValueError, TypeError):
        raise argparse.ArgumentTypeError("must be four whole numbers: X,Y,W,H") from None
