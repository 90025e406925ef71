"""Imports point one way, and only the nodes know ROS."""

import ast
from pathlib import Path

import steel_inventory

PACKAGE = Path(steel_inventory.__file__).parent
# A folder may import from its own row and from those below. Modules at the top of the package come last.
LAYERS = [
    {"nodes"},
    {"cli"},
    {"web", "rig", "training"},
    {"inspection", "devices", "evaluation"},
    {"ledger", "synthetic"},
    {"quality", "counting", "classifying"},
]
ROS = (
    "rclpy",
    "launch",
    "ament_index",
    "message_filters",
    "cv_bridge",
    "builtin_interfaces",
    "rcl_interfaces",
)


def imports():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (
                    (path.relative_to(PACKAGE), (prefix + each.name).split(".")) for each in node.names
                )


def depth(folder):
    if folder in ("msg", "srv", "action"):
        return 0
    return next((index for index, layer in enumerate(LAYERS) if folder in layer), len(LAYERS))


def test_every_folder_has_its_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set().union(*LAYERS)


def test_imports_point_down():
    ours = [(path, name) for path, name in imports() if name[0] == "steel_inventory"]
    assert len(ours) > 500
    assert [(path, name) for path, name in ours if depth(name[1]) < depth(path.parts[0])] == []


def test_only_nodes_import_ros_and_only_training_pytorch():
    def importers(is_wanted):
        return {path.parts[0] for path, name in imports() if is_wanted(name[0])}

    assert importers(lambda name: name.startswith(ROS) or name.endswith(("_msgs", "_srvs"))) == {"nodes"}
    assert importers(lambda name: name in ("torch", "timm", "torchvision", "onnx")) == {"training"}
