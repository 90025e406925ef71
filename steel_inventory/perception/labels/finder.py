"""Where in a picture barcodes are likely to be. A small network marks them, read or not."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.resizing import rescale
from steel_inventory.perception.labels.outlines import hull_of
from steel_inventory.perception.labels.symbologies import Family
from steel_inventory.perception.model_folder import SHIPPED_MODELS, Card, read_model
from steel_inventory.perception.runtime import Network, RuntimeSettings

NETWORK_FILE = "finder.onnx"
CELL_PX = 8
_STRIDE_PX = 32  # of the network's coarsest layer
_REDUCTION = 3  # it knows modules of 1 to 8 pixels, so larger ones are found in reduced pictures
_MOST_PIXELS = 25_000_000
_WHOLE_UP_TO_PIXELS, _STRIP_PX, _STRIP_MARGIN_PX = 13_000_000, 512, 128
_LIKELY, _PEAK, _SURE = 0.3, 0.45, 0.85
_FAMILY_SHARE = 0.25
_FEWEST_CELLS = 3
_FEWEST_MODULES = 70


class FinderCard(Card):
    kind: str = "label_finder"
    data: str  # sources and their terms
    training: dict[str, int]


@dataclass(frozen=True, eq=False)
class Region:
    """A place that looks like a barcode. Lengths are pixels of the picture."""

    family: Family
    cells: Array  # the x and y of each marked cell's middle
    cell_px: float
    module_px: float
    score: float

    @cached_property
    def outline(self) -> Array:
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * self.cell_px / 2
        return hull_of((hull_of(self.cells)[:, None] + corners).reshape(-1, 2))


class Finder:
    def __init__(self, folder: Path = SHIPPED_MODELS / "label_finder") -> None:
        _, files = read_model(folder, FinderCard)
        self._network = Network(files[NETWORK_FILE], RuntimeSettings())

    def regions(self, grey: Array, most_pixels: int = _MOST_PIXELS) -> list[Region]:
        """A code of middling size may be found twice, at two scales."""
        reduced = rescale(grey, math.sqrt(most_pixels / grey.size)) if grey.size > most_pixels else grey
        found = self._regions_at(reduced, grey.shape[1] / reduced.shape[1])
        while min(reduced.shape) >= _REDUCTION * _STRIDE_PX:
            reduced = rescale(reduced, 1 / _REDUCTION)
            factor = grey.shape[1] / reduced.shape[1]
            found += [each for each in self._regions_at(reduced, factor) if each.module_px > 1.2 * factor]
        return found

    def _in_strips(self, grey: Array) -> Array:
        """The network's memory then does not grow with a large photo."""
        height = len(grey)
        rows = height if grey.size <= _WHOLE_UP_TO_PIXELS else _STRIP_PX
        strips = []
        for top in range(0, height, rows):
            above = min(top, _STRIP_MARGIN_PX)
            strip = grey[top - above : top + rows + _STRIP_MARGIN_PX]
            output = self._network(strip[None].astype(np.float32))
            strips.append(output[:, above // CELL_PX : (above + rows) // CELL_PX])
        return np.concatenate(strips, axis=1)

    def _regions_at(self, grey: Array, factor: float) -> list[Region]:
        below, beside = (-length % _STRIDE_PX for length in grey.shape)
        padded = cv2.copyMakeBorder(
            grey, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=(float(grey[-1].mean()),)
        )
        cells_down, cells_across = (math.ceil(length / CELL_PX) for length in grey.shape)
        output = self._in_strips(padded)[:, :cells_down, :cells_across]
        likelihoods, log_module = 0.5 + 0.5 * np.tanh(output[:-1] / 2), output[-1]
        likelihood = likelihoods.sum(axis=0)
        regions = []
        for rows, columns in _patches(likelihood):
            shares = likelihoods[:, rows, columns].mean(axis=1)
            module_px = 2 ** float(np.clip(np.median(log_module[rows, columns]), 0, 3.3))
            cells = (np.column_stack([columns, rows]) + 0.5) * CELL_PX * factor - 0.5
            is_large_enough = len(rows) * (CELL_PX / module_px) ** 2 >= _FEWEST_MODULES
            regions += [
                Region(family, cells, CELL_PX * factor, module_px * factor, float(shares[family]))
                for family in Family
                if is_large_enough and shares[family] >= _FAMILY_SHARE * shares.sum()
            ]
        return regions


def _patches(likelihood: Array) -> Iterator[tuple[Array, Array]]:
    """The rows and columns of each patch of likely cells, and of its parts if it is several codes."""
    for rows, columns in _connected(likelihood > _LIKELY):
        if likelihood[rows, columns].max() < _PEAK:
            continue
        yield rows, columns
        top, left = rows.min(), columns.min()
        is_sure = np.zeros((rows.max() - top + 1, columns.max() - left + 1), bool)
        is_sure[rows - top, columns - left] = likelihood[rows, columns] > _SURE
        parts = list(_connected(is_sure))
        if len(parts) > 1:
            yield from ((part_rows + top, part_columns + left) for part_rows, part_columns in parts)


def _connected(mask: Array) -> Iterator[tuple[Array, Array]]:
    _, numbers, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    for number, (left, top, width, height, cells) in enumerate(boxes[1:].tolist(), start=1):
        if cells >= _FEWEST_CELLS:
            rows, columns = np.nonzero(numbers[top : top + height, left : left + width] == number)
            yield rows + top, columns + left
