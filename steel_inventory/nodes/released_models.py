"""A model node's models, which follow the releases that its rig has fetched."""

from collections.abc import Callable
from pathlib import Path

from steel_inventory.domain.fleet import ModelKind
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.services.fleet.model_folder import RigModelFolder
from steel_inventory.services.fleet.model_slot import Loaded, ModelSlot

_LOOK_EVERY_SEC = 2.0


def folder_of(node: InventoryNode) -> RigModelFolder | None:
    """None for a node that runs without a rig."""
    return RigModelFolder.of(node.rig, node.get_parameter("use_sim_time").value) if node.rig.cameras else None


def following_releases(
    node: InventoryNode, kind: ModelKind, load: Callable[[Path | None], tuple[Loaded, str]]
) -> ModelSlot[Loaded]:
    slot = ModelSlot(kind, load, folder_of(node), node.rig.takes_released_models, node.get_logger().info)

    def load_before_it_is_needed() -> None:
        while not node.stopping.wait(_LOOK_EVERY_SEC):
            slot.get()

    node.in_background(load_before_it_is_needed)
    return slot
