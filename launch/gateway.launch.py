"""A conveyor's or a door's rig."""

from launch import LaunchDescription

from steel_inventory.nodes.launching import rig_launch


def generate_launch_description() -> LaunchDescription:
    return rig_launch("gateway", "gateway.yaml")
