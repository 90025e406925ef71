"""What the launch files share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from steel_inventory.domain.errors import InputError
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.rigs.setup.graph import NodeSpec, recorded_topics, replay_nodes, rig_nodes

_PACKAGE = "steel_inventory"
_RETRACT_SEC = "60"  # launch's own 5 s would kill the sweep with the arm half out

Values = dict[str, str]


def rig_launch(kind: str | None, default_file: str) -> Any:
    """A rig whose dead nodes respawn. Without a `kind`, any simulated rig."""

    def actions(values: Values) -> list[Any]:
        rig_file = Path(values["rig_file"]).expanduser()
        nodes, rig = rig_nodes(rig_file, kind, _path(values["data_folder"])), read_rig(rig_file)
        if kind is None and not rig.is_simulated:
            raise InputError(f"{rig_file} has no simulated cameras")
        if rig.is_simulated and not values["namespace"].strip("/"):
            values["namespace"] = "sim"  # on a real rig's topics, the simulation would drive the real arm
        # A node that would refuse its model for ever must stop the launch, not respawn.
        rig.classifier.load()
        rig.counter.load()
        started = [_node(spec, values, respawn=True, respawn_delay=1.0) for spec in nodes]
        return started + _recorder(recorded_topics(rig_file), values)

    shipped = get_package_share_path(_PACKAGE) / "config" / default_file
    return _description(
        actions,
        DeclareLaunchArgument("rig_file", default_value=str(shipped), description="The rig's YAML file"),
        DeclareLaunchArgument(
            "data_folder", default_value="", description="For the ledger, instead of the file's"
        ),
    )


def replay_launch() -> Any:
    """It ends with the first node that does: the replay after its last frame, or one that failed."""

    def actions(values: Values) -> list[Any]:
        source = {"type": "bag", "path": str(Path(values["bag"]).expanduser().absolute())}
        nodes = replay_nodes(source, _path(values["rig_file"]), _path(values["out"]))
        return [
            *(_node(spec, values, on_exit=_end_launch) for spec in nodes),
            *_recorder(["inspections"], values),
        ]

    return _description(
        actions,
        DeclareLaunchArgument("bag", description="A bag folder, or a .db3 or .mcap file"),
        DeclareLaunchArgument(
            "rig_file", default_value="", description="For gate limits, weights and models"
        ),
        DeclareLaunchArgument(
            "out", default_value="", description="A folder for results and marked pictures"
        ),
    )


def _description(actions_for: Callable[[Values], list[Any]], *arguments: Any) -> Any:
    def actions(context: Any) -> list[Any]:
        values = context.launch_configurations
        return [*_transport_profile(), *actions_for(values), *_rviz(values)]

    return LaunchDescription(
        [
            *arguments,
            DeclareLaunchArgument("namespace", default_value="", description="For every node and topic"),
            DeclareLaunchArgument(
                "rviz", default_value="false", choices=["true", "false"], description="Open RViz"
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="false",
                choices=["true", "false"],
                description="For `ros2 bag play --clock`",
            ),
            DeclareLaunchArgument("record", default_value="", description="A new bag folder to record into"),
            OpaqueFunction(function=actions),
        ]
    )


def _path(text: str) -> Path | None:
    return Path(text).expanduser() if text else None


def _node(spec: NodeSpec, values: Values, **options: Any) -> Any:
    # Without a type, launch would read a path such as 2027 as a number.
    parameters = {
        k: ParameterValue(v, value_type=str) if isinstance(v, str) else v for k, v in spec.parameters.items()
    }
    if values["use_sim_time"] == "true":
        parameters["use_sim_time"] = True
    return Node(
        package=_PACKAGE,
        executable=spec.executable,
        name=spec.name,
        namespace=values["namespace"],
        parameters=[parameters] if parameters else [],
        output="screen",
        sigterm_timeout=_RETRACT_SEC,
        **options,
    )


def _rviz(values: Values) -> list[Any]:
    if values["rviz"] != "true":
        return []
    config = get_package_share_path(_PACKAGE) / "rviz" / "steel_inventory.rviz"
    return [
        Node(
            package="rviz2", executable="rviz2", namespace=values["namespace"], arguments=["-d", str(config)]
        )
    ]


def _recorder(topics: list[str], values: Values) -> list[Any]:
    if (bag := _path(values["record"])) is None:
        return []
    if bag.exists():
        raise InputError(f"{bag} exists; record into a new folder")
    prefix = f"/{values['namespace'].strip('/')}".rstrip("/")
    names = [topic if topic.startswith("/") else f"{prefix}/{topic}" for topic in topics]
    return [ExecuteProcess(cmd=["ros2", "bag", "record", "--output", str(bag), *names], output="screen")]


def _end_launch(event: Any, context: Any) -> Any:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} failed; its reason is above")  # so that launch exits with 1
    return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} has finished")


def _transport_profile() -> list[Any]:
    if "FASTRTPS_DEFAULT_PROFILES_FILE" in os.environ:
        return []
    # A profile's transports override ROS's localhost setting, so that setting chooses the profile.
    local = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    local |= os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    profile = (
        get_package_share_path(_PACKAGE) / "config" / ("fastdds_localhost.xml" if local else "fastdds.xml")
    )
    return [SetEnvironmentVariable("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))]
