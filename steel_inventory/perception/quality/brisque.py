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
_SPLINE_TAPS = (math.sqrt(8) - 3) ** np.abs(np.arange(-4, 5))
_SPLINE_PREFILTER = (_SPLINE_TAPS / _SPLINE_TAPS.sum()).astype(np.float32)
_HALFWAY = np.convolve(_SPLINE_PREFILTER, [0.5, 0.5]).astype(np.float32)  # the spline between two pixels
_HALO = len(_WINDOW) // 2
_STRIP_PIXELS = 1 << 17  # a strip's temporary arrays then stay in the processor's cache
# The features are means over the picture, which a part of a large one gives nearly as well. The period shares
# no factor with a JPEG's blocks, a Bayer pattern or a usual enlargement.
_SAMPLED_FROM_PIXELS, _SAMPLED_FROM_ROWS = 1_500_000, 500
_RUN, _PERIOD = 3, 7
_WINDOW_OVER_A_RUN = np.array([np.pad(_WINDOW.ravel(), (row, _RUN - row)) for row in range(_RUN + 1)])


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
    grey = np.empty((height, width), np.float32)
    for top, bottom in _strips(0, height, width):
        cv2.transform(color[top:bottom].astype(np.float32), _GREY_WEIGHTS, grey[top:bottom])
    return np.array(_features_at_one_scale(grey) + _features_at_one_scale(_halved(grey)))


def _strips(top: int, bottom: int, width: int) -> list[tuple[int, int]]:
    rows = max(16, _STRIP_PIXELS // width)
    return [(start, min(start + rows, bottom)) for start in range(top, bottom, rows)]


def _halved(grey: Array) -> Array:
    """Resampled with a quadratic spline, as the reference does: the scores are sensitive to this."""
    height, width = grey.shape
    if height % 2 or width % 2:
        spline = cv2.sepFilter2D(grey, -1, _SPLINE_PREFILTER, _SPLINE_PREFILTER)
        half = np.ascontiguousarray(_half_the_rows(_half_the_rows(spline).T).T)
    else:
        half = np.empty((height // 2, width // 2), np.float32)
        for top, bottom in _strips(0, len(half), width):
            half[top:bottom] = _halved_rows(grey, top, bottom)
    return half.clip(0, 255, out=half)


def _halved_rows(grey: Array, top: int, bottom: int) -> Array:
    """Of a picture with even sides, whose every sample lies halfway between pixels."""
    reach = len(_HALFWAY) // 2 - 1
    start, end = 2 * top - reach, 2 * bottom + reach
    block = grey[max(start, 0) : end]
    if len(block) < end - start:
        block = np.pad(block, ((max(-start, 0), max(end - len(grey), 0)), (0, 0)), "reflect")
    downwards = _HALFWAY @ _windows(block, len(_HALFWAY), step=2)
    return cv2.filter2D(downwards, -1, _HALFWAY[None], anchor=(reach, 0))[:, ::2]


def _windows(block: Array, rows: int, step: int) -> Array:
    """Overlapping groups of rows, without a copy."""
    shape = (len(block) - rows) // step + 1, rows, block.shape[1]
    return np.ndarray(shape, block.dtype, block.data, strides=(step * block.strides[0], *block.strides))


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
    is_large = grey.size >= _SAMPLED_FROM_PIXELS and height >= _SAMPLED_FROM_ROWS
    sums = _estimated_sums(grey) if is_large else _sums_of_rows(grey, 0, height)
    across, down = width - 1, height - 1
    counts = (height * width, height * across, down * width, down * across, down * across)
    values: list[float] = []
    for index, (moments, count) in enumerate(zip(sums.tolist(), counts, strict=True)):
        shape, mean, left, right = _fit_asymmetric_gaussian(count, *moments)
        values += [shape, (left + right) / 2] if index == 0 else [shape, mean, left, right]
    return values


def _sums_of_rows(grey: Array, first: int, end: int) -> Array:
    sums = np.zeros((5, 4))
    for top, bottom in _strips(first, end, grey.shape[1]):
        start, last = max(0, top - _HALO), min(bottom + 1, len(grey))
        block, inner = grey[start : last + _HALO], slice(top - start, last - start)
        mean, power = (
            cv2.sepFilter2D(each, -1, _WINDOW, _WINDOW, borderType=cv2.BORDER_CONSTANT)[inner]
            for each in (block, block * block)
        )
        sums += _sums(block[inner, None], mean, power, bottom - top)
    return sums


def _estimated_sums(grey: Array) -> Array:
    """From evenly spaced runs of rows. The zero padding marks the first and last rows, so those all count."""
    height, width = grey.shape
    periods = (height - 2 * _HALO - 1) // _PERIOD
    sums = np.zeros((5, 4))
    for first, end in _strips(0, periods, width * (_RUN + 1)):
        block = grey[first * _PERIOD : end * _PERIOD + 2 * _HALO]
        # What the coefficients of each run, and those of the row below it, depend on.
        windows, squared = (_windows(each, _RUN + 1 + 2 * _HALO, _PERIOD) for each in (block, block * block))
        runs = windows[:, _HALO:-_HALO].swapaxes(0, 1)
        sums += _sums(runs, _local_means(windows), _local_means(squared), _RUN)
    edges = _sums_of_rows(grey, 0, _HALO) + _sums_of_rows(grey, _HALO + periods * _PERIOD, height)
    estimated: Array = edges + sums * (_PERIOD / _RUN)
    return estimated


def _local_means(windows: Array) -> Array:
    """The first rows of all runs, then their second rows, and so on."""
    runs, _, width = windows.shape
    downwards = np.empty((_RUN + 1, runs, width), np.float32)
    np.matmul(_WINDOW_OVER_A_RUN, windows, out=downwards.swapaxes(0, 1))
    return cv2.filter2D(downwards.reshape(-1, width), -1, _WINDOW.T, borderType=cv2.BORDER_CONSTANT)


def _sums(grey: Array, mean: Array, power: Array, own_rows: int) -> Array:
    """Sums of |v|, v², v|v| and [v < 0], for the coefficients and their products with four neighbours.

    The axes of `grey` are row, run and column. The first three sums factorise over a product, so each is
    one dot product of a map with its shifted self.
    """
    rows, runs, width = grey.shape
    spread = cv2.sqrt(cv2.absdiff(power, mean * mean, power), power)
    spread += 1
    centred = np.subtract(grey, mean.reshape(grey.shape), out=mean.reshape(grey.shape)).reshape(-1, width)

    # Zeros after each row and below the last keep shifted products from wrapping round the picture.
    down = runs * (width + 1)
    own = own_rows * down
    value = np.zeros(own + down + 1, np.float32)
    cv2.divide(centred, spread, value[: rows * down].reshape(rows * runs, -1)[:, :width])
    is_negative = value < 0
    sign = (value > 0).view(np.int8) - is_negative.view(np.int8)
    magnitude = np.abs(value)
    shifts = (1, down, down + 1, down - 1)

    def with_neighbours(each: Array) -> list[float]:
        own_part = each[:own]
        total = cv2.sumElems(own_part.reshape(own_rows, -1))[0]
        return [total, *(own_part.dot(each[shift : own + shift]) for shift in shifts)]

    magnitudes = with_neighbours(magnitude)
    signed_squares = with_neighbours(np.multiply(value, magnitude, out=value))
    squares = with_neighbours(np.abs(value, out=value))
    negatives = [is_negative[:own], *(sign[:own] * sign[shift : own + shift] < 0 for shift in shifts)]
    return np.array([magnitudes, squares, signed_squares, list(map(np.count_nonzero, negatives))], float).T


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
