"""An AGV that drives itself: its rig and the Mission action. By default, the simulated one."""

from launch import LaunchDescription

from steel_inventory.nodes.launching import rig_launch


def generate_launch_description() -> LaunchDescription:
    return rig_launch("mission", "sim_mission.yaml")
