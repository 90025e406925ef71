import fcntl
import mmap
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from diagnostic_msgs.msg import DiagnosticArray

from steel_inventory.nodes.shared_memory import hold_abandoned_ports
from steel_inventory.rigs.setup.graph import NodeSpec


def largest_segment_of(process):
    """Of those that a node has made. It holds their lock files open, as it does those of ports."""
    opened = (file.path for file in psutil.Process(process.pid).open_files())
    locks = (path for path in opened if re.fullmatch(r"/dev/shm/fast[a-z]+_[0-9a-f]{16}_el", path))
    return max((Path(lock.removesuffix("_el")) for lock in locks), key=lambda segment: segment.stat().st_size)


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


def test_a_dead_nodes_port_is_held_only_while_another_process_still_writes_to_it(tmp_path):
    with ExitStack() as stack:
        for number, is_mapped, is_alive in (7411, True, False), (7413, False, False), (7415, True, True):
            port = stack.enter_context((tmp_path / f"fastrtps_port{number}").open("w+b"))
            lock = stack.enter_context((tmp_path / f"fastrtps_port{number}_el").open("wb"))
            port.truncate(100)
            if is_mapped:
                stack.enter_context(mmap.mmap(port.fileno(), 0))
            if is_alive:
                fcntl.flock(lock, fcntl.LOCK_EX)
        held = [stack.enter_context(lock) for lock in hold_abandoned_ports(tmp_path)]
        assert [lock.name for lock in held] == [str(tmp_path / "fastrtps_port7411_el")]
        assert not hold_abandoned_ports(tmp_path)
