"""Checks a launch's arguments and prints what to start, as JSON. It runs under the nodes' Python."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.nodes.navigation import navigation_action
from steel_inventory.rigs.setup.description import BASE_FRAME, RigDescription
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.rigs.setup.graph import recorded_topics, replay_nodes, rig_nodes


def plan(launch_file: str, arguments: dict[str, str]) -> dict[str, Any]:
    def path(name: str) -> Path | None:
        return Path(arguments[name]).expanduser().absolute() if arguments.get(name) else None

    rig_file, namespace = path("rig_file"), arguments.get("namespace", "").strip("/")
    rig = read_rig(rig_file)
    if launch_file == "replay":
        nodes = replay_nodes({"type": "bag", "path": str(path("bag"))}, rig_file, path("out"))
        recorded, fixed_frame = ["inspections"], "camera_color_optical_frame"
    else:
        if rig_file is None:
            raise InputError("rig_file is empty")
        kind = None if launch_file in ("sim", "mission") else launch_file
        nodes = rig_nodes(rig_file, kind, path("data_folder"), arguments.get("one_process") != "false")
        recorded, fixed_frame = recorded_topics(rig_file), BASE_FRAME
        if launch_file == "sim" and not rig.is_simulated:
            raise InputError(f"{rig_file} has no simulated cameras")
        if launch_file == "mission" and not rig.mission:
            raise InputError(f"{rig_file} has no `mission` section")
        if rig.is_simulated and not namespace:
            namespace = "sim"  # on a real rig's topics, the simulation would drive the real arm
        # A node that would refuse its model for ever must stop the launch, not respawn.
        rig.own_classifier.load()
        rig.counter.load()
        if rig.mission:
            navigation_action(rig)
    if (bag := path("record")) and bag.exists():
        raise InputError(f"{bag} exists; record into a new folder")
    prefix = f"/{namespace}".rstrip("/")
    return {
        "namespace": namespace,
        "nodes": [asdict(node) for node in nodes],
        "streams_pictures": any(node.executable == "camera" for node in nodes)
        or bool(bag)
        or arguments.get("rviz") == "true",
        "record": str(bag or ""),
        "recorded_topics": [topic if topic.startswith("/") else f"{prefix}/{topic}" for topic in recorded],
        "fixed_frame": RigDescription(rig, namespace).frame(fixed_frame),
    }


if __name__ == "__main__":
    try:
        print(json.dumps(plan(sys.argv[1], json.loads(sys.argv[2]))))
    except (InputError, OSError) as error:
        sys.exit(str(error))
