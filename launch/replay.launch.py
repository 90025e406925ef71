"""A bag through the gate and the camera, classifier and counter nodes. It ends after the last frame."""

from launch import LaunchDescription

from steel_inventory.nodes.launching import replay_launch


def generate_launch_description() -> LaunchDescription:
    return replay_launch()
