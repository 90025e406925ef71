"""A network reads a load's heights at the piece's own scale, given the piece's proportions.

It tells where the pieces on top have their centres, and how many pieces lie under each cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import bounds
from steel_inventory.perception.pieces.specimens import Specimen, bulk_m, description
from steel_inventory.perception.runtime import Network

PIXELS_A_PIECE, STRIDE, COARSEST_STRIDE = 14, 2, 16
_MAX_PIXELS = 500_000
_MIN_PEAK, _MIN_AREA_SHARE = 0.3, 0.15
_WAYS = ((False, False), (True, True), (True, False), (False, True))


@dataclass(frozen=True, eq=False)
class Reading:
    """On the load's own grid."""

    density: Array  # pieces in each cell, seen or hidden
    centres: Array  # column and row of each piece seen
    confidences: Array
    owners: Array  # for each cell, the index of its piece in `centres`, or -1

    @property
    def total(self) -> float:
        return float(self.density.sum())


def resampled(heights_m: Array, columns: int, rows: int) -> Array:
    method = cv2.INTER_AREA if columns < heights_m.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(heights_m, (columns, rows), interpolation=method)


def network_input(heights: Array, proportions: Array) -> Array:
    """Heights in units of the piece's bulk, and then a plane for each number of its description."""
    planes = np.broadcast_to(proportions[:, None, None], (len(proportions), *heights.shape))
    return np.concatenate([heights[None], planes], dtype=np.float32)


def is_readable(heights_m: Array, cell_m: float, specimens: Sequence[Specimen]) -> bool:
    """False for pieces that are too small for the load's extent."""
    return bool(
        heights_m[bounds(heights_m > 0)].size * (cell_m * PIXELS_A_PIECE / bulk_m(specimens)) ** 2
        < _MAX_PIXELS
    )


def read(network: Network, heights_m: Array, cell_m: float, specimens: Sequence[Specimen]) -> Reading:
    unit_m, window = bulk_m(specimens), bounds(heights_m > 0)
    zoom = cell_m * PIXELS_A_PIECE / unit_m
    # Padded before it is resized, so that the zoom is the same both ways and the sides divide evenly.
    margin = round(PIXELS_A_PIECE / 2 / zoom)
    shape = np.array(heights_m[window].shape)
    sides = np.ceil((shape + 2 * margin) * zoom / COARSEST_STRIDE + 0.1).astype(int) * COARSEST_STRIDE
    after = np.maximum(np.rint(sides / zoom).astype(int) - shape - margin, 0)
    padded = np.pad(heights_m[window], [(margin, after[0]), (margin, after[1])])
    small = resampled(padded, sides[1], sides[0]) / unit_m
    output = _mean_output(network, small, description(specimens, unit_m))

    def on_grid(plane: Array) -> Array:
        whole = np.zeros(heights_m.shape, np.float32)
        whole[window] = cv2.resize(plane, padded.shape[::-1])[margin:, margin:][: shape[0], : shape[1]]
        return whole

    cells_a_pixel = np.array(padded.shape[::-1]) / output.shape[:0:-1]
    peaks, confidences = _peaks(1 / (1 + np.exp(-output[0].clip(-30, 30))))
    centres = (peaks + 0.5) * cells_a_pixel - 0.5 - margin + (window[1].start, window[0].start)
    offsets = np.dstack([on_grid(plane) for plane in output[1:3]]) * unit_m / cell_m
    density = on_grid(output[3]) * (heights_m > 0)
    density *= output[3].sum() / max(density.sum(), 1e-9)
    mask, reach = heights_m > 0, 0.4 * unit_m / cell_m
    owners = _owners(mask, offsets, centres, reach)
    # A centre is only a piece if cells point to it.
    cells = np.bincount(owners[owners >= 0], minlength=len(centres))
    is_piece = cells > _MIN_AREA_SHARE * min(each.area_m2 for each in specimens) / cell_m**2
    return Reading(
        density, centres[is_piece], confidences[is_piece], _owners(mask, offsets, centres[is_piece], reach)
    )


def _mean_output(network: Network, heights: Array, proportions: Array) -> Array:
    """Over the load as it is, turned half round, and both of those mirrored in the diagonal."""
    outputs = []
    for is_turned, is_mirrored in _WAYS[: len(_WAYS) if heights.size < _MAX_PIXELS / 8 else 1]:
        shown = heights[::-1, ::-1] if is_turned else heights
        output = network(network_input(shown.T if is_mirrored else shown, proportions))
        if is_mirrored:
            output = output[[0, 2, 1, 3]].transpose(0, 2, 1)
        if is_turned:
            output = output[:, ::-1, ::-1] * np.array([1, -1, -1, 1], np.float32)[:, None, None]
        outputs.append(output)
    return np.ascontiguousarray(np.mean(outputs, axis=0))


def _peaks(heat: Array) -> tuple[Array, Array]:
    rows, columns = np.nonzero((heat == cv2.dilate(heat, np.ones((3, 3), np.uint8))) & (heat > _MIN_PEAK))
    around = np.pad(heat, 1)
    shifts = [
        (around[rows + 1 + down, columns + 1 + right] - around[rows + 1 - down, columns + 1 - right]) / 2
        for right, down in ((1, 0), (0, 1))
    ]
    confidences = heat[rows, columns]
    return np.column_stack([columns, rows]) + np.column_stack(shifts) / confidences[:, None], confidences


def _owners(mask: Array, offsets: Array, centres: Array, reach: float) -> Array:
    owners = np.full(mask.shape, -1, np.int32)
    if len(centres):
        distances, nearest = cKDTree(centres).query(np.argwhere(mask)[:, ::-1] + offsets[mask])
        owners[mask] = np.where(distances < reach, nearest, -1)
    return owners
