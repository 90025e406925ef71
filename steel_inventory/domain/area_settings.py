"""A counting area as people give it, checked."""

from typing import Annotated

from pydantic import AfterValidator, Field

from steel_inventory.domain.bars import SHAPES, Region
from steel_inventory.domain.counting_area import MIN_BAR_PX, CountingArea
from steel_inventory.domain.validation import StrictModel


def _near_then_far(window: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= window[0] < window[1] <= 20:
        raise ValueError("must be [near, far] in metres")
    return window


def _a_shape(shape: str) -> str:
    if shape not in SHAPES:
        raise ValueError(f"must be one of {', '.join(SHAPES)}")
    return shape


Shape = Annotated[str, AfterValidator(_a_shape)]


class AreaSettings(StrictModel):
    region: Region | None = None
    depth_window_m: Annotated[tuple[float, float], AfterValidator(_near_then_far)] | None = None
    bar_size_px: float | None = Field(default=None, ge=MIN_BAR_PX, le=10_000)
    shape: Shape | None = None
    length_m: float | None = Field(default=None, gt=0, le=100)
    size_mm: float | None = Field(default=None, ge=1, le=2000)

    @property
    def area(self) -> CountingArea:
        return CountingArea(**{name: getattr(self, name) for name in AreaSettings.model_fields})
