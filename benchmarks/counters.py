"""Our counter beside SA-CNN-DC and Hough circles: accuracy and time in one table.

python benchmarks/counters.py TRAINING_COCO TEST_COCO
"""

import argparse
import itertools
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import sa_cnn_dc
import torch
from tqdm import tqdm, trange

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import Bar, BarCount
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.status import Status
from steel_inventory.imaging.resizing import rescale
from steel_inventory.learning.evaluation.coco import hold_out_bundles, read_coco
from steel_inventory.learning.evaluation.counter_scores import score_photo, summarise
from steel_inventory.learning.training.counter_sources import (
    Source,
    drawn_backgrounds,
    drawn_source,
    faces_in,
)
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.model_folder import SHIPPED_MODELS
from steel_inventory.perception.runtime import RuntimeSettings

Picture = tuple[Color, Array]
Method = Callable[[Color, Array], Array]  # the baselines are told the true size or density; ours is not
THREADS, TIMED_PHOTOS, STEPS = 2, 2, 2500


def scores(markers: list[Array], pictures: list[Picture]) -> dict[str, float | None]:
    results = [
        BarCount(Status.REVIEW, (), None, tuple(Bar(*xy, 0, 1, False) for xy in m), (), "") for m in markers
    ]
    return summarise([score_photo(result, bars) for result, (_, bars) in zip(results, pictures, strict=True)])


def ours(name: str) -> Method:
    counter = BarCounter.load(SHIPPED_MODELS / name, RuntimeSettings(threads=THREADS))
    return lambda color, _: np.array([(bar.x, bar.y) for bar in counter.count(Frame(color)).bars])


def hough(edges: int, votes: int) -> Method:
    def find(color: Color, bars: Array) -> Array:
        zoom = 32 / float(np.median(bars[:, 2]))
        grey = cv2.GaussianBlur(rescale(cv2.cvtColor(color, cv2.COLOR_BGR2GRAY), zoom), (0, 0), 1.2)
        circles = cv2.HoughCircles(grey, cv2.HOUGH_GRADIENT, 1, 24, None, edges, votes, 10, 18)
        return np.zeros((0, 2)) if circles is None else circles[0, :, :2] / zoom

    return find


def sa_cnn_dc_both_ways(
    training: list[Picture], held_out: list[Picture], weights: Path | None
) -> tuple[Method, Method]:
    rng, network = np.random.default_rng(0), sa_cnn_dc.SaCnnDc()
    if weights and weights.exists():
        network.load_state_dict(torch.load(weights))
    else:
        photos, backgrounds = [Source.of(*picture) for picture in training], drawn_backgrounds(rng, 40)
        faces = faces_in(photos)
        network = sa_cnn_dc.train(
            photos, [drawn_source(rng, backgrounds, faces) for _ in trange(400, disable=None)], STEPS
        )
        if weights:
            torch.save(network.state_dict(), weights)

    def candidates(slide: Callable[[Array], Array], color: Color, bars: Array) -> tuple[Array, float]:
        rescaled = network.rescaled(color, np.median(bars[:, :2], axis=0), float(np.median(bars[:, 2])))
        return (np.zeros((1, 1)), 1.0) if rescaled is None else (slide(rescaled[0]), rescaled[1])

    maps = [candidates(network.slide_shared, *picture) for picture in held_out]
    choices = itertools.product((0.7, 0.9, 0.96, 0.99), (12, 20, 28), (1, 3, 5))
    settings = max(
        (sa_cnn_dc.Clustering(*choice) for choice in choices),
        key=lambda each: scores([sa_cnn_dc.centres(m, each) / zoom for m, zoom in maps], held_out)["f1"],
    )

    def method(slide: Callable[[Array], Array]) -> Method:
        def find(color: Color, bars: Array) -> Array:
            probabilities, zoom = candidates(slide, color, bars)
            return sa_cnn_dc.centres(probabilities, settings) / zoom

        return find

    sample = rng.integers(0, 255, (100, 130), np.uint8)
    np.testing.assert_allclose(network.slide_shared(sample), network.slide(sample), atol=1e-3)
    return method(network.slide_shared), method(network.slide)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument(
        "--weights", type=Path, help="keep the trained baseline in this file, or take it from there"
    )
    args = parser.parse_args()
    parts = (*hold_out_bundles(read_coco(args.training)), read_coco(args.test))
    training, held_out, test = ([(photo.read(), photo.bars) for photo in part] for part in parts)

    torch.set_num_threads(1)
    shared, sliding = sa_cnn_dc_both_ways(training, held_out, args.weights)
    circles = max(
        (hough(*choice) for choice in itertools.product((40, 80, 120), (8, 11, 14, 17))),
        key=lambda method: scores([method(*picture) for picture in held_out], held_out)["f1"],
    )
    methods = {"Ours": ours("counter"), "Ours, from drawings alone": ours("counter_drawn")}
    methods |= {"SA-CNN-DC": shared, "Hough circles": circles}

    torch.set_num_threads(THREADS)
    print("| Method | Precision | Recall | F1 | Count accuracy | Exact | Time a photo | Times ours |")
    print("|---" * 8 + "|")
    seconds = {}
    for name, method in methods.items():
        row = scores([method(*picture) for picture in tqdm(test, name, leave=False, disable=None)], test)
        start = time.perf_counter()
        for picture in test[:TIMED_PHOTOS]:
            (sliding if method is shared else method)(*picture)
        seconds[name] = (time.perf_counter() - start) / TIMED_PHOTOS
        shares = [f"{row[key] or 0:.3f}" for key in ("precision", "recall", "f1", "count_accuracy", "exact")]
        times = f"{seconds[name]:.3f} s | {seconds[name] / seconds['Ours']:.1f}"
        print(f"| {name} | {' | '.join(shares)} | {times} |", flush=True)


if __name__ == "__main__":
    main()
