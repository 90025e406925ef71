"""The scale estimate: where a photo shows bar ends, and how wide they are, from a few small copies of it."""

from dataclasses import dataclass, fields

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import Region
from steel_inventory.imaging.resizing import rescale
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.odds import expit

ANOTHER_WIDTH_FROM = 1.5
_FIRST_COPY_PIXELS, _FIRST_ZOOM_AT_LEAST = 70_000, 0.19
_FINER_BY, _COARSER_BY = 2.8, 4.0
_MAX_ZOOM, _MAX_PIXELS = 1.6, 5e6
_MIN_SIDE_PX, _SMALLEST_STEP = 32, 1.5
_LIKELY_FROM, _CLEAR_FROM = 0.3, 0.8
_ENOUGH_ENDS, _MANY_ENDS, _A_WALL_FROM_ENDS = 2.0, 20.0, 100.0
_SMALLEST_BLOB_ENDS = 0.25
_SAME_WIDTH_WITHIN = 1.3
_WEIGHT_OF_WIDTH = 1.5  # an exponent: 0 would go by the number of ends, and 2 by their area
_SHOWS_FAIR_BARS_FROM_ZOOM = 0.25
_SHOWS_THIN_BARS_FROM_PX = 400  # of a copy's long side
_TRUSTED_WIDTHS_PX = 5.0, 40.0
# A network of format 1 marks only the middle of an end, and needs it larger.
_SHARE_OF_THE_MIDDLE, _LARGER_FOR_FORMAT_1 = 0.08, 2.1


@dataclass(frozen=True)
class EndCells:
    """Cells that show a part of some bar's end, in the photo's pixels."""

    xy: Array
    widths: Array
    probabilities: Array
    ends: Array  # how much of an end each one is

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def evidence(self) -> Array:
        """In ends. Faint specks must not outvote a few clear bars."""
        evidence: Array = self.ends * self.probabilities**2
        return evidence

    def where(self, chosen: Array) -> "EndCells":
        return EndCells(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def joined(self, others: "EndCells") -> "EndCells":
        names = [field.name for field in fields(self)]
        return EndCells(*(np.concatenate([getattr(self, name), getattr(others, name)]) for name in names))

    def alike(self, width_px: float, within: float = ANOTHER_WIDTH_FROM) -> Array:
        alike: Array = np.abs(np.log(self.widths / width_px)) < np.log(within)
        return alike

    def dominant_width(self) -> float:
        """The width whose ends are many and large: that of the stack in front, as a rule."""
        logs = np.log(self.widths)
        tried = np.arange(logs.min(), logs.max() + 0.05, 0.05)
        alike = np.abs(tried[:, None] - logs) < np.log(_SAME_WIDTH_WITHIN)
        chosen = self.where(alike[(alike @ (self.evidence * self.widths**_WEIGHT_OF_WIDTH)).argmax()])
        return float(np.exp(np.average(np.log(chosen.widths), weights=chosen.evidence)))

    def box(self) -> Region:
        corner = self.xy.min(axis=0).astype(int)
        return Region(*corner.tolist(), *(self.xy.max(axis=0).astype(int) - corner + 1).tolist())


def estimate_scale(detector: Detector, photo: Color, region: Region) -> EndCells:
    """Finer copies are tried while few ends are found, or while most are unclear or too small to measure."""
    picture = photo[region.slices]
    pixels, larger = (
        region.width * region.height,
        1.0 if detector.sees_ends_as_areas else _LARGER_FOR_FORMAT_1,
    )
    smallest_px, largest_px = _TRUSTED_WIDTHS_PX[0] * larger, _TRUSTED_WIDTHS_PX[1]
    finest_zoom = min(_MAX_ZOOM * larger, np.sqrt(_MAX_PIXELS / pixels))
    zoom = min(finest_zoom, larger * max(np.sqrt(_FIRST_COPY_PIXELS / pixels), _FIRST_ZOOM_AT_LEAST))

    def cells_in(copy: Color) -> EndCells:
        return _end_cells(detector, copy, region)

    coarse, coarse_zoom = rescale(picture, zoom), zoom
    cells = cells_in(coarse)
    while (room := max(coarse.shape[:2]) / (_MIN_SIDE_PX * larger)) >= _SMALLEST_STEP:
        if room < _COARSER_BY and cells.evidence.sum() >= _ENOUGH_ENDS:
            break
        step = min(_COARSER_BY, room)
        coarse, border_px = rescale(coarse, 1 / step), largest_px / coarse_zoom
        coarse_zoom /= step
        cells = _split_at(border_px, cells, cells_in(coarse))
    while zoom < finest_zoom / _SMALLEST_STEP:
        too_small = cells.widths * zoom < smallest_px
        # From afar a whole bundle looks like one end, but not clearly so.
        may_mislead = detector.sees_ends_as_areas and zoom < _SHOWS_FAIR_BARS_FROM_ZOOM
        is_clear = cells.probabilities >= (_CLEAR_FROM if may_mislead else 0)
        clear = cells.evidence[is_clear & ~too_small].sum()
        # A few ends are quickly counted, which leaves time to look for thin bars beside them.
        may_overlook = zoom * max(region.width, region.height) < _SHOWS_THIN_BARS_FROM_PX
        enough = _MANY_ENDS if may_overlook else _ENOUGH_ENDS
        is_a_wall = cells.evidence[~too_small].sum() >= _A_WALL_FROM_ENDS
        if is_a_wall or clear >= max(enough, cells.evidence[~is_clear | too_small].sum()):
            break
        border_px, zoom = 1.5 * smallest_px / zoom, min(finest_zoom, zoom * _FINER_BY)
        cells = _split_at(border_px, cells_in(rescale(picture, zoom)), cells)
    return cells


def _split_at(border_px: float, finer: EndCells, coarser: EndCells) -> EndCells:
    """An end of about this width may be measured on either side of it, so the two ranges overlap."""
    return finer.where(finer.widths < border_px * 1.35).joined(
        coarser.where(coarser.widths > border_px / 1.1)
    )


def _end_cells(detector: Detector, copy: Color, region: Region) -> EndCells:
    channels = detector.look(copy, 1).channels
    probabilities = expit(channels[layout.ON_AN_END if detector.sees_ends_as_areas else layout.CENTRED])
    likely = probabilities > _LIKELY_FROM
    rows, columns = np.nonzero(likely)
    widths = layout.BAR_WIDTH_PX * np.exp(channels[layout.LOG_WIDTH, rows, columns])
    ends = (layout.STRIDE / widths) ** 2 / (1 if detector.sees_ends_as_areas else _SHARE_OF_THE_MIDDLE)
    to_photo = np.array([region.width, region.height]) / copy.shape[1::-1]
    xy = (np.column_stack([columns, rows]) + 0.5) * layout.STRIDE * to_photo + region[:2]
    cells = EndCells(xy, widths * to_photo.mean(), probabilities[rows, columns], ends)
    if not detector.sees_ends_as_areas:
        return cells
    blobs = cv2.connectedComponents(likely.astype(np.uint8))[1][rows, columns].astype(int)
    return cells.where(np.bincount(blobs, ends)[blobs] >= _SMALLEST_BLOB_ENDS)
