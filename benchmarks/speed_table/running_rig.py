"""A rig's nodes beside the simulator, from this checkout or from the release."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from speed_table.bench import ROOT
from steel_inventory.rigs.setup.graph import NodeSpec, rig_nodes
from support.rigs import domain

Settings = dict[str, Any]


@contextmanager
def running(
    folder: Path, name: str, rig: Settings, world: Settings, release: Path | None = None
) -> Iterator[Any]:
    """The release's nodes run on today's interfaces, which have all of its fields."""
    own = folder / name
    own.mkdir()
    (own / "rig.yaml").write_text(json.dumps(rig | {"data_folder": str(own)}))
    (own / "world.yaml").write_text(json.dumps(world))
    nodes = [
        node for node in rig_nodes(own / "rig.yaml", one_process=not release) if node.name != "simulator"
    ]
    with domain(own, "fastdds_localhost.xml") if release else domain(own) as ros:
        ros.nodes.start([NodeSpec("simulator", "simulator", {"rig_file": str(own / "world.yaml")})])
        os.chdir(release or ROOT)  # where Python looks for the package first
        ros.nodes.start(nodes)
        os.chdir(ROOT)
        yield ros
