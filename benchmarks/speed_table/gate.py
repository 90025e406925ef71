"""BRISQUE beside OpenCV's own."""

import csv
import subprocess
import sys
from collections.abc import Iterator

import cv2
import numpy as np

from speed_table.bench import Bench, Row, medians_in_turn, seconds
from steel_inventory.imaging.photos import read_photo
from steel_inventory.perception.quality.brisque import brisque
from steel_inventory.simulation.pictures import exposed, rendered

_TURNS = 31
_RELEASES_MEAN_ERROR, _RELEASES_WORST_ERROR = 0.19, 0.66
# `cv2.quality` needs OpenCV's contrib build, which cannot share a process with the plain one.
_THEIRS = """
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


def rows(bench: Bench) -> Iterator[Row]:
    color = exposed(cv2.resize(rendered("bars", "forward")[0], (1920, 1080)), 0.8, np.random.default_rng(0))
    cv2.imwrite(str(bench.folder / "frame.png"), color)
    bench.python(
        "-m", "pip", "install", "-q", "--no-deps", "--target", bench.folder, "opencv-contrib-python-headless"
    )
    command = [sys.executable, "-c", _THEIRS, bench.folder, bench.folder / "frame.png"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def theirs() -> float:
            print(file=child.stdin, flush=True)
            return float(child.stdout.readline())

        their_sec, our_sec = medians_in_turn(_TURNS, theirs, lambda: seconds(lambda: brisque(color)))
    yield Row(
        "BRISQUE at 1080p, one thread",
        f"{our_sec * 1e3:.1f} ms: {their_sec / our_sec:.1f} times as fast as `cv2.quality`",
        "10 times",
        their_sec / our_sec >= 10,
    )

    with (bench.data / "brisque-reference.csv").open() as file:
        scores = {bench.data / row["file"]: float(row["brisque"]) for row in csv.DictReader(file)}
    errors = [abs(brisque(read_photo(photo)) - score) for photo, score in scores.items()]
    yield Row(
        f"Its distance from `image-quality` 1.2.7, on {len(errors)} real photos",
        f"{np.mean(errors):.2f} points on average, {max(errors):.2f} at worst",
        f"The release's {_RELEASES_MEAN_ERROR} and {_RELEASES_WORST_ERROR}",
        bool(np.mean(errors) <= _RELEASES_MEAN_ERROR and max(errors) <= _RELEASES_WORST_ERROR),
    )
