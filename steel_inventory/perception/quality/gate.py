"""The verdict on one frame, with its numbers and reasons."""

import cv2
import numpy as np
from pydantic import Field, model_validator

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.reasons.gate import GateReason
from steel_inventory.domain.validation import StrictModel
from steel_inventory.domain.verdict import Verdict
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


def judge(color: Color, limits: GateLimits) -> Verdict:
    grey = cv2.cvtColor(color, cv2.COLOR_BGR2GRAY)
    histogram = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    mean, peak = (
        _rounded(np.average(np.arange(256), weights=histogram.astype(float))),
        int(histogram.argmax()),
    )
    spread, score, width = _rounded(contrast(grey)), None, None

    reasons = []
    if mean < limits.min_mean:
        reasons.append(GateReason.TOO_DARK(mean=mean, limit=limits.min_mean))
    if mean > limits.max_mean:
        reasons.append(GateReason.TOO_BRIGHT(mean=mean, limit=limits.max_mean))
    if min(grey.shape) < MIN_SIDE_PX:
        reasons.append(GateReason.TOO_SMALL(width=grey.shape[1], height=grey.shape[0], limit=MIN_SIDE_PX))
    elif spread < limits.min_contrast:
        reasons.append(GateReason.FLAT(contrast=spread, limit=limits.min_contrast))
    else:
        score, width = _rounded(brisque(color)), _rounded(edge_width(grey))
        if not score < limits.max_brisque:
            reasons.append(GateReason.DISTORTED(score=score, limit=limits.max_brisque))
        if width > limits.max_edge_width:
            reasons.append(GateReason.BLURRED(edge_width=width, limit=limits.max_edge_width))

    peaks_at_an_end = min(peak, 255 - peak) <= limits.peak_margin
    return Verdict(tuple(reasons), mean, peak, spread, score, width, peaks_at_an_end and not reasons)


def equalise(color: Color) -> Color:
    """CLAHE on lightness alone, which leaves hues as they are."""
    lab = cv2.cvtColor(color, cv2.COLOR_BGR2LAB)
    lab[..., 0] = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(lab[..., 0].copy())
    return cv2.cvtColor(lab, cv2.COLOR_LAB2BGR)


def _rounded(measure: float) -> float:
    return round(float(measure), 3)
