"""What ROS needs of the package: light launch files, a true package.xml, and its executables."""

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]
NODES = ROOT / "steel_inventory/nodes"
FROM_ROS = {"ament_index_python", "launch", "launch_ros", "message_filters", "rclpy"}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def libraries_behind(path, seen):
    """The top-level packages that a file imports, itself or through this package's modules."""
    seen.add(path)
    for name in imported_by(path):
        parts = name.split(".")
        if parts[0] != "steel_inventory":
            yield parts[0]
            continue
        for length in range(1, len(parts) + 1):
            module = ROOT.joinpath(*parts[:length])
            for file in (module / "__init__.py", module.with_suffix(".py")):
                if file.exists() and file not in seen:
                    yield from libraries_behind(file, seen)


@pytest.mark.parametrize("name", ["agv", "gateway", "manual_rig", "replay", "sim"])
def test_a_launch_file_imports_only_what_ros_brings(name):
    libraries = set(libraries_behind(ROOT / f"launch/{name}.launch.py", set()))
    assert libraries - sys.stdlib_module_names == {"ament_index_python", "launch", "launch_ros"}


def test_the_check_of_imports_follows_the_packages_own_modules():
    assert {"platformdirs", "pydantic"} <= set(libraries_behind(NODES / "launch_plan.py", set()))


def test_package_xml_names_every_ros_package_in_use():
    declared = {tag.text for tag in ElementTree.parse(ROOT / "package.xml").getroot() if "depend" in tag.tag}
    imported = {name.partition(".")[0] for path in NODES.glob("*.py") for name in imported_by(path)}
    used = {name for name in imported if name in FROM_ROS or name.endswith(("_msgs", "_srvs", "_interfaces"))}
    for path in ROOT.glob("interfaces/*/*"):
        used |= set(re.findall(r"^(\w+)/\w+", path.read_text(), re.MULTILINE))
    assert len(used) > 10
    assert (used | {"ros2bag", "ros2launch", "rviz2"}) - declared == set()


def test_every_node_is_installed_as_an_executable():
    programs = {path.stem for path in NODES.glob("*.py") if '__name__ == "__main__"' in path.read_text()}
    listed = re.search(r"set\(executables\s([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert set(listed.split()) == programs - {"demo"}
