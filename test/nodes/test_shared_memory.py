import os
import time
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray

from steel_inventory.rigs.setup.graph import NodeSpec


def largest_segment_of(process):
    """Of the shared memory that a node has made, whose lock files it holds open."""
    opened = (os.path.realpath(link) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    segments = (Path(path.removesuffix("_el")) for path in opened if path.endswith("_el"))
    return max(segments, key=lambda segment: segment.stat().st_size)


def test_the_next_node_removes_a_killed_nodes_shared_memory_and_no_other(ros):
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
    ros.nodes.start(NodeSpec("camera", name, {"source.type": "simulated"}) for name in ("killed", "spared"))
    ros.wait_for(lambda: len({array.status[0].name for array in diagnostics}) == 2)
    abandoned, in_use = map(largest_segment_of, ros.nodes.running.values())
    assert abandoned.stat().st_size >= 24 * 2**20
    for segment in (abandoned, in_use):
        os.utime(f"{segment}_el", (time.time() - 60,) * 2)

    ros.nodes.running["killed"].kill()
    ros.exit_status("killed")
    ros.nodes.start([NodeSpec("camera", "next", {"source.type": "simulated"})])
    ros.wait_for(lambda: "next" in {array.status[0].name for array in diagnostics})
    assert (abandoned.exists(), in_use.exists()) == (False, True)
