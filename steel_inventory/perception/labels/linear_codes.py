"""Reads a barcode of bars along several bands, each of which is one more witness."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.labels import Label
from steel_inventory.perception.labels.evidence import CLEAR_BANDS, CLEAR_TREATMENTS, Reading
from steel_inventory.perception.labels.straightening import Straightened, levelled, sharpened
from steel_inventory.perception.labels.symbologies import Family, formats_of

_MODULE_PX = 8  # an edge's place within a pixel of the photo tells a wide bar from a narrow one
_BANDS = 9
_BAND_MODULES = 5  # averaging along the bars takes out noise, but more would smear a curved code
_WINDOW_MODULES = 15
_FAINTEST = (0.6, 0.15)  # by turns: the first keeps noise out of the quiet zones, the second sees into glare
# Sharpening, its reach in modules, and the threshold. Most thresholds let the ink grow, since white bleeds.
_TREATMENTS = (
    (1.5, 0.8, 0.0),
    (0.0, 1.0, 0.1),
    (2.0, 0.35, 0.25),
    (4.0, 0.8, 0.0),
    (3.0, 1.3, 0.0),
    (5.0, 0.3, 0.25),
    (10.0, 0.6, 0.0),
    (2.0, 0.7, 0.3),
    (2.0, 0.8, -0.3),
    (9.0, 1.0, 0.0),
    (7.0, 0.8, 0.3),
    (1.5, 0.3, 0.4),
    (7.0, 0.8, -0.3),
    (20.0, 0.7, 0.0),
)


class _Scan(NamedTuple):
    band: int
    treatment: int
    start: float
    end: float


def pixels_scanned(code: Straightened) -> float:
    return code.width * _MODULE_PX * _BANDS * len(_TREATMENTS) / 3  # a single row is cheap


def read_bars(code: Straightened) -> list[Reading]:
    """Everything that any band gave, right or wrong."""
    profiles, heights = _bands(code)
    light_on_dark = 255 - profiles
    return _readings(profiles, heights, code) or _readings(light_on_dark, heights, code)


def _readings(profiles: Array, heights: Array, code: Straightened) -> list[Reading]:
    levels = [levelled(profiles, (_WINDOW_MODULES * _MODULE_PX + 1, 1), faintest) for faintest in _FAINTEST]
    scans: dict[tuple[str, str], list[_Scan]] = defaultdict(list)
    for treatment, (amount, reach, threshold) in enumerate(_TREATMENTS):
        level = levels[treatment % len(levels)]
        is_paper = sharpened(level, (reach * _MODULE_PX, 0.01), amount) > threshold
        for band, line in enumerate(is_paper.view(np.uint8)):
            for symbol in _decoded(line):
                start, end = symbol.position.top_left.x / _MODULE_PX, symbol.position.top_right.x / _MODULE_PX
                scans[symbol.text, str(symbol.format)].append(_Scan(band, treatment, start, end))
        if len(scans) == 1 and _is_clear(*scans.values()):
            break
    return [_reading(text, format, agreeing, heights, code) for (text, format), agreeing in scans.items()]


def _is_clear(scans: Sequence[_Scan]) -> bool:
    bands, treatments = {scan.band for scan in scans}, {scan.treatment for scan in scans}
    return len(bands) >= CLEAR_BANDS and len(treatments) >= CLEAR_TREATMENTS


def _bands(code: Straightened) -> tuple[Array, Array]:
    """A row of grey values for each band, and each band's height in the code's frame."""
    rows_a_module = 1.0 if code.height > _BANDS * _BAND_MODULES else 2.0
    picture = code.drawn(_MODULE_PX, rows_a_module).astype(np.float32)
    rows = ((np.arange(_BANDS) + 1) / (_BANDS + 1) * len(picture)).astype(int)
    return cv2.blur(picture, (1, _BAND_MODULES))[rows], rows / rows_a_module


def _decoded(line: Array) -> list[zxingcpp.Barcode]:
    return zxingcpp.read_barcodes(
        line[None],
        formats_of(Family.LINEAR),
        try_rotate=False,
        try_downscale=False,
        try_invert=False,
        binarizer=zxingcpp.Binarizer.BoolCast,
    )


def _reading(text: str, format: str, scans: Sequence[_Scan], heights: Array, code: Straightened) -> Reading:
    bands = sorted({scan.band for scan in scans})
    start, end = np.median([(scan.start, scan.end) for scan in scans], axis=0)
    reach = code.height / (_BANDS + 1) / 2
    top, bottom = heights[bands[0]] - reach, heights[bands[-1]] + reach
    if start > end:  # it is upside down
        top, bottom = bottom, top
    corners = code.in_picture(np.array([[start, top], [end, top], [end, bottom], [start, bottom]]))
    return Reading(
        Label.at(corners, text, format), len(bands), len({scan.treatment for scan in scans}), len(scans)
    )
