"""A half-trained network looks at its training pictures: where does it err, and where do the labels?"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import compress

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.progress import progress
from steel_inventory.learning.evaluation.counter_scores import match
from steel_inventory.learning.training.counter_crops import Crops
from steel_inventory.learning.training.counter_network import Running
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.learning.training.workers import WORKERS
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.odds import logit

_TEMPTED_FROM, _SURE_FROM = 0.2, 0.6
_LIKELY_FROM, _BELIEVED_OVER_THE_LABELS_FROM = 0.45, 0.8
_MINED_WIDTH_PX = 20.0
_OTHER_ZOOMS = (0.45, 2.2)  # stacks that are not labelled often hold other sizes
_MAX_PIXELS_AT_OTHER_ZOOMS = 1.2e6
_STACK_FROM, _STACK_WITHIN = 4, 2.2  # ends, and sizes
_PIECES_A_BACKGROUND, _PIECES_AT_ONCE = 4, 32


def mined(crops: Crops, network: Running) -> Crops:
    """Ribs, wire and half-hidden ends are a tiny part of a picture, so crops at random seldom show them."""
    detector = Detector(network)
    with ThreadPoolExecutor(1 + WORKERS // 4) as threads:
        mended = threads.map(lambda source: _mended(source, detector), crops.photos)
        photos = list(progress(mended, "picture", len(crops.photos), "mending labels"))
    return replace(crops, photos=photos, tempting=_tempting(crops, network))


def _tempting(crops: Crops, network: Running) -> tuple[Color, ...]:
    rng = np.random.default_rng(0)
    tempting: list[Color] = []
    for _ in range(math.ceil(_PIECES_A_BACKGROUND * len(crops.backgrounds) / _PIECES_AT_ONCE)):
        pieces = [crops.background(rng) for _ in range(_PIECES_AT_ONCE)]
        maps = network.of_batch(np.stack([layout.to_input(piece) for piece in pieces]))
        tempting += compress(pieces, maps[:, layout.CENTRED].max(axis=(1, 2)) > logit(_TEMPTED_FROM))
    return tuple(tempting)


def _detect(source: Source, detector: Detector, zoom: float) -> Centres:
    factor, picture = source.levels[0]
    zoom *= _MINED_WIDTH_PX / source.bar_width_px / factor
    centres = detector.detect(picture, zoom)
    return centres.where(centres.scores > _TEMPTED_FROM).mapped(np.full(2, 1 / factor))


def _mended(source: Source, detector: Detector) -> Source:
    """Ends that nobody labelled are left unjudged. All the rest is background."""
    centres = _detect(source, detector, 1)
    labelled = source.discs(source.bars[:, :2], 0.5 * source.bars[:, 2])
    unmatched = np.ones(len(centres), bool)
    unmatched[match(centres.xy, source.bars)[0]] = False
    forgotten = centres.where(unmatched & (centres.scores >= _BELIEVED_OVER_THE_LABELS_FROM))
    unjudged = source.discs(forgotten.xy, 0.6 * forgotten.sizes)

    pixels = source.judged.size * (_MINED_WIDTH_PX / source.bar_width_px / source.mask_factor) ** 2
    zooms = [zoom for zoom in _OTHER_ZOOMS if pixels * zoom**2 < _MAX_PIXELS_AT_OTHER_ZOOMS]
    for ends in (centres.where(unmatched), *(_detect(source, detector, zoom) for zoom in zooms)):
        ends = ends.where((ends.scores >= _LIKELY_FROM) & (_values_at(source, labelled, ends.xy) == 0))
        around = ends.neighbours.count_within(ends.xy, _STACK_WITHIN * ends.sizes)
        stacked = ends.where(np.asarray(around) >= _STACK_FROM)
        unjudged |= source.discs(stacked.xy, _STACK_WITHIN * stacked.sizes) & (1 - labelled)
    judged = 1 - unjudged
    mistakes = _mistakes(source, centres)
    return replace(source, judged=judged, mistakes=mistakes[_values_at(source, judged, mistakes) == 1])


def _values_at(source: Source, mask: Array, xy: Array) -> Array:
    columns, rows = (xy * source.mask_factor).astype(int).clip(0, np.array(mask.shape[::-1]) - 1).T
    values: Array = mask[rows, columns]
    return values


def _mistakes(source: Source, centres: Centres) -> Array:
    markers, bars = match(centres.xy, source.bars)
    invented = np.delete(centres.xy, markers, axis=0)
    missed = np.delete(source.bars[:, :2], bars[centres.scores[markers] >= _SURE_FROM], axis=0)
    return np.vstack([invented, missed])
