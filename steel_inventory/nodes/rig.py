"""A rig's nodes in one process, where they share their libraries and hand each other frames in memory.

Each argument is a node: `sweep classifier camera:front camera:down_1`.
"""

import sys
from importlib import import_module

from rclpy.utilities import remove_ros_args

from steel_inventory.domain.errors import InputError
from steel_inventory.nodes.base import InventoryNode, run_together

_NODE_CLASSES = {
    "sweep": "SweepNode",
    "gateway": "GatewayNode",
    "manual_rig": "ManualRigNode",
    "camera": "CameraNode",
    "classifier": "ClassifierNode",
    "bar_counter": "BarCounterNode",
    "light": "LightNode",
}


def _create(argument: str) -> InventoryNode:
    executable, _, name = argument.partition(":")
    if executable not in _NODE_CLASSES or bool(name) != (executable == "camera"):
        raise InputError(f"'{argument}' is not one of {', '.join(_NODE_CLASSES)}; a camera is camera:NAME")
    node_class = getattr(import_module(f"steel_inventory.nodes.{executable}"), _NODE_CLASSES[executable])
    node: InventoryNode = node_class(name, shares_its_process=True) if name else node_class()
    return node


def _create_all() -> list[InventoryNode]:
    if not (arguments := remove_ros_args(sys.argv)[1:]):
        raise InputError("name the nodes to run, such as: sweep classifier bar_counter camera:front")
    return [_create(argument) for argument in arguments]


if __name__ == "__main__":
    run_together(_create_all)
