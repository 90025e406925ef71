"""`train counter`: fit the network, choose its thresholds on held-out bundles, and write the model folder."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from steel_inventory.counting.card import NETWORK_FILE, CounterCard, Thresholds
from steel_inventory.counting.counter import BarCounter
from steel_inventory.counting.result import SHAPES
from steel_inventory.errors import InputError
from steel_inventory.evaluation.coco import LabelledPhoto
from steel_inventory.evaluation.counter_scores import match, score_photo, summarise
from steel_inventory.frames import Frame
from steel_inventory.model_folder import write_model
from steel_inventory.photos import read_photo
from steel_inventory.runtime import Network, RuntimeSettings
from steel_inventory.training.counter_crops import CROP_PX
from steel_inventory.training.counter_fitting import CounterRecipe, fit_counter, hold_out_bundles
from steel_inventory.training.export import to_onnx

_ERRORS_TO_MARK = 0.9
_MIN_DOUBT_BAND = 0.15


def train_counter(
    photos: list[LabelledPhoto], without_bars: list[Path], out: Path, recipe: CounterRecipe, credit: str
) -> CounterCard:
    training, held_out = hold_out_bundles(photos, recipe.seed)
    if not all(any(len(photo.bars) for photo in part) for part in (training, held_out)):
        raise InputError("training needs labelled bars in at least two bundles: one is held out")
    unseen_without_bars = without_bars[::3]
    negatives = [path for path in without_bars if path not in unseen_without_bars]
    trained = fit_counter(training, negatives, recipe, out / "checkpoints")
    onnx_file = to_onnx(trained, CROP_PX, CROP_PX, any_size=True)
    network = Network(onnx_file, RuntimeSettings())

    shapes = sorted({int(shape) for photo in training for shape in photo.bars[:, 3]})
    card = CounterCard(
        files={},
        thresholds=Thresholds(),
        photographed_shapes=tuple(SHAPES[shape] for shape in shapes),
        data=credit,
        training={},
    )
    card = card.model_copy(update={"thresholds": _choose_thresholds(BarCounter(card, network), held_out)})
    counter = BarCounter(card, network)
    statuses = [counter.count(Frame(read_photo(path))).status for path in unseen_without_bars]
    report = {
        **asdict(recipe),
        "photos": len(training),
        "photos_without_bars": len(negatives),
        "held_out_bundles": summarise(
            [score_photo(counter.count(Frame(p.read())), p.bars) for p in held_out]
        ),
        "held_out_without_bars": {status: statuses.count(status) for status in sorted(set(statuses))},
    }
    return write_model(out, card.model_copy(update={"training": report}), {NETWORK_FILE: onnx_file})


def _choose_thresholds(counter: BarCounter, photos: list[LabelledPhoto]) -> Thresholds:
    """Count where the errors are fewest, and doubt widely enough on each side to mark most of those left."""
    real: list[float] = []
    false: list[float] = []
    for photo in tqdm(photos, "thresholds"):
        centres = counter.find_centres(photo.read())
        if centres is not None:
            # Matching the likelier centres first keeps a faint double from taking a bar's label.
            unmatched = photo.bars
            for tier in (centres.where(centres.scores >= 0.4), centres.where(centres.scores < 0.4)):
                markers, bars = match(tier.xy, unmatched)
                unmatched = np.delete(unmatched, bars, axis=0)
                real += tier.scores[markers].tolist()
                false += np.delete(tier.scores, markers).tolist()
    real_scores, false_scores = np.array(real), np.array(false)

    # A few dozen errors make a jagged curve, so each counts softly.
    grid = np.arange(0.3, 0.61, 0.01)[:, None]
    errors = np.tanh((grid - real_scores) / 0.08).sum(axis=1) + np.tanh((false_scores - grid) / 0.08).sum(
        axis=1
    )
    counted = float(grid[errors.argmin(), 0])
    missed = np.append(real_scores[real_scores < counted], counted)
    invented = np.append(false_scores[false_scores >= counted], counted)
    return Thresholds(
        suspect=round(min(float(np.quantile(missed, 1 - _ERRORS_TO_MARK)), counted - _MIN_DOUBT_BAND), 2),
        counted=round(counted, 2),
        sure=round(
            min(max(float(np.quantile(invented, _ERRORS_TO_MARK)), counted + _MIN_DOUBT_BAND), 0.9), 2
        ),
    )
