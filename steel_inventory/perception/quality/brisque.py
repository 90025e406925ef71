"""BRISQUE (Mittal, Moorthy and Bovik 2012): 0 is best, about 100 is worst.

The regressor is that of the `image-quality` package, so the features keep its conventions: Rec. 709 grey,
zero padding, and an asymmetric fit for the coefficients themselves as well as for their products.
"""

import io
import math
from functools import cache

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.perception.model_folder import SHIPPED_MODELS, Card, read_model

_GREY_WEIGHTS = np.array([[0.0721, 0.7154, 0.2125]], np.float32)
_WINDOW = cv2.getGaussianKernel(7, 7 / 6, cv2.CV_32F)
_SPLINE_PREFILTER = np.array([0.0355, -0.2426, 1.4142, -0.2426, 0.0355], np.float32)
_HALO = len(_WINDOW) // 2
_STRIP_PIXELS = 1 << 16  # a strip's temporary arrays then stay in the processor's cache


class _BrisqueCard(Card):
    kind: str = "brisque"
    description: str
    source: str
    terms: str


def brisque(color: Color) -> float:
    model = _regressor()
    low, high = model["feature_min"], model["feature_max"]
    scaled = 2 * (features(color) - low) / (high - low) - 1
    distances = ((model["support_vectors"] - scaled) ** 2).sum(axis=1)
    return float(model["coefficients"] @ np.exp(-model["gamma"] * distances) - model["rho"])


def features(color: Color) -> Array:
    height, width = color.shape[:2]
    rows = max(16, _STRIP_PIXELS // width)
    grey = np.empty((height, width), np.float32)
    for top in range(0, height, rows):
        cv2.transform(color[top : top + rows].astype(np.float32), _GREY_WEIGHTS, grey[top : top + rows])
    return np.array(_features_at_one_scale(grey) + _features_at_one_scale(_halved(grey)))


def _halved(grey: Array) -> Array:
    """Resampled with a quadratic spline, as the reference does: the scores are sensitive to this."""
    spline = cv2.sepFilter2D(grey, -1, _SPLINE_PREFILTER, _SPLINE_PREFILTER)
    if len(spline) % 2 or spline.shape[1] % 2:
        half = np.ascontiguousarray(_half_the_rows(_half_the_rows(spline).T).T)
    else:  # every sample lies halfway between pixels, where the spline is their average
        half = cv2.resize(spline, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_LINEAR)
    return half.clip(0, 255, out=half)


def _half_the_rows(spline: Array) -> Array:
    rows = round(len(spline) / 2)
    position = (np.arange(rows) + 0.5) * len(spline) / rows - 0.5
    nearest = np.round(position).astype(int)
    off = (position - nearest).astype(np.float32)[:, None]
    above, at, below = (spline.take(nearest + step, axis=0, mode="clip") for step in (-1, 0, 1))
    half: Array = above * ((0.5 - off) ** 2 / 2) + at * (0.75 - off**2) + below * ((0.5 + off) ** 2 / 2)
    return half


def _features_at_one_scale(grey: Array) -> list[float]:
    height, width = grey.shape
    rows = max(16, _STRIP_PIXELS // width)
    sums = sum(_strip_sums(grey, top, min(top + rows, height)) for top in range(0, height, rows))
    across, down = width - 1, height - 1
    counts = (height * width, height * across, down * width, down * across, down * across)
    values: list[float] = []
    for index, (moments, count) in enumerate(zip(np.asarray(sums), counts, strict=True)):
        shape, mean, left, right = _fit_asymmetric_gaussian(count, *moments)
        values += [shape, (left + right) / 2] if index == 0 else [shape, mean, left, right]
    return values


def _strip_sums(grey: Array, top: int, bottom: int) -> Array:
    """Sums of |v|, v², v|v| and [v < 0], for the coefficients and their products with four neighbours.

    The first three factorise over a product, so each is one dot product of a map with its shifted self.
    """
    height, width = grey.shape
    last = min(bottom + 1, height)
    start = max(0, top - _HALO)
    block, inner = grey[start : last + _HALO], slice(top - start, last - start)
    mean = cv2.sepFilter2D(block, -1, _WINDOW, _WINDOW, borderType=cv2.BORDER_CONSTANT)[inner]
    power = cv2.sepFilter2D(block * block, -1, _WINDOW, _WINDOW, borderType=cv2.BORDER_CONSTANT)[inner]
    spread = np.sqrt(cv2.absdiff(power, mean * mean))
    spread += 1

    # Zeros after each row and below the last keep shifted products from wrapping round the picture.
    padded = np.zeros((bottom - top + 2, width + 1), np.float32)
    np.divide(block[inner] - mean, spread, out=padded[: last - top, :width])
    value = padded.ravel()
    magnitude = np.abs(value)
    maps = (magnitude, value * value, value * magnitude)
    sign = (value > 0).view(np.int8) - (value < 0).view(np.int8)

    own = (bottom - top) * (width + 1)
    ones = np.ones(own, np.float32)
    sums = [[*(each[:own] @ ones for each in maps), np.count_nonzero(sign[:own] < 0)]]
    for shift in (1, width + 1, width + 2, width):
        negatives = np.count_nonzero(sign[:own] * sign[shift : own + shift] < 0)
        sums.append([*(each[:own] @ each[shift : own + shift] for each in maps), negatives])
    return np.array(sums, np.float64)


def _fit_asymmetric_gaussian(
    count: int, magnitudes: float, squares: float, signed_squares: float, negatives: float
) -> tuple[float, float, float, float]:
    """Shape, mean, and the variances left and right of zero, by matching moments."""
    tiny = 1e-12
    left = max((squares - signed_squares) / 2 / max(negatives, 1), tiny)
    right = max((squares + signed_squares) / 2 / max(count - negatives, 1), tiny)
    skew = math.sqrt(left / right)
    ratio = magnitudes**2 / max(squares * count, tiny) * (skew**3 + 1) * (skew + 1) / (skew**2 + 1) ** 2
    shapes, ratios = _moment_ratios()
    shape = float(np.interp(ratio, ratios, shapes))
    mean = (math.sqrt(right) - math.sqrt(left)) * math.sqrt(min(ratio, ratios[-1]))
    return shape, mean, left, right


@cache
def _moment_ratios() -> tuple[Array, Array]:
    shapes = np.geomspace(0.05, 20, 1500)
    logs = [2 * math.lgamma(2 / a) - math.lgamma(1 / a) - math.lgamma(3 / a) for a in shapes]
    return shapes, np.exp(logs)


@cache
def _regressor() -> dict[str, Array]:
    _, files = read_model(SHIPPED_MODELS / "brisque", _BrisqueCard)
    return dict(np.load(io.BytesIO(files["regressor.npz"])))
