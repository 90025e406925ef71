"""`classify`: the item in colour and depth pairs."""

import argparse
from dataclasses import asdict
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_model, add_out, add_rig


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "classify", "identify the item in colour and depth pairs", run)
    parser.add_argument(
        "photos",
        nargs="+",
        type=Path,
        metavar="COLOR",
        help="NAME_color.* (with NAME_depth.png), or a folder",
    )
    add_out(parser)
    add_model(parser)
    add_rig(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from steel_inventory.cli.batch import Row, for_each_photo, with_reasons
    from steel_inventory.imaging.encoding import save_marked
    from steel_inventory.imaging.photos import read_frame
    from steel_inventory.perception.bars.drawing import captioned
    from steel_inventory.rigs.setup.file import read_rig

    classifier = read_rig(args.rig).classifier.load(args.model)

    def classify(path: Path) -> Row:
        frame = read_frame(path)
        result = classifier.classify(frame)
        row = asdict(result)
        if args.out:
            picture = captioned(
                frame.color, f"{result.item or ''} {result.status}", result.status == "identified"
            )
            row["marked"] = str(save_marked(args.out, path.stem, picture))
        return row

    def describe(row: Row) -> str:
        item = f"{row['item']} {row['probabilities'][row['item']]:.2f}, " if row["item"] else ""
        return with_reasons(item + row["status"], row["reasons"])

    return for_each_photo(args.photos, classify, describe, args.json, args.out)
