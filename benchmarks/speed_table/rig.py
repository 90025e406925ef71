"""A sweep through the nodes, and the rig's memory and idle load.

The cameras read full frames from bags, so that drawing them costs no time. The simulator plays the arm.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speed_table import full_frames
from speed_table.bench import Bench, Row
from speed_table.running_rig import running
from steel_inventory.simulation.shelves import shelf_at
from steel_inventory.srv import Step
from support.fleet import Fleet
from support.rigs import memory_mb, processes

_TIMED = ["A-02", "C-01", "C-02"]  # a layer, a stack and a heap
_WARMING_UP = _FOR_MEMORY = "A-03"
_IDLE_SEC = 10
_BARE_GATE_AND_MODELS = """
import sys, time
from pathlib import Path
import cv2
from steel_inventory.classifying.classifier import Classifier
from steel_inventory.counting.counter import BarCounter
from steel_inventory.devices.bag import BagCamera
from steel_inventory.quality.gate import GateLimits, judge

cv2.setNumThreads(1)
counter, classifier, limits = BarCounter.load(), Classifier(), GateLimits(max_brisque=45)
front, *down = (BagCamera(Path(path)) for path in sys.argv[2:])
for _ in range(int(sys.argv[1])):
    looks = [front.grab(0) for _ in range(2)]
    views = [looks[0], *(camera.grab(0) for camera in down for _ in range(7))]
    start = time.perf_counter()
    for view in views:
        judge(view.color, limits), classifier.classify(view)
    for look in looks:
        counter.count(look)
    print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class _Agv:
    sweep_sec: float
    sweep_cpu_sec: float
    peak_mb: float
    rest_mb: float
    idle_percent: float
    hearing_percent: float


def rows(bench: Bench) -> Iterator[Row]:
    full_frames.record(bench.folder, [_WARMING_UP, *_TIMED, _FOR_MEMORY])
    full_frames.teach(bench.folder / "site")
    bare_sec, armless_sec = _bare_sec(bench), _armless_sec(bench.folder)
    now, then = _agv(bench.folder), _agv(bench.folder, bench.release)

    yield Row(
        "A sweep at 1080p through the nodes, with pieces and labels, and no arm to wait for",
        f"{armless_sec:.2f} s: {armless_sec / bare_sec:.2f} times the release's bare gate and models "
        f"({bare_sec:.2f} s)",
        "0.7 times",
        armless_sec / bare_sec <= 0.7,
    )
    yield Row(
        "The same from an AGV's goal to its result, with the arm's eight moves at 5 m/s",
        f"{now.sweep_sec:.2f} s, {now.sweep_sec / bare_sec:.2f} times, and {now.sweep_cpu_sec:.2f} s of CPU; "
        f"the release, without pieces or labels, {then.sweep_sec:.2f} s and {then.sweep_cpu_sec:.2f} s",
    )
    yield Row(
        "The rig's memory (PSS), at rest and at its peak",
        f"{now.rest_mb:,.0f} and {now.peak_mb:,.0f} MB; "
        f"the release {then.rest_mb:,.0f} and {then.peak_mb:,.0f}",
        "800 and 1,100 MB",
        now.rest_mb <= 800 and now.peak_mb <= 1100,
    )
    yield Row(
        "The rig, idle",
        f"{now.idle_percent:.1f} % of a core; the release {then.idle_percent:.1f} %",
        "3 %",
        now.idle_percent <= 3,
    )
    yield Row(
        "The same, hearing joint states and two signals at 40 Hz each",
        f"{now.hearing_percent:.1f} % of a core; the release {then.hearing_percent:.1f} %",
    )


def _bare_sec(bench: Bench) -> float:
    bags = [bench.folder / camera.name for camera in full_frames.RIG.cameras]
    printed = bench.python("-c", _BARE_GATE_AND_MODELS, 1 + len(_TIMED), *bags, checkout=bench.release)
    return sum(map(float, printed.split()[1:])) / len(_TIMED)


def _armless_sec(folder: Path) -> float:
    """The hand-placed frame takes the same views through the same code, as fast as it is asked."""
    settings = _settings(folder) | {"kind": "manual_rig"}
    settings["location"]["xyz_m"][0] -= full_frames.RIG.stops_m[0]  # its first stop is at 0
    with running(folder, "armless", settings, world={"kind": "manual_rig"}) as ros:
        ros.wait_for(lambda: "the rig is ready" in ros.log)

        def sweep(location: str) -> Any:
            steps = [ros.call(Step, "manual_rig/step", location=location) for _ in full_frames.RIG.stops_m]
            return _checked(steps[-1].inspection, location)

        sweep(_WARMING_UP)
        return _timed(ros, sweep)[0]


def _agv(folder: Path, release: Path | None = None) -> _Agv:
    settings = _settings(folder)
    if release:
        del settings["location"], settings["classifier"]
    with running(folder, "then" if release else "now", settings, {"arm": settings["arm"]}, release) as ros:
        fleet = Fleet(ros)
        ros.wait_for(lambda: ros.probe.count_subscribers("arm_controller/joint_trajectory"), "the arm")

        def sweep(location: str) -> Any:
            inspection = fleet.result(fleet.send(location)).result.inspection
            assert inspection.status != "manual_check", inspection.reasons
            return inspection if release else _checked(inspection, location)

        sweep(_WARMING_UP)
        sweep_sec, sweep_cpu_sec = _timed(ros, sweep)
        # Reading the memory takes time, so it gets a sweep of its own.
        done, peak_mb = fleet.send(_FOR_MEMORY).get_result_async(), 0.0
        while not done.done():
            peak_mb = max(peak_mb, memory_mb(ros))
            time.sleep(0.02)
        time.sleep(2)
        hearing_percent, rest_mb = _busy_percent(ros), memory_mb(ros)
        ros.nodes.running.pop("simulator").kill()
        return _Agv(sweep_sec, sweep_cpu_sec, peak_mb, rest_mb, _busy_percent(ros), hearing_percent)


def _settings(folder: Path) -> dict[str, Any]:
    settings = full_frames.RIG.model_dump(mode="json", exclude_unset=True)
    for camera in settings["cameras"]:
        camera["source"] = {"type": "bag", "path": str(folder / camera["name"])}
    settings["arm"] |= {"speed_m_per_sec": 5, "settle_sec": 0}
    kept = {name: settings[name] for name in ("cameras", "location", "light", "gate", "counting", "arm")}
    return kept | {"classifier": {"site": str(folder / "site")}}


def _checked(inspection: Any, location: str) -> Any:
    """A quick sweep that skipped its work must not count."""
    found = inspection.item, inspection.location_read, len(inspection.findings), inspection.count > 0
    assert found == (shelf_at(location).item, location, 30, True), (found, inspection.reasons)
    return inspection


def _timed(ros: Any, sweep: Callable[[str], Any]) -> tuple[float, float]:
    """The mean time of a sweep, and its mean CPU time in the rig."""
    cpu_sec, start = _cpu_sec(ros), time.perf_counter()
    for location in _TIMED:
        sweep(location)
    return (time.perf_counter() - start) / len(_TIMED), (_cpu_sec(ros) - cpu_sec) / len(_TIMED)


def _cpu_sec(ros: Any) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes(ros).values())


def _busy_percent(ros: Any) -> float:
    before = _cpu_sec(ros)
    time.sleep(_IDLE_SEC)
    return 100 * (_cpu_sec(ros) - before) / _IDLE_SEC
