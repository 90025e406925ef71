"""How many items a second a gateway takes, on a simulated belt that runs faster than the target."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from speed_table.bench import ROOT, Bench, Row
from speed_table.running_rig import running
from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.msg import Inspection
from steel_inventory.nodes.outputs import INSPECTIONS_QOS
from steel_inventory.rigs.setup.file import read_rig
from support.fleet import simulate

_ITEMS = ["insulator", "brace_band"] * 30
_WIDTHS_A_SECOND, _GAP_SEC = 1.3, 0.07
_LAST_STORED_WITHIN_SEC = 3.0


def rows(bench: Bench) -> Iterator[Row]:
    (rate, right, delay_sec), (_, right_then, _) = (
        _belt_run(bench.folder),
        _belt_run(bench.folder, bench.release),
    )
    yield Row(
        "Gateway",
        f"{rate:.2f} items a second, {right} of {len(_ITEMS)} identified, the last stored {delay_sec:.1f} s "
        f"after their capture; the release identifies {right_then} on the same belt",
        "3 a second",
        rate >= 3 and right == len(_ITEMS),
    )


def _belt_run(folder: Path, release: Path | None = None) -> tuple[float, int, float]:
    settings = read_rig(ROOT / "config/sim_gateway.yaml").model_dump(mode="json", exclude_unset=True)
    with running(folder, "then" if release else "now", settings, settings, release) as ros:
        heard = []
        ros.probe.create_subscription(
            Inspection, "inspections", lambda passage: heard.append((passage, time.time())), INSPECTIONS_QOS
        )
        ros.wait_for(lambda: "watching the belt" in ros.log)
        simulate(ros, belt_items=_ITEMS[:1])  # while it passes, the models finish loading
        ros.wait_for(lambda: heard, "the first passage")
        heard.clear()
        simulate(ros, belt_items=_ITEMS, belt_gap_sec=_GAP_SEC, belt_speed=[_WIDTHS_A_SECOND])
        while not simulate(ros).belt_is_clear:
            time.sleep(1)
        time.sleep(_LAST_STORED_WITHIN_SEC)
    passages, stored = zip(*heard, strict=True)
    captured = np.array([stamp_ns(passage) / 1e9 for passage in passages])
    found = [(each.status, each.direction, each.item) for each in passages]
    right = sum(min(found.count(("identified", "in", item)), _ITEMS.count(item)) for item in set(_ITEMS))
    return (len(passages) - 1) / np.ptp(captured), right, float(np.median((stored - captured)[-10:]))
