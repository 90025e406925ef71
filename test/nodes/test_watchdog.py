import signal
import subprocess
import sys

# PyDLL keeps the interpreter's lock during a call, as rclpy does while Fast DDS waits.
HANGING_NODE = """
import ctypes
import time

from steel_inventory.nodes import watchdog
from steel_inventory.nodes.base import InventoryNode, run

watchdog.HUNG_SEC = 5


def work_and_then_hang():
    time.sleep(watchdog.HUNG_SEC + 1)
    print("it has worked", flush=True)
    while True:
        ctypes.PyDLL(None).pause()


def create():
    node = InventoryNode("hanging")
    node.in_background(work_and_then_hang)
    return node


run(create)
"""


def test_a_node_ends_once_it_hangs_and_says_where(ros):
    command = [sys.executable, "-c", HANGING_NODE]
    ended = subprocess.run(command, env=ros.environment, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stdout) == (-signal.SIGALRM, "it has worked\n")
    assert "in work_and_then_hang" in ended.stderr
