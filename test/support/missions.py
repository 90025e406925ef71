"""One simulated AGV on missions, with a computer and a network of its own, and a person who tends it."""

import signal
from dataclasses import replace
from pathlib import Path

import psutil
from action_msgs.msg import GoalStatusArray
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

from steel_inventory.action import Mission
from steel_inventory.msg import MissionState, Outcome
from steel_inventory.rigs.setup.graph import rig_nodes
from steel_inventory.srv import Simulate

SMALL_AGV = Path(__file__).with_name("endurance_agv.yaml")
_LATCHED = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SIGNALS_HZ = 15.0


class MissionAgv:
    def __init__(self, ros, folder, data_folder, name="agv", settings=""):
        self.ros, self.name, self.data_folder = ros, name, data_folder
        rig_file = folder / "rig.yaml"
        rig_file.write_text(f"{SMALL_AGV.read_text()}name: {name}\ndata_folder: {data_folder}\n{settings}\n")
        self._nodes = {node.name: node for node in rig_nodes(rig_file)}
        simulator = self._nodes["simulator"]
        self._nodes["simulator"] = replace(
            simulator, parameters=simulator.parameters | {"rate_hz": _SIGNALS_HZ}
        )
        ros.nodes.start(self._nodes.values())
        self.state, self.sweep_goals = MissionState(), set()
        ros.probe.create_subscription(MissionState, "mission/state", self._on_state, _LATCHED)
        ros.probe.create_subscription(GoalStatusArray, "sweep/_action/status", self._on_goals, _LATCHED)
        self._missions = ActionClient(ros.probe, Mission, "mission")
        self._simulator = ros.probe.create_client(Simulate, "simulator/set")
        self._triggers = {
            name: ros.probe.create_client(Trigger, name)
            for name in ("sweep/reset", "mission/pause", "mission/resume", "mission/cancel")
        }

    def send(self, **fields):
        self.ros.wait_for(self._missions.server_is_ready, "the mission action")
        goal = Mission.Goal(**fields)
        return self.ros.insist(lambda: self._missions.send_goal_async(goal), "the mission's acceptance")

    def call(self, name):
        return self.ros.insist(lambda: self._triggers[name].call_async(Trigger.Request()), name)

    def wait_for_step(self, step, reason_code=None):
        def is_there():
            return self.state.step == step and reason_code in (None, self.state.reason_code)

        self.ros.wait_for(is_there, f"the step {step}")

    def kill(self, name):
        """And start it again, as launch would."""
        self.ros.nodes.running[name].kill()
        self.ros.nodes.running[name].wait()
        self.ros.nodes.start([self._nodes[name]])

    def restart_the_hung(self):
        """The names of the nodes that their watchdog has ended. They are started again, as launch would."""
        hung = [name for name, process in self.ros.nodes.running.items() if process.poll() == -signal.SIGALRM]
        self.ros.nodes.start(self._nodes[name] for name in hung)
        return hung

    def world(self, *faults):
        request = Simulate.Request(faults=faults)
        self.ros.wait_for(self._simulator.service_is_ready, "the simulator")
        answer = self.ros.insist(lambda: self._simulator.call_async(request), "the simulator's answer")
        assert answer.outcome.code == Outcome.OK
        return answer

    def memory_mb(self):
        """What the product's processes have to themselves, which no other process can change."""
        running = (process for name, process in self.ros.nodes.running.items() if name != "simulator")
        memories = (psutil.Process(process.pid).memory_info() for process in running)
        return sum(memory.rss - memory.shared for memory in memories) / 1e6

    def _on_state(self, state):
        self.state = state

    def _on_goals(self, goals):
        self.sweep_goals |= {bytes(goal.goal_info.goal_id.uuid) for goal in goals.status_list}
