"""Which bars lie together, and what each bundle measures."""

from dataclasses import replace

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import SHAPES, STEEL_KG_PER_M3, Bundle, Region
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.neighbours import linked_groups

_TOGETHER_WITHIN = 2.1  # in bar sizes, between centres
_SAME_WITHIN, _ALIKE_WITHIN = 1.15, 1.45
_SURROUNDINGS_ALIKE_WITHIN, _ODD_WITHIN = 1.3, 2.5
_NEIGHBOURS, _IN_REACH_WHEN_PACKED = 7, 21
_EDGE_WITHIN = 0.5  # in bar sizes, from the centre
# Shearing and ribs make an end look up to a tenth larger than the bar, whatever the number of ends.
_OUTLINE_UNCERTAINTY = 0.1
_RANGE_UNCERTAINTY_M = 0.01


def local_median(centres: Centres, lengths: Array) -> Array:
    """Over each bar and its neighbours, which a half-hidden end does not sway."""
    _, near = centres.neighbours.nearest(centres.xy, min(_NEIGHBOURS, len(centres)))
    medians: Array = np.median(lengths[near], axis=1)
    return medians


def room_around(ends: Centres) -> Array:
    """The distance from each centre to the next, in narrow sides. Under 1, the two ends overlap."""
    to_next = ends.neighbours.nearest(ends.xy, 2)[0][:, 1]
    room: Array = to_next / local_median(ends, ends.narrows)
    return room


def group(centres: Centres) -> Array:
    """The number of each bar's bundle, from 0 for the one with most bars."""
    reach = _TOGETHER_WITHIN * centres.sizes
    first, second = centres.neighbours.pairs_within(reach, _IN_REACH_WHEN_PACKED)
    near = np.linalg.norm(centres.xy[first] - centres.xy[second], axis=1) < (reach[first] + reach[second]) / 2

    def alike(widths: Array, within: float) -> Array:
        answer: Array = np.abs(np.log(widths[first] / widths[second])) < np.log(within)
        return answer

    roughly_alike = alike(centres.widths, _ALIKE_WITHIN) & alike(
        local_median(centres, centres.widths), _SURROUNDINGS_ALIKE_WITHIN
    )
    linked = near & (roughly_alike | alike(centres.widths, _SAME_WITHIN))
    labels = linked_groups(len(centres), first[linked], second[linked])
    # An odd bar or two join the bundle beside them, but do not tie two bundles together.
    bars = np.bincount(labels)[labels]
    for odd, other in ((first, second), (second, first)):
        joins = near & (bars[odd] < 3) & (bars[other] >= 3) & alike(centres.widths, _ODD_WITHIN)
        labels[odd[joins]] = labels[other[joins]]
    _, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
    numbers: Array = np.argsort(np.argsort(-counts, kind="stable"))[labels]
    return numbers


def box_around(bars: Centres) -> Region:
    corner = (bars.xy - bars.sizes[:, None] / 2).min(axis=0).clip(0)
    sides = (bars.xy + bars.sizes[:, None] / 2).max(axis=0) - corner
    return Region(*(round(float(value)) for value in (*corner, *sides)))


def cut_by_edge(bars: Centres, picture: Region) -> bool:
    to_edge = np.minimum(bars.xy, [picture.width, picture.height] - bars.xy).min(axis=1)
    return bool((to_edge < _EDGE_WITHIN * bars.sizes).any())


def describe(bars: Centres, shape: str | None, frame: Frame) -> Bundle:
    shape = shape or SHAPES[int(bars.shapes.mean(axis=0).argmax())]
    bundle = Bundle(len(bars), shape, box_around(bars))
    ranges = ranges_of(bars, frame)
    measured = ~np.isnan(ranges)
    if frame.intrinsics is None or measured.mean() < 0.5:
        return bundle
    mm_per_px = 1000 * ranges[measured] / frame.intrinsics.fx
    sizes = bars.sizes[measured] * mm_per_px
    size = float(np.median(sizes))
    scatter = 2 * np.std(sizes) / size / np.sqrt(len(sizes))
    share = float(
        np.linalg.norm([_OUTLINE_UNCERTAINTY, scatter, _RANGE_UNCERTAINTY_M / np.nanmedian(ranges)])
    )
    return replace(bundle, size_mm=round(size, 1), size_uncertainty_mm=round(size * share, 1))


def weighed(bundle: Bundle, bars: Centres, length_m: float, nominal_size_mm: float | None) -> Bundle:
    """Theoretical weight. The wall of a tube and the leg of an angle are too thin to measure."""
    size_mm = nominal_size_mm or bundle.size_mm
    narrow = float(np.median(bars.narrows / bars.sizes))
    sections = {"round": np.pi / 4, "square": 1.0, "rectangular": narrow * (2 - narrow)}
    if size_mm is None or bundle.shape not in sections:
        return bundle
    weight = bundle.count * sections[bundle.shape] * (size_mm / 1000) ** 2 * length_m * STEEL_KG_PER_M3
    share = 0.0 if nominal_size_mm else 2 * (bundle.size_uncertainty_mm or 0) / size_mm
    if bundle.shape == "rectangular":
        share = float(np.hypot(share, _OUTLINE_UNCERTAINTY))
    return replace(bundle, weight_kg=round(weight, 1), weight_uncertainty_kg=round(weight * share, 1))


def range_of(bars: Centres, frame: Frame) -> float:
    """Metres to a bundle's face, or NaN."""
    ranges = ranges_of(bars, frame)
    return float(np.nanmedian(ranges)) if np.isnan(ranges).mean() <= 0.5 else np.nan


def ranges_of(centres: Centres, frame: Frame) -> Array:
    """Metres to each end, or NaN."""
    if frame.depth is None:
        return np.full(len(centres), np.nan)
    # A solid end is measured well inside its outline, clear of its neighbours; a tube has only its rim.
    places = zip(centres.xy, centres.narrows * np.where(centres.are_tubes, 0.5, 0.25), strict=True)
    return np.array([frame.range_at(x, y, radius) or np.nan for (x, y), radius in places])
