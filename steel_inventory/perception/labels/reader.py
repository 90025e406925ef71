"""Reads every barcode in a picture: one pass over all of it, then close work on the likely regions alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.labels import Label
from steel_inventory.perception.labels import linear_codes, matrix_codes
from steel_inventory.perception.labels.evidence import Reading, believed
from steel_inventory.perception.labels.finder import Finder, Region
from steel_inventory.perception.labels.outlines import corners_of, depth_inside, hull_of
from steel_inventory.perception.labels.straightening import Straightened
from steel_inventory.perception.labels.symbologies import Family, family_of, formats_of

# Close work is limited by the pixels that it draws, not by the clock, so that a result is repeatable.
_WORK_A_PIXEL = 1.2
_LEAST_WORK = 750_000
_QUICK_WORK = 200_000
_QUICK_LEAST_CONTRAST = 18  # grey levels, of fine detail; wood grain and concrete have less
_SAMPLES_A_MODULE = 2.5  # are enough to measure that
_LEAST_PROMISE, _QUICK_LEAST_PROMISE = 0.015, 1.0
_MOST_MODULES = 500 * 500  # far more than any code has, or a close group of them
_ROWS_A_BAND = 5  # of the rows in which the pass over the whole picture read the same
_READ_FROM_SHARE = 0.55  # of a region that labels cover


@dataclass(frozen=True)
class _Try:
    """One treatment of one region. For bars, the treatments all run at once."""

    region: Region
    turn: int

    @property
    def promise(self) -> float:
        """Each try that fails makes the next less hopeful."""
        odds = self.region.score / (1.02 - min(self.region.score, 1.0))
        return odds / (1 + self.turn) ** 2


class _CloseSearch:
    """What has been read so far. Only work on regions that gave nothing counts towards the limit."""

    def __init__(
        self, grey: Array, regions: Sequence[Region], labels: list[Label], readings: list[Reading]
    ) -> None:
        self.labels, self.readings = labels, readings
        self._grey, self._regions = grey, regions
        self._straightened: dict[Region, Straightened] = {}
        self._work: dict[Region, float] = defaultdict(float)
        self._done = _regions_read(regions, labels, labels)

    @property
    def work_in_vain(self) -> float:
        return sum(self._work.values())

    def attempt(self, each: _Try) -> None:
        region = each.region
        if region in self._done:
            return
        if region not in self._straightened:
            self._straightened[region] = Straightened.of(self._grey, region)
            self._work[region] += self._straightened[region].crop.size / 2
        code = self._straightened[region]
        if code.width * code.height > _MOST_MODULES:
            return
        is_fruitful = (
            self._read_bars(region, code) if region.family is Family.LINEAR else self._read_matrix(each, code)
        )
        if is_fruitful:
            del self._work[region]

    def _read_bars(self, region: Region, code: Straightened) -> bool:
        readings = linear_codes.read_bars(code)
        self.readings += readings
        self._work[region] += linear_codes.pixels_scanned(code)
        clear = [each.label for each in readings if len(readings) == 1 and each.is_clear]
        self._done |= _regions_read(self._regions, clear, clear)
        return bool(readings)

    def _read_matrix(self, each: _Try, code: Straightened) -> bool:
        treatment = matrix_codes.treatments_for(each.region)[each.turn]
        new = _new_among(matrix_codes.read_with(treatment, code, each.region.family), self.labels)
        self.labels += new
        self._work[each.region] += treatment.pixels(code)
        self._done |= _regions_read(self._regions, new, self.labels)
        return bool(new)


def read_labels(picture: Array, quickly: bool = False, halved: bool = False) -> list[Label]:
    """From top to bottom. `quickly` is for a rig's many views, whose labels are made to be read.

    `halved` is quicker still: it searches a picture of half the size, and misses the smallest codes.
    """
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture
    labels, readings = ([], []) if quickly else _in_the_whole(grey)
    regions = load_finder().regions(grey, grey.size // 4) if halved else load_finder().regions(grey)
    regions = _bold_among(regions, grey) if quickly else regions
    work = _QUICK_WORK if quickly else max(_LEAST_WORK, _WORK_A_PIXEL * grey.size)
    search = _CloseSearch(grey, regions, labels, readings)
    for each in _tries(regions, _QUICK_LEAST_PROMISE if quickly else _LEAST_PROMISE):
        if search.work_in_vain < work:
            search.attempt(each)
    found = [
        label
        for label in (*search.labels, *believed(search.readings, regions, (grey.shape[1], grey.shape[0])))
        if label.text
    ]
    return sorted(found, key=lambda label: label.centre[::-1].tolist())


@cache
def load_finder() -> Finder:
    return Finder()


def _bold_among(regions: Sequence[Region], grey: Array) -> list[Region]:
    """A faint texture may outscore a small label, and would use up the little work that is allowed."""

    def contrast(region: Region) -> float:
        left, top, width, height = cv2.boundingRect(region.outline.clip(0, None))
        step = max(1, int(region.module_px / _SAMPLES_A_MODULE))
        part = np.ascontiguousarray(grey[top : top + height : step, left : left + width : step])
        window_px = round(6 * region.module_px / step)
        if not part.size:
            return 0.0
        return cv2.norm(part, cv2.blur(part, (window_px, window_px)), cv2.NORM_L1) / part.size

    return [region for region in regions if contrast(region) >= _QUICK_LEAST_CONTRAST]


def _in_the_whole(grey: Array) -> tuple[list[Label], list[Reading]]:
    labels, readings = [], []
    for symbol in zxingcpp.read_barcodes(grey, formats_of(*Family)):
        label = Label.at(corners_of(symbol), symbol.text, str(symbol.format))
        if family_of(symbol) is Family.LINEAR:
            rows = float(np.linalg.norm(label.outline[3] - label.outline[0]))
            bands = min(3, 1 + int(rows / _ROWS_A_BAND))
            readings.append(Reading(label, bands, treatments=min(bands, 2), scans=2 * bands))
        else:
            labels.append(label)
    return _new_among(labels, []), readings


def _tries(regions: Sequence[Region], least_promise: float) -> list[_Try]:
    """The most promising first."""
    tries = [
        _Try(region, turn)
        for region in regions
        for turn in range(1 if region.family is Family.LINEAR else len(matrix_codes.treatments_for(region)))
    ]
    return sorted((each for each in tries if each.promise >= least_promise), key=lambda each: -each.promise)


def _regions_read(regions: Sequence[Region], new: Sequence[Label], labels: Sequence[Label]) -> set[Region]:
    """Of the regions that the new labels touch, those that are now mostly covered by labels."""

    def covered(region: Region, outlines: Sequence[Array]) -> float:
        area = sum(cv2.intersectConvexConvex(region.outline, outline)[0] for outline in outlines)
        return float(area / cv2.contourArea(region.outline))

    if not new:
        return set()
    newest, every = ([hull_of(label.outline) for label in some] for some in (new, labels))
    return {each for each in regions if covered(each, newest) and covered(each, every) > _READ_FROM_SHARE}


def _new_among(found: Sequence[Label], known: Sequence[Label]) -> list[Label]:
    new: list[Label] = []
    for label in found:
        alike = (old for old in (*known, *new) if old.text == label.text)
        if not any(depth_inside(hull_of(old.outline), label.centre) >= 0 for old in alike):
            new.append(label)
    return new
