"""Times the gate and the models on one thread, side by side in one run.

`cv2.quality` comes with opencv-contrib-python-headless. docs/figures.md has the commands.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
from collections.abc import Callable

import cv2
import numpy as np

from steel_inventory.classifying.classifier import Classifier
from steel_inventory.counting.counter import BarCounter
from steel_inventory.devices.simulated.pictures import exposed, measured, rendered
from steel_inventory.frames import Frame
from steel_inventory.quality import brisque
from steel_inventory.quality.gate import GateLimits, judge
from steel_inventory.synthetic.bundle_picture import draw_bundle
from steel_inventory.synthetic.clutter import draw_clutter

ROUNDS = 15


def median_milliseconds(jobs: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The jobs take turns, so that a busy moment slows all of them alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            seconds[name].append(time.process_time() - start)
    return {name: 1000 * float(np.median(times)) for name, times in seconds.items()}


def main() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    color, depth = (
        cv2.resize(p, (1920, 1080), interpolation=cv2.INTER_NEAREST) for p in rendered("bars", "forward")
    )
    pair = Frame(exposed(color, 1, rng), measured(depth, rng))
    bundle = Frame(draw_bundle(rng, draw_clutter(rng, 1600, 1200), "round", count=120, gauge_px=80)[0])
    classifier, counter = Classifier(), BarCounter.load()
    ours, theirs = "BRISQUE score, 1080p", "cv2.quality features, 1080p"
    times = median_milliseconds(
        {
            theirs: lambda: cv2.quality.QualityBRISQUE_computeFeatures(pair.color),
            ours: lambda: brisque.brisque(pair.color),
            "whole gate, 1080p": lambda: judge(pair.color, GateLimits()),
            "classify a 1080p pair": lambda: classifier.classify(pair),
            "count 1600x1200, 80 px bars": lambda: counter.count(bundle),
        }
    )
    for name, milliseconds in times.items():
        print(f"{name:30}{milliseconds:6.0f} ms")
    print(f"BRISQUE is {times[theirs] / times[ours]:.1f} times as fast as cv2.quality")


if __name__ == "__main__":
    main()
