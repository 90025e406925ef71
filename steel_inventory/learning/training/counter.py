"""`train counter`: fit the network, calibrate it on held-out bundles, and write the model folder."""

from collections import Counter
from dataclasses import asdict
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from pydantic import JsonValue

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import read_photo
from steel_inventory.imaging.resizing import rescale
from steel_inventory.learning.evaluation.coco import LabelledPhoto, hold_out_bundles
from steel_inventory.learning.evaluation.counter_calibration import (
    SeenPhoto,
    fit_error_rates,
    outcomes,
    seen_by,
    with_thresholds,
)
from steel_inventory.learning.evaluation.counter_scores import score_photo, summarise
from steel_inventory.learning.evaluation.drawn_bundles import FOR_THRESHOLDS, drawn_bundles
from steel_inventory.learning.training.counter_fitting import CounterRecipe, fit_counter
from steel_inventory.learning.training.export import with_int8_convolutions
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.card import (
    INT8_NETWORK_FILE,
    NETWORK_FILE,
    Calibration,
    CounterCard,
    Thresholds,
)
from steel_inventory.perception.bars.counter import BarCounter, count_sighting
from steel_inventory.perception.model_folder import read_model, write_model
from steel_inventory.perception.runtime import Network, RuntimeSettings

Site = list[LabelledPhoto]

_DRAWINGS_A_SHAPE = 3
_EXAMPLE_PHOTOS, _EXAMPLE_PX, _EXAMPLE_WIDTHS_PX = 16, 256, (8, layout.BAR_WIDTH_PX)
_BARS_TO_CALIBRATE = 1000
_BUNDLES_TO_SPARE_ONE = 4
_BARS_TO_KNOW_A_SHAPE = 200


def train_counter(
    sites: list[Site],
    without_bars: list[Path],
    out: Path,
    recipe: CounterRecipe,
    credit: str,
    start_from: Path | None = None,
) -> CounterCard:
    """Without sites, it learns from drawings alone."""
    parent, files = read_model(start_from, CounterCard) if start_from else (None, {})
    if start_from and start_from.resolve() == out.resolve():
        raise InputError("--out must be another folder than --from, so that the old model is kept")
    splits = [_split(site, has_thresholds=parent is not None) for site in sites]
    training = [photo for part, _ in splits for photo in part]
    unseen_without_bars = without_bars[::3]
    negatives = [path for path in without_bars if path not in unseen_without_bars]
    onnx_file = fit_counter(training, negatives, recipe, out / "checkpoints", files.get(NETWORK_FILE))
    int8_file = with_int8_convolutions(onnx_file, _example_inputs(training))
    files = {NETWORK_FILE: onnx_file, INT8_NETWORK_FILE: int8_file}
    network = Network(int8_file, RuntimeSettings())

    card = _first_card(training, credit, parent)
    held_out = [_seen(BarCounter(card, network), part) for _, part in splits]
    photos = [photo for site in held_out for photo in site]
    if parent is None or sum(len(photo.labels) for photo in photos) >= _BARS_TO_CALIBRATE:
        card = _calibrated(card, network, photos)

    counter = BarCounter(card, network)
    statuses = Counter(counter.count(Frame(read_photo(path))).status.value for path in unseen_without_bars)
    report: dict[str, JsonValue] = {
        **asdict(recipe),
        "photos": len(training),
        "photos_without_bars": len(negatives),
        "held_out_bundles": _scores(card, photos),
        "held_out_by_site": [_scores(card, site) for site in held_out],
        "held_out_without_bars": dict(sorted(statuses.items())),
    }
    if parent is not None:
        before = _seen(BarCounter.load(start_from), [photo for _, part in splits for photo in part])
        report |= {"started_from": parent.model_hash, "held_out_bundles_before": _scores(parent, before)}
    return write_model(out, card.model_copy(update={"training": report}), files)


def _split(site: Site, has_thresholds: bool) -> tuple[Site, Site]:
    if not any(len(photo.bars) for photo in site):
        raise InputError(f"the photos in {site[0].path.parent} have no labelled bars")
    parts = hold_out_bundles(site)
    if has_thresholds and len(parts[1]) * _BUNDLES_TO_SPARE_ONE > len(site):
        return site, []
    if not all(any(len(photo.bars) for photo in part) for part in parts):
        raise InputError("training needs labelled bars in at least two bundles: one is held out")
    return parts


def _example_inputs(training: Site) -> list[Array]:
    """Middles of bundles, as the scale estimate and the close look see them."""
    photos = [photo for photo in training if len(photo.bars)]
    pictures = [(photo.read(), photo.bars) for photo in photos[:: len(photos) // _EXAMPLE_PHOTOS + 1]]
    pictures += [next(drawn_bundles(shape, 1, FOR_THRESHOLDS)) for shape in SHAPES]
    inputs = []
    for (color, bars), width_px in product(pictures, _EXAMPLE_WIDTHS_PX):
        zoom = width_px / float(np.median(bars[:, 2]))
        middle = (np.median(bars[:, :2], axis=0) * zoom).tolist()
        inputs.append(layout.to_input(cv2.getRectSubPix(rescale(color, zoom), (_EXAMPLE_PX,) * 2, middle)))
    return inputs


def _first_card(training: Site, credit: str, parent: CounterCard | None) -> CounterCard:
    labelled = np.bincount([int(shape) for p in training for shape in p.bars[:, 3]], minlength=len(SHAPES))
    shapes = {shape for shape, bars in zip(SHAPES, labelled, strict=True) if bars >= _BARS_TO_KNOW_A_SHAPE}
    inherits = parent is not None and parent.data != credit
    return CounterCard(
        format=CounterCard.NEWEST_FORMAT,
        files={},
        thresholds=parent.thresholds if parent else Thresholds(),
        calibration=parent.calibration if parent else Calibration(),
        photographed_shapes=tuple(sorted(shapes.union(parent.photographed_shapes if parent else ()))),
        data=f"{credit}. Started from a model of: {parent.data}" if parent and inherits else credit,
        training={},
    )


def _seen(counter: BarCounter, photos: Site) -> list[SeenPhoto]:
    return seen_by(
        counter, ((p.read(), p.bars) for p in progress(photos, "picture", title="held-out photos"))
    )


def _calibrated(card: CounterCard, network: Network, photos: list[SeenPhoto]) -> CounterCard:
    """Drawings keep the threshold fair to shapes that no photo shows. Only photos set the error rates."""
    drawings = (each for shape in SHAPES for each in drawn_bundles(shape, _DRAWINGS_A_SHAPE, FOR_THRESHOLDS))
    card = with_thresholds(card, photos + seen_by(BarCounter(card, network), drawings))
    at_unseen_sites = Calibration(steepness=card.calibration.steepness)
    return card.model_copy(update={"calibration": fit_error_rates(at_unseen_sites, outcomes(card, photos))})


def _scores(card: CounterCard, photos: list[SeenPhoto]) -> JsonValue:
    counts = [count_sighting(photo.sighting, photo.frame, card) for photo in photos]
    scores = [score_photo(count, p.labels, front_only=True) for count, p in zip(counts, photos, strict=True)]
    return dict(summarise(scores))
