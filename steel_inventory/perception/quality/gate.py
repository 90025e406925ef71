"""The verdict on one frame, with its numbers and reasons."""

from dataclasses import asdict, dataclass

import cv2
import numpy as np
from pydantic import Field, model_validator

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.validation import StrictModel
from steel_inventory.perception.quality.brisque import brisque
from steel_inventory.perception.quality.sharpness import contrast, edge_width

MIN_SIDE_PX = 40


class GateLimits(StrictModel):
    max_brisque: float = 30.0
    min_mean: float = Field(default=75.0, ge=0, le=255)
    max_mean: float = Field(default=180.0, ge=0, le=255)
    min_contrast: float = Field(default=3.0, gt=0)
    max_edge_width: float = Field(default=5.3, ge=1)
    peak_margin: int = Field(default=20, ge=0, le=127)

    @model_validator(mode="after")
    def _has_a_range(self) -> "GateLimits":
        if self.min_mean >= self.max_mean:
            raise ValueError("min_mean must be under max_mean")
        return self


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[str, ...]
    mean: float
    peak: int  # the most frequent grey level
    contrast: float
    brisque: float | None  # None for a flat frame, whose score would mean nothing
    edge_width: float | None
    needs_equalising: bool

    @property
    def accepted(self) -> bool:
        return not self.reasons

    def as_row(self) -> dict[str, object]:
        values = {name: round(v, 3) if isinstance(v, float) else v for name, v in asdict(self).items()}
        return {"accepted": self.accepted, **values}


def judge(color: Color, limits: GateLimits) -> Verdict:
    grey = cv2.cvtColor(color, cv2.COLOR_BGR2GRAY)
    histogram = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    mean, peak = float(np.average(np.arange(256), weights=histogram.astype(float))), int(histogram.argmax())
    spread, score, width = contrast(grey), None, None

    reasons = []
    if mean < limits.min_mean:
        reasons.append(f"too dark: mean grey {mean:.1f} is under {limits.min_mean:g}")
    if mean > limits.max_mean:
        reasons.append(f"too bright: mean grey {mean:.1f} is over {limits.max_mean:g}")
    if min(grey.shape) < MIN_SIDE_PX:
        reasons.append(f"too small: {grey.shape[1]}x{grey.shape[0]} has a side under {MIN_SIDE_PX} px")
    elif spread < limits.min_contrast:
        reasons.append(f"flat: contrast {spread:.1f} is under {limits.min_contrast:g}")
    else:
        score, width = brisque(color), edge_width(grey)
        if not score < limits.max_brisque:
            reasons.append(f"distorted: BRISQUE {score:.1f} is not under {limits.max_brisque:g}")
        if width > limits.max_edge_width:
            reasons.append(f"blurred: edge width {width:.1f} is over {limits.max_edge_width:g}")

    peaks_at_an_end = min(peak, 255 - peak) <= limits.peak_margin
    return Verdict(tuple(reasons), mean, peak, spread, score, width, peaks_at_an_end and not reasons)


def equalise(color: Color) -> Color:
    """CLAHE on lightness alone, which leaves hues as they are."""
    lab = cv2.cvtColor(color, cv2.COLOR_BGR2LAB)
    lab[..., 0] = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(lab[..., 0].copy())
    return cv2.cvtColor(lab, cv2.COLOR_LAB2BGR)
