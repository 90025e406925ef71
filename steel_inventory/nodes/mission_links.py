"""What a mission talks to: navigation, the lift, the sweep, and the signals between them."""

from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from steel_inventory.action import Sweep
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.status import Status
from steel_inventory.domain.visits import Visit
from steel_inventory.msg import Stowed
from steel_inventory.nodes.base import InventoryNode
from steel_inventory.nodes.goals import Action, SentGoal
from steel_inventory.nodes.joints import JointCommands, age_sec, fresh_position
from steel_inventory.nodes.navigation import Navigation
from steel_inventory.nodes.record_messages import reasons_in
from steel_inventory.rigs.mission.interlock import Heartbeat, Interlock
from steel_inventory.rigs.mission.lift import JointLift, NoLift
from steel_inventory.rigs.mission.ports import Lift, SweepEnd
from steel_inventory.rigs.mission.settings import PARKED_TOPIC, LiftSettings, MissionSettings
from steel_inventory.rigs.mission.visiting import Agv

_SIGNAL_SEC = 0.1
# Best effort hears any publisher. Only the newest message says anything of the present.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def connect_agv(node: InventoryNode, settings: MissionSettings) -> Agv:
    lift = _connect_lift(node, settings.lift) if settings.lift else NoLift()
    return Agv(settings, Navigation(node, settings), lift, _Sweeps(node), _connect_interlock(node, settings))


def _connect_interlock(node: InventoryNode, settings: MissionSettings) -> Interlock:
    arm, parked = node.rig.arm, node.create_publisher(Bool, PARKED_TOPIC, 1)
    interlock = Interlock(
        arm.fresh_sec, settings.vehicle_says_parked, lambda it: parked.publish(Bool(data=it))
    )

    def on_heartbeat(beat: Any) -> None:
        interlock.on_heartbeat(Heartbeat(beat.stowed, beat.reason, beat.locked), age_sec(beat, node))

    node.listen_apart(
        [
            (Stowed, "sweep/stowed", on_heartbeat, _NEWEST),
            (Bool, arm.parked_topic, lambda signal: interlock.on_vehicle_parked(signal.data), _NEWEST),
        ]
    )
    node.every_apart(_SIGNAL_SEC, interlock.repeat_signal)
    return interlock


def _connect_lift(node: InventoryNode, settings: LiftSettings) -> Lift:
    fresh_sec, commands = (
        node.rig.arm.fresh_sec,
        JointCommands(node, settings.trajectory_topic, settings.joint),
    )
    lift = JointLift(settings, commands.send, fresh_sec)

    def on_joint_state(state: Any) -> None:
        if (position := fresh_position(state, settings.joint, node, fresh_sec)) is not None:
            lift.on_position(position)

    # Other joints may come in messages of their own, so more than the newest is kept.
    node.listen_apart([(JointState, settings.joint_states_topic, on_joint_state, qos_profile_sensor_data)])
    return lift


class _Sweeps(Action):
    def __init__(self, node: InventoryNode) -> None:
        super().__init__(node, Sweep, "sweep")

    def start(self, visit: Visit) -> SentGoal[SweepEnd]:
        goal = Sweep.Goal(
            location=visit.location, stops_variant=visit.stops_variant, light_variant=visit.light_variant
        )
        return SentGoal(self, goal, _sweep_end)


def _sweep_end(_: int, result: Any) -> SweepEnd:
    inspection = result.inspection
    if not inspection.id:
        raise DeviceError("sweep aborted the goal without an inspection")
    return SweepEnd(inspection.id, reasons_in(inspection) if inspection.status == Status.MANUAL_CHECK else ())
