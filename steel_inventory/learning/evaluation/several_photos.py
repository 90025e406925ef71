"""How counting a bundle's photos together compares with one photo, and with the labels' own agreement."""

from collections import defaultdict

import numpy as np

from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.progress import progress
from steel_inventory.learning.evaluation.coco import LabelledPhoto
from steel_inventory.perception.bars.counter import BarCounter
from steel_inventory.perception.bars.together import DifferentBundlesError, count_together

_PHOTOS_OF_A_BUNDLE = 4


def score_together(counter: BarCounter, photos: list[LabelledPhoto]) -> dict[str, float | None]:
    """The truth is the most that was labelled in any photo of a bundle. A refused bundle counts as 0."""
    by_bundle = defaultdict(list)
    for photo in photos:
        by_bundle[photo.bundle].append(photo)
    bundles = [each[:_PHOTOS_OF_A_BUNDLE] for each in by_bundle.values() if len(each) > 1]
    if not bundles:
        raise InputError("no two photos have the same `bundle`")
    pairs: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for bundle in progress(bundles, "bundle"):
        frames = [Frame(photo.read()) for photo in bundle]
        counts = [counter.count(frame) for frame in frames]
        *other_labels, truth = sorted(len(photo.bars) for photo in bundle)
        pairs["together"].append((_fused_count(frames, counts), truth))
        pairs["one_photo"] += [(count.count or 0, truth) for count in counts]
        pairs["other_labels"] += [(labelled, truth) for labelled in other_labels]
    scores: dict[str, float | None] = {
        "bundles": len(bundles),
        "refused": sum(count == 0 for count, _ in pairs["together"]),
    }
    for name, each in pairs.items():
        counted, true = np.array(each).T
        scores[f"{name}_accuracy"] = round(float(np.mean(1 - np.abs(counted - true) / true.clip(1))), 4)
        scores[f"{name}_exact"] = round(float(np.mean(counted == true)), 4)
    return scores


def _fused_count(frames: list[Frame], counts: list[BarCount]) -> int:
    try:
        return count_together(frames, counts).count or 0
    except DifferentBundlesError:
        return 0
