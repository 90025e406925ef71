"""The same nodes on simulated hardware: the AGV, or any rig file with simulated cameras."""

from launch import LaunchDescription

from steel_inventory.nodes.launching import rig_launch


def generate_launch_description() -> LaunchDescription:
    return rig_launch("sim", "sim_agv.yaml")
