"""The label reader beside one plain zxing-cpp call, on real photos and on generated labels pasted into them.

scripts/run python benchmarks/labels.py PHOTO_OR_DIR… [--trials 200]
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import cyclopts
import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import find_photos, read_photo
from steel_inventory.imaging.resizing import rescale, resize
from steel_inventory.learning.labels.trials import KINDS, trial
from steel_inventory.perception.labels.reader import load_finder, read_labels

_TRIAL_PIXELS = 1280 * 960
_SWEEP_VIEWS, _FRONT_VIEWS = 30, 2
_READERS: dict[str, Callable[[Color], list[str]]] = {
    "one call": lambda photo: [symbol.text for symbol in zxingcpp.read_barcodes(photo)],
    "ours": lambda photo: [label.text for label in read_labels(photo)],
}


def main(*photos: Path, trials: int = 200, seed: int = 0) -> None:
    cv2.setNumThreads(1)
    load_finder()
    paths = find_photos(photos)
    without_labels = _read_as_they_are(paths)
    _read_with_labels(without_labels, trials, np.random.default_rng(seed))
    _read_as_a_sweep(paths, np.random.default_rng(seed))


def _read_as_they_are(paths: Sequence[Path]) -> list[Path]:
    """Prints every reading, for a person to check. Returns the photos that gave none."""
    seconds, without_labels = Counter[str](), []
    for path in progress(paths, "photo"):
        texts = _timed_readings(read_photo(path), seconds)
        if any(texts.values()):
            print(f"{path}: {texts}")
        else:
            without_labels.append(path)
    print(f"{len(paths)} photos as they are: {_times(seconds, len(paths))}\n")
    return without_labels


def _read_with_labels(paths: Sequence[Path], trials: int, random: np.random.Generator) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    seconds, false_reads = Counter[str](), Counter[str]()
    for number in progress(range(trials), "trial"):
        background = read_photo(paths[random.integers(len(paths))])
        background = rescale(background, (_TRIAL_PIXELS / background[:, :, 0].size) ** 0.5)
        made = trial(background, KINDS[number % len(KINDS)], random)
        texts = _timed_readings(made.photo, seconds)
        for reader, read in texts.items():
            false_reads[reader] += len(set(read) - {code.text for code in made.codes})
        for code in made.codes:
            for row in (made.kind, code.format, "all"):
                tallies[row].update(
                    ["codes", *(reader for reader, read in texts.items() if code.text in read)]
                )
    print(f"| | Codes | {' | '.join(_READERS)} |\n|---|---|---|---|")
    for row in (*KINDS, *sorted(tallies.keys() - {*KINDS, "all"}), "all"):
        codes = tallies[row]["codes"]
        shares = " | ".join(f"{100 * tallies[row][reader] / max(codes, 1):.0f} %" for reader in _READERS)
        print(f"| {row} | {codes} | {shares} |")
    print(f"false reads: {dict(false_reads)}; {_times(seconds, trials)}")


def _read_as_a_sweep(paths: Sequence[Path], random: np.random.Generator) -> None:
    seconds = 0.0
    for number, index in enumerate(random.integers(len(paths), size=_SWEEP_VIEWS)):
        view = resize(read_photo(paths[index]), 1920, 1080)
        start = time.process_time()
        read_labels(view, quickly=True, halved=number >= _FRONT_VIEWS)
        seconds += time.process_time() - start
    print(f"as a rig reads them, {_SWEEP_VIEWS} photos at full HD take {seconds:.2f} s")


def _timed_readings(photo: Color, seconds: Counter[str]) -> dict[str, list[str]]:
    texts = {}
    for reader, read in _READERS.items():
        start = time.process_time()
        texts[reader] = read(photo)
        seconds[reader] += time.process_time() - start
    return texts


def _times(seconds: Counter[str], photos: int) -> str:
    ours, theirs = seconds["ours"], seconds["one call"]
    return f"{1000 * ours / photos:.0f} ms a photo, which is {ours / theirs:.1f} times one call"


if __name__ == "__main__":
    cyclopts.run(main)
