"""The AGV's rig: cameras, light, models and the Sweep action."""

from launch import LaunchDescription

from steel_inventory.nodes.launching import rig_launch


def generate_launch_description() -> LaunchDescription:
    return rig_launch("agv", "agv.yaml")
