"""From centres to a count, with every reason for a person to look."""

import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.arrays import Array
from steel_inventory.counting.card import CounterCard
from steel_inventory.counting.clustering import Centres
from steel_inventory.counting.result import SHAPES, Bar, BarCount, Region, Suspect

MIN_BAR_PX = 10.0
_FEW_BARS = 5
_EDGE_WITHIN = 0.45  # in bar sizes, from the centre
_OVERLAP_WITHIN = 0.8
_SUSPECT_WITHIN = 3.0
_ODD_SIZE_RATIO = 1.6
_MIN_SHAPE_SHARE = 0.8


def without_bars(card: CounterCard, reason: str = "no bar ends seen") -> BarCount:
    return BarCount("no_bars", (reason,), None, (), (), card.model_hash)


def assess(
    centres: Centres, picture: Region, card: CounterCard, shape: str | None, reasons: list[str]
) -> BarCount:
    limits = card.thresholds
    counted = centres.where(centres.scores >= limits.counted)
    if not (counted.scores >= limits.sure).any():
        return without_bars(card)
    counted = counted.where(np.lexsort(counted.xy.T))
    bar_px = float(np.median(counted.sizes))
    if bar_px < MIN_BAR_PX:
        return without_bars(card, f"bars of {bar_px:.0f} px are too small to count; move closer")

    odd_size = np.abs(np.log(counted.sizes / bar_px)) > np.log(_ODD_SIZE_RATIO)
    doubtful = (counted.scores < limits.sure) | odd_size
    suspects = centres.where((centres.scores >= limits.suspect) & (centres.scores < limits.counted))
    # A hidden bar lies by its bundle. Faint marks on shafts and racks would only bury those that matter.
    suspects = suspects.where(cKDTree(counted.xy).query(suspects.xy)[0] < _SUSPECT_WITHIN * bar_px)
    to_edge = np.minimum(counted.xy, [picture.width, picture.height] - counted.xy).min(axis=1)
    shares = counted.shapes.mean(axis=0)
    seen_shape = SHAPES[int(shares.argmax())]

    reasons = list(reasons)
    if doubtful.any():
        reasons.append(f"doubtful bars: {doubtful.sum()}")
    if len(suspects):
        reasons.append(f"places where a bar may be hiding: {len(suspects)}")
    # About one real bar in 300 is hidden so well that it gets no mark at all.
    if _ends_overlap(counted):
        reasons.append("ends overlap, so one may be hidden behind another")
    if (to_edge < _EDGE_WITHIN * counted.sizes).any():
        reasons.append("the bundle is cut by the picture's edge")
    if len(counted) < _FEW_BARS:
        reasons.append(f"fewer than {_FEW_BARS} ends, which other round things can mimic")
    if shape is None and shares.max() < _MIN_SHAPE_SHARE:
        reasons.append("the shape is unclear or mixed")
    shape = shape or seen_shape
    if shape not in card.photographed_shapes:
        reasons.append(f"the model knows the shape {shape} only from drawings")
    elif shape != seen_shape:
        reasons.append(f"the ends look {seen_shape}, not {shape}")

    bars = tuple(
        Bar(*_rounded(xy, size), round(float(score), 3), bool(doubt))
        for xy, size, score, doubt in zip(counted.xy, counted.sizes, counted.scores, doubtful, strict=True)
    )
    rings = tuple(Suspect(*_rounded(xy, size)) for xy, size in zip(suspects.xy, suspects.sizes, strict=True))
    return BarCount("review" if reasons else "counted", tuple(reasons), shape, bars, rings, card.model_hash)


def _ends_overlap(centres: Centres) -> bool:
    if len(centres) < 2:
        return False
    distances, neighbours = cKDTree(centres.xy).query(centres.xy, k=2)
    touching = (centres.sizes + centres.sizes[neighbours[:, 1]]) / 2
    return bool((distances[:, 1] < _OVERLAP_WITHIN * touching).any())


def _rounded(xy: Array, size: float) -> tuple[float, float, float]:
    return round(float(xy[0]), 1), round(float(xy[1]), 1), round(float(size), 1)
