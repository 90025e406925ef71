"""Which bundle of bars each tag hangs on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.labels import Label
from steel_inventory.domain.location_labels import PREFIX

_REACH_IN_BARS = 3  # a tag hangs on a wire, so it may be this far from the nearest end, beyond its own size
_CLEARLY_NEARER = 1.5


def with_tags(count: BarCount, labels: Sequence[Label]) -> BarCount:
    """A tag that hangs between two bundles, or far from all, is given to none."""
    texts: list[list[str]] = [[] for _ in count.bundles]
    for label in labels:
        if not label.text.startswith(PREFIX) and (bundle := _bundle_of(label, count)) is not None:
            texts[bundle].append(label.text)
    tagged = zip(count.bundles, texts, strict=True)
    return replace(
        count, bundles=tuple(replace(each, labels=tuple(dict.fromkeys(own))) for each, own in tagged)
    )


def _bundle_of(label: Label, count: BarCount) -> int | None:
    if not (count.bars and count.bundles):
        return None
    ends = np.array([(bar.x, bar.y) for bar in count.bars])
    bundles = np.array([bar.bundle for bar in count.bars])
    distances = np.linalg.norm(ends - label.centre, axis=1)
    nearest = count.bars[int(distances.argmin())]
    label_px = float(np.linalg.norm(label.outline[2] - label.outline[0]))
    is_in_reach = distances.min() <= _REACH_IN_BARS * nearest.size + label_px
    is_clear = bool((distances[bundles != nearest.bundle] > _CLEARLY_NEARER * distances.min()).all())
    return nearest.bundle if is_in_reach and is_clear else None
