"""Tries at a QR, Data Matrix or PDF417 code. Their error correction makes any reading a sure one."""

from dataclasses import dataclass

import cv2
import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.labels import Label
from steel_inventory.perception.labels.finder import Region
from steel_inventory.perception.labels.outlines import corners_of
from steel_inventory.perception.labels.straightening import Straightened, levelled, sharpened
from steel_inventory.perception.labels.symbologies import Family, formats_of


@dataclass(frozen=True)
class Treatment:
    module_px: float
    sharpening: float = 0.0
    window_modules: int = 0  # over which ink and paper are judged; 0 leaves that to zxing
    threshold: float = 0.0  # above 0, ink grows
    smoothing_modules: float = 0.0  # against noise, scratches and dotted print
    reach_modules: float = 0.8  # of the sharpening
    faintest: float = 0.2
    is_inverted: bool = False  # zxing itself tries light on dark, except for PDF417
    bow: tuple[float, float] = (0.0, 0.0)  # how much of a tube's curve to take out, across and down
    wrap: tuple[float, float] = (0.0, 0.0)  # and how much of its foreshortening

    def pixels(self, code: Straightened) -> float:
        return code.width * code.height * self.module_px**2


# In the order of what each added to those before it, on generated labels.
_TREATMENTS = {
    Family.MATRIX: (
        Treatment(4, 3, 4),
        Treatment(4, 0, 4, threshold=0.1, faintest=0.06),
        Treatment(3, 1.5),
        Treatment(4, 0, 5, threshold=-0.3, smoothing_modules=0.3),
        Treatment(4, 0, 5, threshold=0.35, smoothing_modules=0.3),
        Treatment(4.5),
        Treatment(3, 0, 9),
        Treatment(5, 1.5, 3, faintest=0.06),
        Treatment(5, 7, 6),
        Treatment(2.2, 1),
        Treatment(3.5, 2.5, 6, threshold=-0.3),
        Treatment(3.5, 2.5, 6, threshold=0.3),
        Treatment(3, 0, smoothing_modules=0.45),
        *(Treatment(3, 1, 6, bow=(bow, 0), wrap=(0, 0.08)) for bow in (0, 0.07, -0.07)),
        *(Treatment(3, 1, 6, bow=(0, bow), wrap=(0.08, 0)) for bow in (0, 0.07, -0.07)),
        Treatment(6.5, 2),
    ),
    Family.STACKED: (
        Treatment(3, 1.5, 9),
        Treatment(3, 1, 9, is_inverted=True),
        Treatment(3),
        Treatment(4, 4, 9, faintest=0.06),
        *(Treatment(3, 1, 9, bow=(0, bow), wrap=(0.06, 0)) for bow in (0.15, -0.15, 0.35, -0.35)),
        *(Treatment(4, 2, 9, threshold=threshold) for threshold in (0.3, -0.3)),
        Treatment(4.5, 1, smoothing_modules=0.3),
    ),
}

# In a real camera white bleeds into black, which thins the ink of a code of few pixels.
_FOR_TINY_MODULES = (
    Treatment(7, 5, 3, threshold=0.25, reach_modules=0.35),
    Treatment(7, 2, 3, threshold=0.25, reach_modules=0.55),
    Treatment(5, 5, 3, reach_modules=0.55),
    Treatment(7, 2, 6, threshold=0.25, reach_modules=0.35),
)
_TINY_BELOW_PX = 2.7


def treatments_for(region: Region) -> tuple[Treatment, ...]:
    first, *others = _TREATMENTS[region.family]
    if region.family is Family.MATRIX and region.module_px < _TINY_BELOW_PX:
        return first, *_FOR_TINY_MODULES[:2], *others[:3], *_FOR_TINY_MODULES[2:], *others[3:]
    return first, *others


def read_with(treatment: Treatment, code: Straightened, family: Family) -> list[Label]:
    picture = code.drawn(treatment.module_px, treatment.module_px)
    size = np.array(picture.shape[::-1], np.float32)
    if any(treatment.bow + treatment.wrap):
        columns, rows = np.meshgrid(*(np.arange(length, dtype=np.float32) for length in size))
        picture = cv2.remap(
            picture, *_on_a_tube(columns, rows, size, treatment), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
    binarizer = (
        zxingcpp.Binarizer.FixedThreshold if treatment.window_modules else zxingcpp.Binarizer.LocalAverage
    )
    symbols = zxingcpp.read_barcodes(
        _enhanced(picture, treatment), formats_of(family), try_downscale=False, binarizer=binarizer
    )
    labels = []
    for symbol in symbols:
        columns, rows = corners_of(symbol).T
        corners = np.column_stack(_on_a_tube(columns, rows, size, treatment))
        labels.append(
            Label.at(code.in_picture(corners / treatment.module_px), symbol.text, str(symbol.format))
        )
    return labels


def _on_a_tube(columns: Array, rows: Array, size: Array, treatment: Treatment) -> tuple[Array, Array]:
    """Where the pixels of a flat label lie when it is curved."""
    half_width, half_height = (size / 2).tolist()
    across, down = columns / half_width - 1, rows / half_height - 1
    (bow_across, bow_down), (wrap_across, wrap_down) = treatment.bow, treatment.wrap
    return (
        columns
        + half_width * (bow_across * (down * down - 0.3) + wrap_across * across * (0.5 - across * across)),
        rows + half_height * (bow_down * (across * across - 0.3) + wrap_down * down * (0.5 - down * down)),
    )


def _enhanced(picture: Array, treatment: Treatment) -> Array:
    module_px = treatment.module_px
    if treatment.is_inverted:
        picture = 255 - picture
    if treatment.smoothing_modules:
        picture = cv2.GaussianBlur(picture, (0, 0), treatment.smoothing_modules * module_px)
    sigma_px = treatment.reach_modules * module_px, treatment.reach_modules * module_px
    if not treatment.window_modules:
        return sharpened(
            cv2.normalize(picture, picture, 0, 255, cv2.NORM_MINMAX), sigma_px, treatment.sharpening
        )
    window_px = round(treatment.window_modules * module_px) | 1
    level = sharpened(
        levelled(picture, (window_px, window_px), treatment.faintest), sigma_px, treatment.sharpening
    )
    return np.asarray((level > treatment.threshold).view(np.uint8) * np.uint8(255))
