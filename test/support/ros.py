"""A ROS domain for one test: node processes, and a probe that listens and calls."""

import itertools
import os
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
import rclpy
from filelock import FileLock, Timeout
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from steel_inventory.nodes.processes import NodeProcesses

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SEC = 120.0
_ASK_AGAIN_SEC = 8.0
_DOMAIN_IDS = range(215, 232)  # their ports lie above those that Linux hands out by itself
_NEXT_DOMAIN_ID = itertools.cycle(_DOMAIN_IDS)


@contextmanager
def unused_domain_id():
    """One that no other test on this computer holds. The demo picks its own from 1 to 99."""
    for _ in range(len(_DOMAIN_IDS)):
        domain_id = next(_NEXT_DOMAIN_ID)
        lock = FileLock(
            Path(tempfile.gettempdir()) / f"steel_inventory_test_domain_{os.getuid()}_{domain_id}.lock"
        )
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            continue
        with held:
            yield domain_id
        return
    pytest.fail("every test domain is in use")


class Domain:
    def __init__(self, domain_id, log_path):
        self.environment = os.environ | {"ROS_DOMAIN_ID": str(domain_id), "ROS_LOG_DIR": str(log_path.parent)}
        self._log_path, self._log = log_path, log_path.open("ab")
        self.nodes = NodeProcesses(self.environment, self._log)
        self._context = rclpy.Context()
        rclpy.init(context=self._context, domain_id=domain_id, signal_handler_options=SignalHandlerOptions.NO)
        self.probe = rclpy.create_node("probe", context=self._context)
        self.probe.stopping = threading.Event()  # so that it can use the nodes' own clients
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.probe)
        self._clients = {}
        self._changed, self._closed = threading.Condition(), False
        self._spinner = threading.Thread(target=self._spin, daemon=True)
        self._spinner.start()

    @property
    def log(self):
        return self._log_path.read_text()

    def collect(self, kind, topic, qos=100):
        """A list that fills with the topic's messages."""
        messages = []
        self.probe.create_subscription(kind, topic, messages.append, qos)
        return messages

    def wait_until_all_heard(self):
        """What is published before discovery is lost, and a missed announcement repeats only after 3 s."""
        for topic in (subscription.topic_name for subscription in self.probe.subscriptions):
            self.wait_for(partial(self.probe.count_publishers, topic), f"a publisher of {topic}")

    def wait_for(self, condition, what="the condition", meanwhile=lambda: None):
        deadline = time.monotonic() + PATIENCE_SEC
        while not (value := condition()):
            if time.monotonic() > deadline:
                pytest.fail(f"timed out waiting for {what}\n{self.log}")
            next_turn = time.monotonic() + 0.2
            meanwhile()
            with self._changed:
                if value := self._changed.wait_for(condition, max(0, next_turn - time.monotonic())):
                    break  # it may hold only for a moment
        return value

    def result_of(self, future, what="an answer"):
        self.wait_for(future.done, what)
        return future.result()

    def in_the_executor(self, call):
        """rclpy's action client drops an answer that comes while another thread still notes the request."""
        return self.result_of(self._executor.create_task(call), "the probe's executor")

    def end_of(self, goal, what):
        return self.result_of(self.in_the_executor(goal.get_result_async), what)

    def insist(self, ask, what):
        """For a node that has just been restarted: until DDS forgets the dead one, a request may go there."""
        asked, last = [], 0.0

        def ask_again():
            nonlocal last
            if time.monotonic() - last > _ASK_AGAIN_SEC:
                last = time.monotonic()
                asked.append(self.in_the_executor(ask))

        return self.wait_for(lambda: [future for future in asked if future.done()], what, ask_again)[
            0
        ].result()

    def call(self, kind, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.probe.create_client(kind, name)
        client = self._clients[name]
        self.wait_for(client.service_is_ready, name)
        return self.result_of(client.call_async(kind.Request(**fields)), name)

    def exit_status(self, name):
        process = self.nodes.running[name]
        self.wait_for(lambda: process.poll() is not None, f"{name} to exit")
        return process.returncode

    def close(self):
        self.nodes.close()
        self._closed = True
        self._executor.wake()
        self._spinner.join()
        # Fast DDS now and then hangs in teardown, which must not hang the test run.
        teardown = threading.Thread(
            target=lambda: (self.probe.destroy_node(), self._context.shutdown()), daemon=True
        )
        teardown.start()
        teardown.join(10)
        self._log.close()

    def _spin(self):
        while not self._closed:
            self._executor.spin_once(0.2)
            with self._changed:
                self._changed.notify_all()
