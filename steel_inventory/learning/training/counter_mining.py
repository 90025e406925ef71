"""A half-trained network looks at its training pictures: where does it err, and where do the labels?"""

from dataclasses import replace

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.progress import progress
from steel_inventory.learning.evaluation.counter_scores import match
from steel_inventory.learning.training.counter_crops import Crops
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.detector import Detector

_TEMPTED_FROM, _SURE_FROM = 0.2, 0.6
_LIKELY_FROM, _BELIEVED_OVER_THE_LABELS_FROM = 0.45, 0.8
_OTHER_ZOOMS = (0.45, 2.2)  # stacks that are not labelled often hold other sizes
_MAX_PIXELS_AT_OTHER_ZOOMS = 1.2e6
_STACK_FROM, _STACK_WITHIN = 4, 2.2  # ends, and sizes


def mined(crops: Crops, detector: Detector) -> Crops:
    """Ribs, wire and half-hidden ends are a tiny part of a picture, so crops at random seldom show them."""
    rng = np.random.default_rng(0)
    pieces = (crops.background(rng) for _ in range(6 * len(crops.backgrounds)))
    tempting = tuple(piece for piece in pieces if (detector.detect(piece, 1).scores > _TEMPTED_FROM).any())
    photos = [
        _mended(source, detector) for source in progress(crops.photos, "picture", title="mending labels")
    ]
    drawings = [
        replace(source, mistakes=_mistakes(source, _detect(source, detector, 1)))
        for source in progress(crops.drawings, "picture", title="hard places")
    ]
    return replace(crops, photos=photos, drawings=drawings, tempting=tempting)


def _detect(source: Source, detector: Detector, zoom: float) -> Centres:
    factor, picture = source.levels[0]
    zoom *= detector.bar_width_px / source.bar_width_px / factor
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

    pixels = source.judged.size * (detector.bar_width_px / source.bar_width_px / source.mask_factor) ** 2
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
