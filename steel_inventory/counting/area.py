"""Which of the bars in a picture belong to the count."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from scipy.spatial import cKDTree

from steel_inventory.arrays import Array
from steel_inventory.counting.bundles import ranges_of
from steel_inventory.counting.clustering import Centres
from steel_inventory.counting.result import SHAPES, Region
from steel_inventory.errors import InputError
from steel_inventory.frames import Frame
from steel_inventory.validation import Record

MIN_BAR_PX = 10.0
_TOUCHING_WITHIN = 1.4  # in bar sizes
_BESIDE_WITHIN = 2.2
_WINDOW_MARGIN_M = 0.05
_TOO_LITTLE_DEPTH = "too little depth to keep a neighbour's bars out"


def _near_then_far(window: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= window[0] < window[1] <= 20:
        raise ValueError("must be [near, far] in metres")
    return window


def _a_shape(shape: str) -> str:
    if shape not in SHAPES:
        raise ValueError(f"must be one of {', '.join(SHAPES)}")
    return shape


Shape = Annotated[str, AfterValidator(_a_shape)]


class CountingArea(Record):
    """What the user or the rig file knows about the bars. Nothing is needed."""

    region: Region | None = None
    depth_window_m: Annotated[tuple[float, float], AfterValidator(_near_then_far)] | None = None
    bar_size_px: float | None = Field(default=None, ge=MIN_BAR_PX, le=10_000)
    shape: Shape | None = None
    length_m: float | None = Field(default=None, gt=0, le=100)
    size_mm: float | None = Field(default=None, ge=1, le=2000)

    def region_in(self, picture: Region) -> Region:
        if self.region is not None and not self.region.lies_in(picture):
            region = ",".join(map(str, self.region))
            raise InputError(f"region {region} does not lie in the {picture.width}x{picture.height} picture")
        return self.region or picture

    def select(self, centres: Centres, frame: Frame, counted_from: float) -> tuple[Centres, list[str]]:
        """The centres in the region and the depth window, and reasons to doubt that choice."""
        reasons: list[str] = []
        if self.depth_window_m is not None and len(centres):
            in_window, reasons = _in_window(centres, frame, self.depth_window_m, counted_from)
            centres = centres.where(in_window)
        if self.region is None:
            return centres, reasons
        corner = np.array(self.region[:2])
        inside = ((centres.xy >= corner) & (centres.xy < corner + self.region[2:])).all(axis=1)
        counted = centres.scores >= counted_from
        kept, left_out = centres.where(counted & inside), centres.where(counted & ~inside)
        if (cKDTree(left_out.xy).query(kept.xy)[0] < _TOUCHING_WITHIN * kept.sizes).any():
            reasons.append("the region's edge cuts through a bundle")
        return centres.where(inside), reasons


def _in_window(
    centres: Centres, frame: Frame, window: tuple[float, float], counted_from: float
) -> tuple[Array, list[str]]:
    ranges = ranges_of(centres, frame)
    measured = ~np.isnan(ranges)
    if measured.mean() < 0.5:
        return np.ones(len(centres), bool), [_TOO_LITTLE_DEPTH]
    # Shiny ends often return no depth. They lie where a bar beside them does.
    distances, nearest = cKDTree(centres.xy[measured]).query(centres.xy)
    ranges, counted = ranges[measured][nearest], centres.scores >= counted_from
    reasons = []
    if (counted & (distances > _BESIDE_WITHIN * centres.sizes)).any():
        reasons.append(_TOO_LITTLE_DEPTH)
    if (counted & (np.abs(ranges[:, None] - window).min(axis=1) < _WINDOW_MARGIN_M)).any():
        reasons.append("bars lie at the limit of the depth window")
    return (ranges >= window[0]) & (ranges <= window[1]), reasons
