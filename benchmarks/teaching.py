"""How well taught items are named, and how often the classifier is sure and wrong.

python benchmarks/teaching.py sweeps [--items 200] [--untaught 100] [--one-colour] [--no-counts]
python benchmarks/teaching.py pairs data/rgbd
python benchmarks/teaching.py photos DIR…
"""

import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from cyclopts import App

from steel_inventory.domain.classification import BARS, Classification
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.status import Status
from steel_inventory.imaging.photos import find_photos, read_photo
from steel_inventory.imaging.separation import load_in
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.learning.evaluation.classifier_report import table
from steel_inventory.perception.items.catalogue import stored
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.parts import Kind
from steel_inventory.perception.items.teaching import teach_frames, teach_sweep
from steel_inventory.perception.items.vote import VoteSettings
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.simulation.loads.arranging import DoesNotFit
from steel_inventory.simulation.loads.camera import simulated_sweep
from steel_inventory.simulation.loads.piece import Piece, make_piece
from steel_inventory.simulation.loads.scene import LoadKind, make_scene
from steel_inventory.simulation.loads.shapes import FAMILIES, HELD_OUT_FAMILIES

sys.path.append(str(Path(__file__).parents[1] / "test"))
from support.tabletop import anywhere, on_the_table

COLUMNS = ("sure and right", "review, right", "review, wrong", "unknown", "sure and wrong")
FIRST_SEED, MANY_ITEMS = 1000, 3000
# The radii were chosen on these specimens of data/rgbd, and on seeds from 500,000.
TUNED_ON = {"apple_1", "apple_2", "ball_1", "bowl_1", "cap_1", "coffee_mug_1", "soda_can_1"}
TUNED_ON |= {"cereal_box_1", "cereal_box_2"}
app = App(help=__doc__, help_format="plaintext")


class Tally:
    def __init__(self) -> None:
        self._rows: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, row: str, result: Classification, truth: str) -> None:
        is_right = result.item == truth
        by_status = {Status.IDENTIFIED: (4, 0), Status.REVIEW: (2, 1), Status.UNKNOWN: (3, 3)}
        self._rows[row][COLUMNS[by_status[result.status][is_right]]] += 1

    def __str__(self) -> str:
        rows = [
            [name, row.total(), *(row[each] for each in COLUMNS)] for name, row in sorted(self._rows.items())
        ]
        return table(["", "tried", *COLUMNS], rows)


def with_empty_site(folder: str) -> Classifier:
    return Classifier(vote=VoteSettings(site=Path(tempfile.mkdtemp(dir=folder))))


def swept(piece: Piece, kind: LoadKind, count: int, rng: np.random.Generator) -> tuple[Sweep, int]:
    """With its count. In a light of its own: a quarter brighter or darker, with a cast of about 2 %."""
    while True:
        try:
            sweep = simulated_sweep(make_scene(int(rng.integers(10**5)), kind, piece, count), count)
            break
        except DoesNotFit:
            count = max(1, count * 2 // 3)
    light = np.diag(rng.uniform(0.75, 1.25) * rng.normal(1, 0.02, 3))
    frames = tuple(replace(frame, color=cv2.transform(frame.color, light)) for frame in sweep.frames)
    return replace(sweep, frames=frames), count


@app.command
def sweeps(*, items: int = 200, untaught: int = 100, one_colour: bool = False, counts: bool = True) -> None:
    """Each generated item is taught by five pieces apart, and then shown in a layer, a heap or a stack."""
    pieces = [
        make_piece(int(seed), list(FAMILIES)[seed % len(FAMILIES)])
        for seed in FIRST_SEED + np.arange(items + untaught)
    ]
    if one_colour:
        pieces = [replace(each, finish=replace(each.finish, color=(0.55, 0.55, 0.5))) for each in pieces]
    rng, tally = np.random.default_rng(0), Tally()
    with tempfile.TemporaryDirectory() as folder:
        classifier, timed = with_empty_site(folder), []
        reader = LoadReader(classifier, PieceCounter.load())
        for number, piece in enumerate(pieces[:items]):
            sweep, count = swept(piece, "apart", 5, rng)
            teach_sweep(classifier, f"item {number}", sweep, count if counts else None)
        for number, piece in enumerate(pieces):
            deep: LoadKind = "stack" if piece.family == "carton" else "heap"
            kind, count = (
                ("layer", rng.integers(3, 20)) if rng.random() < 0.5 else (deep, rng.integers(30, 60))
            )
            sweep, _ = swept(piece, kind, int(count), rng)
            result, rows = reader.identify(sweep, load_in(sweep)), ["untaught"]
            if number < items:
                is_new_shape = piece.family in HELD_OUT_FAMILIES
                rows = ["taught", f"taught, in a {kind}", *["taught, of held-out shapes"] * is_new_shape]
            for row in rows:
                tally.add(row, result, f"item {number}")
            timed += [sweep] * (number < 10)
        print(tally, flush=True)
        if not one_colour:
            print_times(classifier, with_empty_site(folder), timed, rng)


def print_times(few: Classifier, many: Classifier, timed: list[Sweep], rng: np.random.Generator) -> None:
    """The larger site has the smaller one's references, and copies of them in other colours."""
    references = few.catalogue.references
    for number in range(MANY_ITEMS):
        original = references[number % len(references)]
        shift = np.append(np.repeat(rng.normal(0, 0.15, 2), 3), 0) * (number >= len(references))
        kinds = [kind for kind in Kind if few.catalogue.has(original, kind)]
        described = {kind: few.catalogue.described(original.id, kind) for kind in kinds}
        described = {kind: replace(each, tint=each.tint + shift) for kind, each in described.items()}
        copy = replace(original, id=str(number), item=f"item {number}")
        many.site.add(copy, *stored(copy.id, described, few.shipped.hash))
    start = time.process_time()
    print(f"Reading {len(many.catalogue.items)} items: {time.process_time() - start:.2f} s")
    many.identify(timed[0])
    seconds = {few: 0.0, many: 0.0}
    for sweep in timed:
        for classifier in seconds:
            start = time.process_time()
            classifier.identify(sweep)
            seconds[classifier] += (time.process_time() - start) / len(timed)
    print(
        f"Fusing and identifying a sweep: {seconds[few]:.3f} s of one core with {len(references)} items, "
        f"and {seconds[many] / seconds[few]:.2f} times that with {MANY_ITEMS}"
    )


@app.command
def pairs(rgbd: Path, /) -> None:
    """One real specimen at a time is taught on a table, and every other is then put on the same table."""
    rng, tally = np.random.default_rng(0), Tally()
    specimens = {
        each.name: find_photos([each]) for each in sorted(rgbd.glob("*/*/*")) if each.name not in TUNED_ON
    }
    with tempfile.TemporaryDirectory() as folder:
        for taught, photos in specimens.items():
            if len(photos) < 20:
                continue
            classifier, lesson = with_empty_site(folder), photos[:: len(photos) // 10][:10]
            teach_frames(classifier, taught, (on_the_table(rng, anywhere(path, rng)) for path in lesson), "")
            for name, others in specimens.items():
                unseen = [path for path in others if path not in lesson]
                row, truth = "objects of other classes", name
                if name == taught:
                    row = "other views of the taught specimen"
                elif name[:-2] == taught[:-2] == "apple":
                    row, truth = "another apple", taught
                elif name[:-2] == taught[:-2]:
                    row = "another kind of ball"
                for path in unseen[:: max(1, len(unseen) // (10 if name == taught else 4))]:
                    tally.add(row, classifier.classify(on_the_table(rng, anywhere(path, rng))), truth)
    print(tally)


@app.command
def photos(*folders: Path) -> None:
    """Real photos without depth, for the shipped model. Those of a folder named no-bars have no bars."""
    tally = Tally()
    with tempfile.TemporaryDirectory() as site:
        classifier = with_empty_site(site)
        for folder in folders:
            has_bars = folder.name != "no-bars"
            for path in find_photos([folder]) if has_bars else find_photos([folder])[1::2]:
                tally.add(str(folder), classifier.classify(Frame(read_photo(path))), BARS if has_bars else "")
    print(tally)


if __name__ == "__main__":
    app()
