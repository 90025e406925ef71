"""A stock-take by the simulated AGV or, given photos, a count of their bars, through the nodes."""

import argparse
import json
import math
import os
import random
import shlex
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.record_json import from_json
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.nodes.demo_fleet import run_mission, take_stock
from steel_inventory.nodes.processes import NodeProcesses
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER
from steel_inventory.rigs.setup.graph import replay_nodes, rig_nodes
from steel_inventory.services.demo_mission import (
    FAULTS,
    mission_summary,
    mission_table,
    start_mission_stock_take,
)
from steel_inventory.services.demo_report import save_overview, start_stock_take, table
from steel_inventory.services.reports import describe
from steel_inventory.services.tables import print_rows
from steel_inventory.simulation.shelves import MISSION_SHELVES

_CONFIG = Path(__file__).resolve().parents[2] / "config"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("photos", nargs="*", type=Path, metavar="PHOTO")
    parser.add_argument("--out", type=Path, default=Path("demo-output"), metavar="DIR")
    parser.add_argument("--mission", action="store_true", help="the AGV drives itself through 32 locations")
    args = parser.parse_args()
    if args.mission and args.photos:
        parser.error("--mission takes no photos")
    args.out.mkdir(parents=True, exist_ok=True)
    out = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H-%M-%S_"), dir=args.out))
    # A domain of its own keeps the demo away from any other ROS on this computer.
    os.environ |= {
        "ROS_DOMAIN_ID": str(random.randrange(1, 100)),
        "ROS_LOG_DIR": str(out.absolute() / "logs"),
    }
    log_path = out / "nodes.log"
    print(f"Starting the nodes (log: {log_path})", file=sys.stderr)
    try:
        with log_path.open("wb") as log, closing(NodeProcesses(os.environ, log)) as nodes:
            if args.photos:
                return _count_photos(args.photos, nodes, out)
            return _mission(nodes, out) if args.mission else _stock_take(nodes, out)
    except DeviceError as error:
        sys.exit(f"{log_path.read_text()}error: {error}")
    except KeyboardInterrupt:
        return 130


def _stock_take(nodes: NodeProcesses, out: Path) -> int:
    ledger = Ledger(out / PRACTICE_LEDGER)
    start_stock_take(ledger)
    nodes.start(rig_nodes(_CONFIG / "sim_agv.yaml", data_folder=out))
    take_stock(nodes)
    print_rows(table(ledger), as_json=False)
    print(f"\nOverview: {save_overview(ledger, out)}")
    _say_how_to_open(ledger)
    return 0


def _mission(nodes: NodeProcesses, out: Path) -> int:
    ledger = Ledger(out / PRACTICE_LEDGER)
    start_mission_stock_take(ledger)
    nodes.start(rig_nodes(_CONFIG / "sim_mission.yaml", data_folder=out))
    driving = run_mission(nodes, FAULTS)
    print_rows(mission_table(ledger), as_json=False)
    print(f"\n{driving}\n{mission_summary(ledger)}")
    print(f"Overview: {save_overview(ledger, out, MISSION_SHELVES)}")
    _say_how_to_open(ledger)
    return 0


def _say_how_to_open(ledger: Ledger) -> None:
    print(f"Open this stock-take in the page:\n  scripts/run serve --ledger {shlex.quote(ledger.name)}")


def _count_photos(photos: list[Path], nodes: NodeProcesses, out: Path) -> int:
    nodes.start(replay_nodes({"type": "photos", "paths": [str(path.absolute()) for path in photos]}, out=out))
    name, status = nodes.first_to_exit(math.inf) or ("", 1)
    results = out / "inspections.jsonl"
    if name != "replay" or not results.exists():
        raise DeviceError(f"the {name} node failed")
    for row in map(json.loads, results.read_text().splitlines()):
        print(describe(from_json(Inspection, row)))
        for view in row["views"]:
            print(f"  gate: {'; '.join(view['gate']['reasons']) or 'accepted'}\n  picture: {view['marked']}")
    return status


if __name__ == "__main__":
    sys.exit(main())
