"""What the launch files share.

`ros2 launch` runs under ROS's own Python, which has none of this package's libraries. So this module imports
nothing else of the package, and asks the `launch_plan` executable, which has them, what to start.
"""

import json
import os
import subprocess
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_path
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

_PACKAGE = "steel_inventory"
_RETRACT_SEC = "60"  # launch's own 5 s would kill the sweep with the arm half out


def rig_launch(name: str, default_file: str) -> Any:
    """A rig whose dead nodes respawn. `name` is its kind, or `sim` for any simulated rig."""
    arguments = [
        DeclareLaunchArgument(
            "rig_file", default_value=_shared("config", default_file), description="The rig's YAML file"
        ),
        DeclareLaunchArgument(
            "data_folder", default_value="", description="For the ledger, instead of the file's"
        ),
        _switch("one_process", "Run the rig's nodes together, which is quicker and smaller", default="true"),
    ]
    return _description(name, arguments, respawn=True, respawn_delay=1.0)


def replay_launch() -> Any:
    """It ends with the first node that does: the replay after its last frame, or one that failed."""
    arguments = [
        DeclareLaunchArgument("bag", description="A bag folder, or a .db3 or .mcap file"),
        DeclareLaunchArgument(
            "rig_file", default_value="", description="For gate limits, weights and models"
        ),
        DeclareLaunchArgument(
            "out", default_value="", description="A folder for results and marked pictures"
        ),
    ]
    return _description("replay", arguments, on_exit=_end_launch)


def _description(name: str, own_arguments: list[Any], **node_options: Any) -> Any:
    arguments = [
        *own_arguments,
        DeclareLaunchArgument("namespace", default_value="", description="For every node, topic and frame"),
        _switch("rviz", "Open RViz"),
        _switch("use_sim_time", "For `ros2 bag play --clock`"),
        DeclareLaunchArgument("record", default_value="", description="A new bag folder to record into"),
    ]

    def start(context: Any) -> list[Any]:
        values = {argument.name: context.launch_configurations[argument.name] for argument in arguments}
        plan = _plan(name, values)
        clock = {"use_sim_time": True} if values["use_sim_time"] == "true" else {}
        actions = [
            *_middleware_settings(plan["streams_pictures"]),
            *(_node(node, plan["namespace"], clock, node_options) for node in plan["nodes"]),
        ]
        if plan["record"]:
            command = ["ros2", "bag", "record", "--output", plan["record"], *plan["recorded_topics"]]
            actions.append(ExecuteProcess(cmd=command, output="screen"))
        if values["rviz"] == "true":
            options = ["-d", _shared("rviz", "steel_inventory.rviz"), "-f", plan["fixed_frame"]]
            actions.append(
                Node(package="rviz2", executable="rviz2", namespace=plan["namespace"], arguments=options)
            )
        return actions

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _switch(name: str, description: str, default: str = "false") -> Any:
    return DeclareLaunchArgument(
        name, default_value=default, choices=["true", "false"], description=description
    )


def _shared(folder: str, name: str) -> str:
    return str(get_package_share_path(_PACKAGE) / folder / name)


def _plan(name: str, values: dict[str, str]) -> Any:
    planner = os.path.join(get_package_prefix(_PACKAGE), "lib", _PACKAGE, "launch_plan")
    answer = subprocess.run(
        [planner, name, json.dumps(values)], capture_output=True, text=True, errors="replace"
    )
    if answer.returncode:
        raise RuntimeError(answer.stderr.strip() or f"{planner} ended with status {answer.returncode}")
    return json.loads(answer.stdout)


def _node(planned: dict[str, Any], namespace: str, clock: dict[str, bool], options: dict[str, Any]) -> Any:
    # Without a type, launch would read a path such as 2027 as a number.
    parameters = clock | {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in planned["parameters"].items()
    }
    return Node(
        package=_PACKAGE,
        executable=planned["executable"],
        name=None if planned["nodes"] else planned["name"],  # a name would go to every node in the process
        arguments=planned["nodes"],
        namespace=namespace,
        parameters=[parameters] if parameters else [],
        output="screen",
        sigterm_timeout=_RETRACT_SEC,
        **options,
    )


def _end_launch(event: Any, context: Any) -> Any:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} failed; its reason is above")  # so that launch exits with 1
    return None if context.is_shutdown else Shutdown(reason=f"{event.process_name} has finished")


def _middleware_settings(streams_pictures: bool) -> list[Any]:
    # A profile's transports override ROS's localhost setting, so that setting chooses the profile.
    local = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    local |= os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    name = ("fastdds" if streams_pictures else "fastdds_udp") + ("_localhost" if local else "")
    profile = _shared("config", f"{name}.xml")
    # Cyclone reads its list in order, so the site's own settings win.
    cyclone = [f"file://{_shared('config', 'cyclonedds.xml')}", os.environ.get("CYCLONEDDS_URI", "")]
    return [
        SetEnvironmentVariable(
            "FASTRTPS_DEFAULT_PROFILES_FILE", os.environ.get("FASTRTPS_DEFAULT_PROFILES_FILE", profile)
        ),
        SetEnvironmentVariable("CYCLONEDDS_URI", ",".join(filter(None, cyclone))),
    ]
