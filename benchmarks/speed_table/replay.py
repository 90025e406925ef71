"""Whether the nodes' memory stays level over a long bag."""

from collections.abc import Iterator

from speed_table import full_frames
from speed_table.bench import Bench, Row
from steel_inventory.msg import Inspection
from steel_inventory.nodes.outputs import INSPECTIONS_QOS
from steel_inventory.rigs.setup.graph import replay_nodes
from support.bags import camera_messages, write_bag
from support.rigs import domain, memory_mb

_FRAMES, _TO_SPARE = 300, 20  # so that the nodes are still there at the last reading


def rows(bench: Bench) -> Iterator[Row]:
    frame = full_frames.frame_of("A-01", "down_2", 0.75)
    bag = write_bag(
        bench.folder / "bag", camera_messages([(frame.color, frame.depth)] * (_FRAMES + _TO_SPARE))
    )
    with domain(bench.folder, "fastdds_localhost.xml") as ros:
        results, memory = ros.collect(Inspection, "inspections", INSPECTIONS_QOS), []
        ros.nodes.start(replay_nodes({"type": "bag", "path": str(bag)}))
        for done in range(_FRAMES // 10, _FRAMES + 1, _FRAMES // 10):
            ros.wait_for(lambda done=done: len(results) >= done)
            memory.append(memory_mb(ros))
    yield Row(
        f"The memory of a replay of {_FRAMES} full frames",
        f"{memory[0]:,.0f} MB after a tenth, {memory[-1]:,.0f} MB at the end",
    )
