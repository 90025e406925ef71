"""Finding where a counter's network still errs on its training photos."""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from steel_inventory.learning.evaluation.counter_scores import match
from steel_inventory.learning.training.counter_crops import Crops
from steel_inventory.learning.training.counter_sources import Source
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.detector import Detector

_TEMPTED_FROM, _SURE_FROM = 0.2, 0.65


def with_hard_places(crops: Crops, detector: Detector) -> Crops:
    """Ribs, wire and half-hidden ends are a tiny part of a picture, so crops at random seldom show them."""

    def mined(sources: list[Source], zooms: tuple[float, ...]) -> list[Source]:
        return [
            replace(source, hard_places=source.hard_places + _hard_places(source, detector, zooms))
            for source in tqdm(sources, "hard places")
        ]

    rng = np.random.default_rng(0)
    pieces = (crops.background(rng) for _ in range(10 * len(crops.backgrounds)))
    tempting = tuple(piece for piece in pieces if (detector.detect(piece, 1).scores > _TEMPTED_FROM).any())
    return Crops(mined(crops.photos, (0.85, 1.15)), mined(crops.drawings, (1,)), crops.backgrounds, tempting)


def _hard_places(
    source: Source, detector: Detector, zooms: tuple[float, ...]
) -> tuple[tuple[float, float], ...]:
    factor, picture = source.levels[0]
    places = []
    for zoom in zooms:
        centres = detector.detect(picture, zoom * layout.GAUGE_PX / source.gauge_px / factor)
        centres = centres.where(centres.scores > _TEMPTED_FROM).mapped(np.full(2, 1 / factor))
        markers, bars = match(centres.xy, source.bars)
        places += np.delete(centres.xy, markers, axis=0).tolist()
        places += np.delete(source.bars[:, :2], bars[centres.scores[markers] >= _SURE_FROM], axis=0).tolist()
    return tuple((x, y) for x, y in places)
