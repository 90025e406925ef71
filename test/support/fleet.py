"""Driving a simulated rig through its ROS interfaces, and recording it as `ros2 bag record` would."""

from rclpy.action import ActionClient
from rosbags.rosbag2 import Writer
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
from std_srvs.srv import Trigger

from steel_inventory.action import Sweep
from steel_inventory.msg import Outcome
from steel_inventory.rigs.setup.graph import recorded_topics
from steel_inventory.srv import Simulate
from support.bags import STORE


def simulate(ros, namespace="", **fields):
    answer = ros.call(Simulate, f"{namespace}/simulator/set", **fields)
    assert answer.outcome.code == Outcome.OK
    return answer


def readiness(diagnostics, message, name="sweep"):
    """The values of the rig's newest report of its readiness, if that has this message."""
    reports = (array.status[0] for array in reversed(diagnostics))
    newest = next((status for status in reports if status.name == f"{name}: readiness"), None)
    return newest and newest.message == message and {value.key: value.value for value in newest.values}


class Fleet:
    def __init__(self, ros, namespace=""):
        self._ros, self._namespace, self.feedback = ros, namespace, []
        self._client = ActionClient(ros.probe, Sweep, f"{namespace}/sweep")
        self._resets = ros.probe.create_client(Trigger, f"{namespace}/sweep/reset")
        ros.wait_for(self._client.server_is_ready, "the sweep action")

    def send(self, location):
        self.feedback = feedback = []
        goal = Sweep.Goal(location=location)
        return self._ros.insist(
            lambda: self._client.send_goal_async(goal, lambda m: feedback.append(m.feedback)),
            "the goal's acceptance",
        )

    def reset(self):
        return self._ros.insist(lambda: self._resets.call_async(Trigger.Request()), "the reset").success

    def result(self, goal):
        return self._ros.end_of(goal, "the sweep's result")

    def sweep(self, location, faults=()):
        simulate(self._ros, self._namespace, location=location, faults=faults)
        return self.result(self.send(location)).result.inspection


class Recorder:
    def __init__(self, ros, rig_file):
        self.messages = []
        for topic in recorded_topics(rig_file):
            kind = {"image_raw": Image, "camera_info": CameraInfo, "inspection_records": String}.get(
                topic.rpartition("/")[2]
            )
            if kind is not None:
                name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
                ros.probe.create_subscription(
                    kind,
                    topic,
                    lambda raw, key=(f"/{topic}", name): self.messages.append((key, raw)),
                    100,
                    raw=True,
                )

    def count(self, ending):
        return sum(topic.endswith(ending) for (topic, _), _ in self.messages)

    def write(self, path, keep=lambda topic: True):
        with Writer(path, version=8) as writer:
            connections = {key: writer.add_connection(*key, typestore=STORE) for key in dict(self.messages)}
            for index, (key, raw) in enumerate(self.messages):
                if keep(key[0]):
                    writer.write(connections[key], index, raw)
        return path
