"""Each rig's nodes, listed once. The launch files, the demo and the tests all start from these lists."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steel_inventory.devices.bag_topics import RECORDS_TOPIC
from steel_inventory.domain.errors import InputError
from steel_inventory.rigs.setup.file import Rig, read_rig

_ALWAYS_APART = ("simulator", "mission")


@dataclass(frozen=True)
class NodeSpec:
    executable: str
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    nodes: tuple[str, ...] = ()  # for the `rig` executable: those that it runs. `name` is the first of them.


def replay_nodes(
    source: dict[str, Any], rig_file: Path | None = None, out: Path | None = None
) -> list[NodeSpec]:
    """`source` is the camera's, as in a rig file: a bag or photos."""
    shared = {"rig_file": str(rig_file.absolute())} if rig_file else {}
    own = {"out": str(out.absolute())} if out else {}
    if source["type"] == "bag":
        own["bag"] = source["path"]
    return [
        NodeSpec("camera", "camera", shared | {f"source.{key}": value for key, value in source.items()}),
        NodeSpec("classifier", "classifier", shared),
        NodeSpec("bar_counter", "bar_counter", shared),
        NodeSpec("replay", "replay", shared | own),
    ]


def rig_nodes(
    rig_file: Path, kind: str | None = None, data_folder: Path | None = None, one_process: bool = True
) -> list[NodeSpec]:
    """One for each process, the rig's own first. A fault in the file is raised here, before any starts."""
    rig = read_rig(rig_file)
    if not rig.cameras or kind not in (None, rig.kind):
        raise InputError(f"{rig_file}: expected cameras and `kind: {kind or rig.kind}`")
    shared = {"rig_file": str(rig_file.absolute())}
    if data_folder:
        shared["data_folder"] = str(data_folder.absolute())
    main = "sweep" if rig.kind == "agv" else rig.kind
    helpers = ["classifier", "bar_counter", *["light"] * bool(rig.light), *["simulator"] * rig.is_simulated]
    helpers += ["mission"] * bool(rig.mission)
    nodes = [
        NodeSpec(main, main, shared),
        *(NodeSpec("camera", camera.name, shared) for camera in rig.cameras),
        *(NodeSpec(name, name, shared) for name in helpers),
    ]
    return _in_one_process(nodes, rig) if one_process else nodes


def _in_one_process(nodes: list[NodeSpec], rig: Rig) -> list[NodeSpec]:
    """A camera that is fed by topics stays apart: it takes in every frame, and would hold up the others."""
    on_topics = {camera.name for camera in rig.cameras if camera.source.type == "topics"}
    apart = [node for node in nodes if node.name in on_topics or node.executable in _ALWAYS_APART]
    together = [node for node in nodes if node not in apart]
    names = (f"camera:{node.name}" if node.executable == "camera" else node.name for node in together)
    return [NodeSpec("rig", together[0].name, together[0].parameters, tuple(names)), *apart]


def recorded_topics(rig_file: Path) -> list[str]:
    """What a bag needs to replay to the same inspections, and to show why one failed."""
    pairs = ("color/image_raw", "color/camera_info", "aligned_depth_to_color/image_raw")
    cameras = [f"{camera.name}/{topic}" for camera in read_rig(rig_file).cameras for topic in pairs]
    return ["inspections", RECORDS_TOPIC, *cameras, "/diagnostics", "/tf", "/tf_static"]
