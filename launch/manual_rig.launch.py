"""The hand-placed frame. The operator runs `ros2 run steel_inventory console` beside it."""

from launch import LaunchDescription

from steel_inventory.nodes.launching import rig_launch


def generate_launch_description() -> LaunchDescription:
    return rig_launch("manual_rig", "manual_rig.yaml")
