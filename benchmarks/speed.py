"""Every speed and memory figure, side by side in one run.

scripts/run python benchmarks/speed.py [ROW…]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import cv2
import numpy as np
import page_speed

from steel_inventory.devices.image_messages import stamp_ns
from steel_inventory.domain.frames import Frame
from steel_inventory.learning.synthetic.bundle_picture import draw_bundle
from steel_inventory.learning.synthetic.clutter import draw_clutter
from steel_inventory.msg import Inspection
from steel_inventory.nodes.outputs import INSPECTIONS_QOS
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.quality.brisque import brisque
from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.perception.runtime import RuntimeSettings
from steel_inventory.rigs.setup.graph import NodeSpec, replay_nodes
from steel_inventory.simulation.pictures import exposed, measured, rendered
from support.bags import camera_messages, write_bag
from support.fleet import Fleet, simulate
from support.rigs import domain, memory_mb, processes, start_rig
from support.ros import ROOT

Rows = Iterator[tuple[str, str]]
_TURNS, _SWEEPS, _ITEMS, _USUAL_FRAMES = 15, 6, 60, 30
# `cv2.quality` needs OpenCV's contrib build, which cannot share a process with the plain one.
_THEIR_BRISQUE = """
import sys, time
sys.path.insert(0, sys.argv[1])
import cv2
cv2.setNumThreads(1)
picture = cv2.imread(sys.argv[2])
for _ in sys.stdin:
    start = time.perf_counter()
    cv2.quality.QualityBRISQUE_computeFeatures(picture)
    print(time.perf_counter() - start, flush=True)
"""


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def typical(job: Callable[[], object]) -> float:
    return float(np.median([seconds(job) for _ in range(_TURNS)]))


def full_size(view: str) -> Frame:
    rng = np.random.default_rng(0)
    color, depth = rendered("bars", view)
    depth = cv2.resize(depth, (1920, 1080), interpolation=cv2.INTER_NEAREST)
    return Frame(exposed(cv2.resize(color, (1920, 1080)), 0.8, rng), measured(depth, rng), simulated=True)


def gate(folder: Path) -> Rows:
    color = full_size("forward").color
    cv2.imwrite(str(folder / "frame.png"), color)
    install = [
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--target",
        folder,
        "opencv-contrib-python-headless",
    ]
    subprocess.run([sys.executable, *install], check=True, stdout=sys.stderr)
    command = [sys.executable, "-c", _THEIR_BRISQUE, folder, folder / "frame.png"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as theirs:
        turns = []
        for _ in range(_TURNS):
            print(file=theirs.stdin, flush=True)
            turns.append((float(theirs.stdout.readline()), seconds(lambda: brisque(color))))
    slow, ours = np.median(turns, axis=0)
    yield "BRISQUE, 1080p, one thread", f"{ours * 1e3:.0f} ms: {slow / ours:.1f} times as fast as cv2.quality"


def count(_: Path) -> Rows:
    counter = BarCounter.load(runtime=RuntimeSettings(threads=2))
    for bars, bar_px in ((120, 80), (400, 45), (1500, 24)):
        rng = np.random.default_rng(1)
        photo = Frame(draw_bundle(rng, draw_clutter(rng, 1600, 1200), "round", bars, bar_px, rough=False)[0])
        time_ms = 1e3 * typical(lambda photo=photo: counter.count(photo))
        yield f"Count 1600×1200 with {bars} bars of {bar_px} px", f"{time_ms:.0f} ms"


def sweep(folder: Path) -> Rows:
    """The cameras read full frames from bags, so that making pictures costs no time."""
    front, down = full_size("forward"), full_size("down1_stop3")
    counter, classifier, limits = BarCounter.load(), Classifier(), GateLimits(max_brisque=45)
    bare = 30 * typical(lambda: (judge(down.color, limits), classifier.classify(down)))
    bare += 2 * typical(lambda: counter.count(front))
    for name, frame, grabs in (("front", front, 2), ("down", down, 7)):
        write_bag(
            folder / name,
            camera_messages([(frame.color, frame.depth)] * grabs * _SWEEPS, color="bgr8"),
            "sqlite3",
        )
    cameras = ["{name: front, looks: front, source: {type: bag, path: front}}"]
    cameras += [f"{{name: down_{n}, source: {{type: bag, path: down}}}}" for n in range(4)]
    settings = f"""cameras: [{", ".join(cameras)}]
light: {{dimmer: {{type: simulated}}}}
gate: {{max_brisque: 45}}
counting: {{camera: front}}
arm: {{speed_m_per_sec: 5, settle_sec: 0, fresh_sec: 2}}"""
    with domain(folder) as ros:
        start_rig(ros, folder, settings)
        ros.nodes.start([NodeSpec("simulator", "simulator", {"rig_file": str(folder / "rig.yaml")})])
        fleet, results, times = Fleet(ros), [], []
        ros.wait_for(lambda: ros.probe.count_publishers("joint_states"), "the arm")
        for _ in range(_SWEEPS - 1):
            times.append(seconds(lambda: results.append(fleet.sweep("A-01"))))
        # Reading the memory takes time, so it gets a sweep of its own.
        done, memory = fleet.send("A-01").get_result_async(), []
        ros.wait_for(done.done, meanwhile=lambda: memory.append(memory_mb(ros)))
        assert all(len(result.findings) == 30 and result.status != "manual_check" for result in results), (
            ros.log
        )
        warm = float(np.median(times[1:]))
        yield (
            "A 30-view sweep at 1080p through the nodes",
            f"{warm:.1f} s: {warm / bare:.2f} times the bare gate and models ({bare:.1f} s)",
        )

        def busy_percent() -> float:
            before = sum(sum(each.cpu_times()[:2]) for each in processes(ros).values())
            time.sleep(10)
            return 10 * (sum(sum(each.cpu_times()[:2]) for each in processes(ros).values()) - before)

        hearing = busy_percent()
        yield (
            "Its nine nodes' memory (PSS)",
            f"{memory_mb(ros):.0f} MB at rest, {max(memory):.0f} MB at most in a sweep",
        )
        ros.nodes.running.pop("simulator").kill()
        yield (
            "The same rig, idle",
            f"{busy_percent():.1f} % of one core; {hearing:.1f} % with joint states and signals at 40 Hz",
        )


def gateway(folder: Path) -> Rows:
    with domain(folder) as ros:
        delays = []
        ros.probe.create_subscription(
            Inspection,
            "inspections",
            lambda p: delays.append((stamp_ns(p) / 1e9, time.time(), p.status)),
            INSPECTIONS_QOS,
        )
        start_rig(ros, folder, (ROOT / "config/sim_gateway.yaml").read_text())
        ros.wait_for(lambda: "watching the belt" in ros.log)
        simulate(
            ros, belt_items=["insulator", "brace_band"] * (_ITEMS // 2), belt_gap_sec=0.5, belt_speed=[0.7]
        )
        ros.wait_for(lambda: len(delays) == _ITEMS, "every passage")
    captured, stored, statuses = zip(*delays, strict=True)
    first, last = (np.median(part) for part in np.array_split(np.subtract(stored, captured), 6)[::5])
    rate = f"{(_ITEMS - 1) / (captured[-1] - captured[0]):.2f} items a second"
    rate += f", {statuses.count('identified')} of {_ITEMS} identified"
    yield "Gateway", f"{rate}; stored {first:.2f} s after capture at first, {last:.2f} s at the end"


def long_bag(folder: Path) -> Rows:
    frame, frames = full_size("down1_stop3"), 10 * _USUAL_FRAMES
    bag = write_bag(folder / "bag", camera_messages([(frame.color, frame.depth)] * (frames + 20)))
    with domain(folder) as ros:
        results, memory = ros.collect(Inspection, "inspections", INSPECTIONS_QOS), []
        ros.nodes.start(replay_nodes({"type": "bag", "path": str(bag)}))
        for done in range(_USUAL_FRAMES, frames + 1, _USUAL_FRAMES):
            ros.wait_for(lambda done=done: len(results) >= done)
            memory.append(memory_mb(ros))
    yield (
        f"Memory over a bag of {frames} full frames",
        f"{memory[0]:.0f} MB after a tenth, {memory[-1]:.0f} MB at the end, {max(memory):.0f} MB at most",
    )


def main() -> None:
    rows = {job.__name__: job for job in (gate, count, sweep, gateway, long_bag, page_speed.page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {', '.join(rows)}; default: all")
    cv2.setNumThreads(1)
    print("| Work | Measured |\n|---|---|")
    for name in parser.parse_args().rows or rows:
        with tempfile.TemporaryDirectory() as folder:
            for work, figure in rows[name](Path(folder)):
                print(f"| {work} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
