"""`train counter`: fit the network, choose its thresholds on held-out bundles, and write the model folder."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np
from pydantic import JsonValue
from tqdm import tqdm

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.photos import read_photo
from steel_inventory.learning.evaluation.coco import LabelledPhoto
from steel_inventory.learning.evaluation.counter_scores import match, score_photo, summarise
from steel_inventory.learning.evaluation.drawn_bundles import FOR_THRESHOLDS, drawn_bundles
from steel_inventory.learning.training.counter_fitting import CounterRecipe, fit_counter, hold_out_bundles
from steel_inventory.perception.bars.card import NETWORK_FILE, CounterCard, Thresholds
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.model_folder import read_model, write_model
from steel_inventory.perception.runtime import Network, RuntimeSettings

_MARKS_PER_BAR = 0.03
_SHARE_OF_RINGS = 0.7  # of the marks: most errors are bars that were missed
_MIN_DOUBT_BAND = 0.1
_DRAWINGS_A_SHAPE = 6
_BARS_FOR_THRESHOLDS = 1000
_BUNDLES_TO_SPARE_ONE = 4
_BARS_TO_KNOW_A_SHAPE = 200


def train_counter(
    photos: list[LabelledPhoto],
    without_bars: list[Path],
    out: Path,
    recipe: CounterRecipe,
    credit: str,
    start_from: Path | None = None,
) -> CounterCard:
    """Without photos, it learns from drawings alone."""
    parent, files = read_model(start_from, CounterCard) if start_from else (None, {})
    if start_from and start_from.resolve() == out.resolve():
        raise InputError("--out must be another folder than --from, so that the old model is kept")
    training, held_out = _split(photos, parent is not None)
    unseen_without_bars = without_bars[::3]
    negatives = [path for path in without_bars if path not in unseen_without_bars]
    onnx_file = fit_counter(training, negatives, recipe, out / "checkpoints", files.get(NETWORK_FILE))
    network = Network(onnx_file, RuntimeSettings())

    labelled = np.bincount([int(shape) for p in training for shape in p.bars[:, 3]], minlength=len(SHAPES))
    shapes = {shape for shape, bars in zip(SHAPES, labelled, strict=True) if bars >= _BARS_TO_KNOW_A_SHAPE}
    card = CounterCard(
        files={},
        thresholds=parent.thresholds if parent else Thresholds(),
        photographed_shapes=tuple(sorted(shapes.union(parent.photographed_shapes if parent else ()))),
        data=f"{credit}. Started from a model of: {parent.data}"
        if parent and parent.data != credit
        else credit,
        training={},
    )
    pictures = [(photo.read(), photo.bars) for photo in held_out]
    if not photos:
        pictures = list(drawn_bundles("round", 30, FOR_THRESHOLDS))
    if parent is None or sum(len(bars) for _, bars in pictures) >= _BARS_FOR_THRESHOLDS:
        card = card.model_copy(update={"thresholds": choose_thresholds(BarCounter(card, network), pictures)})

    counter = BarCounter(card, network)
    statuses = [counter.count(Frame(read_photo(path))).status for path in unseen_without_bars]
    report = {
        **asdict(recipe),
        "photos": len(training),
        "photos_without_bars": len(negatives),
        "held_out_bundles": _scores(counter, pictures),
        "held_out_without_bars": {status: statuses.count(status) for status in sorted(set(statuses))},
    }
    if parent is not None:
        report["started_from"] = parent.model_hash
        report["held_out_bundles_before"] = _scores(BarCounter.load(start_from), pictures)
    return write_model(out, card.model_copy(update={"training": report}), {NETWORK_FILE: onnx_file})


def _split(
    photos: list[LabelledPhoto], has_thresholds: bool
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    if photos and not any(len(photo.bars) for photo in photos):
        raise InputError("the photos have no labelled bars")
    if not photos or (has_thresholds and len({photo.bundle for photo in photos}) < _BUNDLES_TO_SPARE_ONE):
        return photos, []
    parts = hold_out_bundles(photos)
    if not all(any(len(photo.bars) for photo in part) for part in parts):
        raise InputError("training needs labelled bars in at least two bundles: one is held out")
    return parts


def _scores(counter: BarCounter, pictures: Iterable[tuple[Color, Array]]) -> JsonValue:
    return dict(summarise([score_photo(counter.count(Frame(color)), bars) for color, bars in pictures]))


def _scores_of_real_and_false(
    counter: BarCounter, pictures: Iterable[tuple[Color, Array]]
) -> tuple[list[float], list[float]]:
    real: list[float] = []
    false: list[float] = []
    for color, labels in tqdm(pictures, "thresholds"):
        centres = counter.find_centres(color)
        centres = centres.where(centres.beside(centres.where(centres.scores >= 0.5)))
        # Matching the likelier centres first keeps a faint double from taking a bar's label.
        for tier in (centres.where(centres.scores >= 0.4), centres.where(centres.scores < 0.4)):
            markers, bars = match(tier.xy, labels)
            labels = np.delete(labels, bars, axis=0)
            real += tier.scores[markers].tolist()
            false += np.delete(tier.scores, markers).tolist()
    return real, false


def choose_thresholds(counter: BarCounter, pictures: list[tuple[Color, Array]]) -> Thresholds:
    """Count where the errors over all shapes are fewest, and spend a share of marks on the nearest scores."""
    real, false = _scores_of_real_and_false(counter, pictures)
    drawn = (each for shape in SHAPES for each in drawn_bundles(shape, _DRAWINGS_A_SHAPE, FOR_THRESHOLDS))
    more_real, more_false = _scores_of_real_and_false(counter, drawn)

    # A few dozen errors make a jagged curve, so each counts softly.
    grid = np.arange(0.3, 0.61, 0.01)[:, None]
    missed, invented = (
        np.tanh((grid - (real + more_real)) / 0.05),
        np.tanh(((false + more_false) - grid) / 0.05),
    )
    counted = float(grid[(missed.sum(axis=1) + invented.sum(axis=1)).argmin(), 0])
    scores, marks = np.sort(real + false), _MARKS_PER_BAR * len(real)
    rings = scores[scores < counted][::-1][: round(marks * _SHARE_OF_RINGS)]
    crosses = scores[scores >= counted][: round(marks * (1 - _SHARE_OF_RINGS))]
    suspect = float(rings.min(initial=counted - _MIN_DOUBT_BAND))
    return Thresholds(
        suspect=round(suspect, 2),
        alarm=round((suspect + counted) / 2, 2),
        counted=round(counted, 2),
        sure=round(min(float(crosses.max(initial=counted + _MIN_DOUBT_BAND)), 0.9), 2),
    )
