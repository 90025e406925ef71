"""`replay`: a bag through the gate, the classifier and the counter, without ROS."""

import argparse
import json
from contextlib import closing
from pathlib import Path

from steel_inventory.cli.arguments import Commands, add_command, add_json, add_model, add_out, add_rig


def add_parser(commands: Commands) -> None:
    parser = add_command(commands, "replay", "inspect the frames of a ROS 2 bag", run)
    parser.add_argument("bag", type=Path, metavar="BAG", help="a bag folder, or a .db3 or .mcap file")
    add_out(parser)
    add_model(parser)
    add_rig(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from steel_inventory.cli.batch import print_line
    from steel_inventory.devices.bag import BagCamera
    from steel_inventory.rigs.inspector import Inspector
    from steel_inventory.rigs.replay import replay
    from steel_inventory.rigs.report import describe, report
    from steel_inventory.rigs.setup.file import read_rig

    rig = read_rig(args.rig)
    failed = False
    with closing(BagCamera(args.bag)) as camera:
        inspector = Inspector(rig.classifier.load(args.model), rig.counter.load())
        inspections = replay(camera, rig.gate, inspector, camera.records)
        for inspection in tqdm(inspections, total=len(camera.records) or camera.frames, delay=1, leave=False):
            row = report(inspection, args.out)
            failed |= inspection.conclusion.status == "error"
            print_line(json.dumps(row) if args.json else describe(row))
    return int(failed)
