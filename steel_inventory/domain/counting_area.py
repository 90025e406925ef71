"""What a user may say about the bars in a picture."""

from typing import Annotated

from pydantic import AfterValidator, Field

from steel_inventory.domain.bars import SHAPES, Region
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.validation import StrictModel

MIN_BAR_PX = 5.0


def _near_then_far(window: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= window[0] < window[1] <= 20:
        raise ValueError("must be [near, far] in metres")
    return window


def _a_shape(shape: str) -> str:
    if shape not in SHAPES:
        raise ValueError(f"must be one of {', '.join(SHAPES)}")
    return shape


Shape = Annotated[str, AfterValidator(_a_shape)]


class CountingArea(StrictModel):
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
