import os
import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray

from steel_inventory.rigs.setup.graph import NodeSpec


def segments_of(process):
    """The shared memory that a node has made: it holds the lock files open."""
    opened = (os.path.realpath(link) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return [Path(path.removesuffix("_el")) for path in opened if path.endswith("_el") and "_port" not in path]


def test_the_next_node_removes_a_killed_nodes_shared_memory_and_no_other(ros):
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
    ros.nodes.start(NodeSpec("camera", name, {"source.type": "simulated"}) for name in ("killed", "spared"))
    ros.wait_for(lambda: len({array.status[0].name for array in diagnostics}) == 2)
    (abandoned,), (in_use,) = (segments_of(process) for process in ros.nodes.running.values())
    assert abandoned.stat().st_size >= 24 * 2**20
    for segment in (abandoned, in_use):
        os.utime(f"{segment}_el", (time.time() - 60,) * 2)

    ros.nodes.running["killed"].kill()
    ros.exit_status("killed")
    ros.nodes.start([NodeSpec("camera", "killed", {"source.type": "simulated"})])
    ros.wait_for(lambda: not abandoned.exists(), "the clean-up")
    assert in_use.exists()
