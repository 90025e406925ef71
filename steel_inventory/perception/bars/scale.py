"""Finding how large the bars are, without being told."""

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.detector import Detector

# Between them these long sides bring any bar from 1/250 of the photo to most of it into the network's range.
_ALWAYS_TRIED, _TRIED_WHILE_UNSURE = (200, 640), (72, 1400, 2400)
_MAX_ZOOM, _WORTH_THE_FINEST_FROM = 2.0, 2000
_BELIEVED_SCORE = 0.5
_ENOUGH_BARS = 8.0
_TRUSTED_GAUGE_PX = (12.0, 2.2 * layout.GAUGE_PX)
_SAME_SIZE_WITHIN = np.log(1.3)
ANOTHER_SIZE_FROM = np.log(1.6)
_EVIDENCE_FOR_ANOTHER_SIZE = 1.2


def glance(detector: Detector, photo: Color) -> Centres:
    """Likely bars at a few zooms, in the photo's pixels. One bar may be listed once for each zoom."""
    seen, zooms, trusted = Centres.none(), set(), 0.0
    for long_side in (*_ALWAYS_TRIED, *_TRIED_WHILE_UNSURE):
        zoom = min(long_side / max(photo.shape[:2]), _MAX_ZOOM)
        if long_side > _WORTH_THE_FINEST_FROM > max(photo.shape[:2]):
            break
        if zoom in zooms or (long_side in _TRIED_WHILE_UNSURE and trusted >= _ENOUGH_BARS):
            continue
        zooms.add(zoom)
        centres = detector.detect(photo, zoom)
        believed = centres.where(centres.scores > _BELIEVED_SCORE)
        seen_px = believed.gauges * zoom
        trusted += believed.scores[
            (seen_px >= _TRUSTED_GAUGE_PX[0]) & (seen_px <= _TRUSTED_GAUGE_PX[1])
        ].sum()
        seen = seen.joined(believed)
    return seen


def next_gauge(seen: Centres, done: list[float]) -> float | None:
    """The gauge with the most evidence among those unlike every one that is `done`."""
    apart = np.abs(np.log(seen.gauges[:, None] / np.array(done))) > ANOTHER_SIZE_FROM
    seen = seen.where(apart.all(axis=1) & (seen.scores > _BELIEVED_SCORE))
    if not len(seen):
        return None
    logs = np.log(seen.gauges)
    alike: Array = np.abs(np.arange(logs.min(), logs.max() + 0.05, 0.05)[:, None] - logs) < _SAME_SIZE_WITHIN
    # Faint specks at a fine zoom must not outvote a few clear bars at a coarse one.
    evidence = alike @ (2 * seen.scores - 1) ** 2
    if done and evidence.max() < _EVIDENCE_FOR_ANOTHER_SIZE:
        return None
    return float(np.median(seen.gauges[alike[evidence.argmax()]]))


def merged(first: Centres, first_gauge: float, second: Centres, second_gauge: float) -> Centres:
    """Two looks at different zooms as one. Each bar comes from the look that was nearer to its size."""
    (small, _), (large, _) = sorted([(first, first_gauge), (second, second_gauge)], key=lambda look: look[1])
    between = np.sqrt(first_gauge * second_gauge)
    # A bar of about the middle size may be measured on either side of it, so the two ranges overlap.
    small, large = small.where(small.gauges < between * 1.15), large.where(large.gauges > between / 1.15)
    if not (len(small) and len(large)):
        return small.joined(large)
    distances, nearest = large.nearest_to(small.xy)
    on_its_face = distances < 0.45 * large.narrows[nearest]
    # Marks on a large end are its texture, unless they are surer and more: a small bundle seen from afar.
    rivals = np.bincount(nearest[on_its_face], small.scores[on_its_face] ** 4, len(large))
    large_wins = large.scores**4 >= rivals / np.where(large.gauges > between * 1.15, 2.5, 1)
    return small.where(~(on_its_face & large_wins[nearest])).joined(large.where(large_wins))
