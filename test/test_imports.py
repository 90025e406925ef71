"""Imports point one way, and only the nodes know ROS."""

import ast
from pathlib import Path

import steel_inventory

PACKAGE = Path(steel_inventory.__file__).parent
# A folder imports only from the rows below its own.
LAYERS = [
    {"nodes", "cli", "web", "api"},
    {"services", "simulation", "learning"},
    {"rigs", "ledger"},
    {"perception", "devices"},
    {"imaging"},
    {"domain"},
]
# The few steps within a row: `serve` starts the page, the page mounts the API, and so on.
SIDEWAYS = {
    ("cli", "web"),
    ("web", "api"),
    ("services", "simulation"),
    ("learning", "simulation"),
}
INTERFACES = ("msg", "srv", "action")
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
    for path in PACKAGE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (
                    (path.relative_to(PACKAGE), (prefix + each.name).split(".")) for each in node.names
                )


def may_import(importer, imported):
    rows = {folder: index for index, layer in enumerate(LAYERS) for folder in layer}
    if imported in INTERFACES:
        return importer == "nodes"
    return importer == imported or rows[imported] > rows[importer] or (importer, imported) in SIDEWAYS


def importers(is_wanted):
    return {path.parts[0] for path, name in imports() if is_wanted(name[0])}


def test_every_folder_has_its_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set().union(*LAYERS)
    assert [path.name for path in PACKAGE.glob("*.py")] == ["__init__.py"]


def test_imports_point_down():
    ours = [(path, name) for path, name in imports() if name[0] == "steel_inventory"]
    assert len(ours) > 500
    assert [(path, name) for path, name in ours if not may_import(path.parts[0], name[1])] == []


def test_only_nodes_import_ros_and_only_learning_pytorch():
    assert importers(lambda name: name.startswith(ROS) or name.endswith(("_msgs", "_srvs"))) == {"nodes"}
    assert importers(lambda name: name in ("torch", "timm", "torchvision", "onnx")) == {"learning"}
