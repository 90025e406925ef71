"""Which readings of a barcode of bars to believe.

Code 128's checksum passes one wrong reading in a hundred and EAN's one in ten. Code 39 and ITF have none, and
a part of an ITF code is itself a valid one. So several scans must agree, with no serious rival.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import cv2
import numpy as np

from steel_inventory.domain.gs1 import gtin_in
from steel_inventory.domain.labels import Label
from steel_inventory.perception.labels.finder import Region
from steel_inventory.perception.labels.outlines import depth_inside, hull_of
from steel_inventory.perception.labels.symbologies import Family

# The bands, treatments and scans that must agree.
_NEEDED = {"Code 128": (1, 2, 2), "Code 39": (1, 2, 3)}
_NEEDED_BY_OTHERS = (2, 2, 6)
_NEEDED_IF_WEAK = (3, 3, 7)
CLEAR_BANDS, CLEAR_TREATMENTS = 5, 3  # with no rival, these end the work on a code
_MAY_BE_A_PART = ("ITF", "EAN-8", "UPC-E")
_SHORT_TEXT = 4  # fewer characters than this turn up in stripes and print
_LEAD_OVER_RIVALS = 3
_QUIET_MODULES, _SEEN_QUIET_MODULES = 10, 4
_SURE_REGION = 0.85


@dataclass(frozen=True)
class Reading:
    label: Label
    bands: int  # separate strips of the code that gave this text
    treatments: int  # blur misleads every band alike, but seldom under two treatments
    scans: int  # pairs of a band and a treatment

    @property
    def is_clear(self) -> bool:
        return self.bands >= CLEAR_BANDS and self.treatments >= CLEAR_TREATMENTS

    def joined_by(self, other: "Reading") -> "Reading":
        bands = max(self.bands, other.bands)
        return Reading(self.label, bands, self.treatments + other.treatments, self.scans + other.scans)


def believed(
    readings: Sequence[Reading], regions: Sequence[Region], picture_size: tuple[int, int]
) -> list[Label]:
    linear = [region for region in regions if region.family is Family.LINEAR]
    merged = [
        reading
        for reading in _merged(readings, linear)
        if not _is_weak(reading.label) or _is_whole(reading.label, linear, picture_size)
    ]
    return [
        reading.label
        for reading in merged
        if _has_witnesses(reading)
        and reading.scans
        >= _LEAD_OVER_RIVALS * sum(rival.scans for rival in _rivals(reading, merged, linear))
    ]


def _merged(readings: Sequence[Reading], regions: Sequence[Region]) -> list[Reading]:
    """One for each text in each place."""
    merged: list[Reading] = []
    for new in sorted(readings, key=lambda reading: -reading.scans):
        for index, old in enumerate(merged):
            if old.label.text == new.label.text and _are_of_one_code(old.label, new.label, regions):
                merged[index] = old.joined_by(new)
                break
        else:
            merged.append(new)
    return merged


def _is_weak(label: Label) -> bool:
    is_itf_14 = label.format == "ITF" and len(label.text) == 14 and gtin_in(label.text) is not None
    return (label.format in _MAY_BE_A_PART and not is_itf_14) or len(label.text) < _SHORT_TEXT


def _has_witnesses(reading: Reading) -> bool:
    label = reading.label
    bands, treatments, scans = (
        _NEEDED_IF_WEAK if _is_weak(label) else _NEEDED.get(label.format, _NEEDED_BY_OTHERS)
    )
    return reading.bands >= bands and reading.treatments >= treatments and reading.scans >= scans


def _is_whole(label: Label, regions: Sequence[Region], picture_size: tuple[int, int]) -> bool:
    """Whether the finder sees a barcode that ends where the reading does, short of the picture's edge."""
    around = [region for region in regions if depth_inside(region.outline, label.centre) >= 0]
    if not around:
        return False
    start, end = label.outline[[0, 3]].mean(axis=0), label.outline[[1, 2]].mean(axis=0)
    length = max(1.0, float(np.linalg.norm(end - start)))
    direction = (end - start) / length
    likeliest = max(around, key=lambda region: region.score)
    margin = direction * _SEEN_QUIET_MODULES * likeliest.module_px
    beyond_the_ends = np.array([start - margin, end + margin])
    if (beyond_the_ends < 0).any() or (beyond_the_ends >= picture_size).any():
        return False

    def goes_on(region: Region) -> bool:
        along = (region.cells - start) @ direction
        return bool(
            max(-along.min(), along.max() - length) > _QUIET_MODULES * region.module_px + region.cell_px
        )

    return not any(goes_on(region) for region in around if region.score >= min(_SURE_REGION, likeliest.score))


def _rivals(reading: Reading, readings: Sequence[Reading], regions: Sequence[Region]) -> list[Reading]:
    """Other readings of the same bars. Two codes that lie close together are not rivals."""

    def is_rival(ours: Label, theirs: Label) -> bool:
        if _overlap(ours, theirs):
            return True
        is_alike = SequenceMatcher(None, ours.text, theirs.text).ratio() > 0.5
        return is_alike and _are_of_one_code(ours, theirs, regions)

    reach = _length(reading.label)
    near = [other for other in readings if np.linalg.norm(other.label.centre - reading.label.centre) < reach]
    return [
        other
        for other in near
        if other.label.text != reading.label.text and is_rival(reading.label, other.label)
    ]


def _are_of_one_code(one: Label, other: Label, regions: Sequence[Region]) -> bool:
    """They overlap, or the smallest region round each is the same."""
    if _overlap(one, other):
        return True
    region = _smallest_around(one, regions)
    return region is not None and region is _smallest_around(other, regions)


def _smallest_around(label: Label, regions: Sequence[Region]) -> Region | None:
    around = (region for region in regions if depth_inside(region.outline, label.centre) >= 0)
    return min(around, key=lambda region: cv2.contourArea(region.outline), default=None)


def _overlap(one: Label, other: Label) -> bool:
    return (
        max(
            depth_inside(hull_of(one.outline), other.centre), depth_inside(hull_of(other.outline), one.centre)
        )
        >= -2
    )


def _length(label: Label) -> float:
    return float(np.linalg.norm(label.outline[1] - label.outline[0]))
