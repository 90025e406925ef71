"""The counter's network, run over a photo of any size at a chosen zoom."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import rescale
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.clustering import Centres, cluster, strongest_apart
from steel_inventory.perception.odds import expit, logit

_TILE_PX, _TILE_MARGIN_PX = 1024, 64
_COVERED_FROM = 0.5
_CELLS_OF_A_COVERED_END = 0.3  # of those of a whole end


@dataclass(frozen=True)
class Maps:
    """The network's answer for one picture. What is read from it is in that picture's own pixels."""

    channels: Array
    to_picture: Array  # factors for x and y

    @property
    def centres(self) -> Centres:
        return cluster(self.channels).mapped(self.to_picture)

    def covered_places(self, bar_width_px: float) -> Centres:
        """About one for each end that a tag or a hand may hide."""
        if len(self.channels) < layout.CHANNELS:
            return Centres.none()
        covered = self.channels[layout.COVERED]
        width_in_cells = bar_width_px / self.to_picture.mean() / layout.STRIDE
        side = max(1, round(width_in_cells * np.sqrt(_CELLS_OF_A_COVERED_END)))
        covered = cv2.blur(covered, (side, side))
        rows, columns = np.nonzero(covered > logit(_COVERED_FROM))
        xy = (np.column_stack([columns, rows]) + 0.5) * layout.STRIDE * self.to_picture
        places = Centres.at(xy, np.full(len(xy), bar_width_px), expit(covered[rows, columns]))
        places = places.where(np.argsort(-places.scores, kind="stable"))
        return places.where(strongest_apart(places.xy, places.sizes))


class Runs(Protocol):
    """A network, in onnxruntime or still in training."""

    @property
    def outputs(self) -> int: ...

    def __call__(self, image: Array) -> Array: ...


class Detector:
    def __init__(self, network: Runs) -> None:
        self._network = network
        self.sees_ends_as_areas = network.outputs == layout.CHANNELS

    def detect(self, photo: Color, zoom: float) -> Centres:
        return self.look(photo, zoom).centres

    def look(self, photo: Color, zoom: float, upside_down: bool = False) -> Maps:
        scaled = rescale(photo, zoom)
        height, width = scaled.shape[:2]
        bottom, right = -height % layout.SIDE_MULTIPLE, -width % layout.SIDE_MULTIPLE
        padded = cv2.copyMakeBorder(scaled, 0, bottom, 0, right, cv2.BORDER_CONSTANT)
        if upside_down:
            channels = self._in_tiles(cv2.flip(padded, -1))[:, ::-1, ::-1]
            channels[layout.OFFSET] *= -1
        else:
            channels = self._in_tiles(padded)
        rows, columns = -(-height // layout.STRIDE), -(-width // layout.STRIDE)
        return Maps(channels[:, :rows, :columns], np.array([photo.shape[1] / width, photo.shape[0] / height]))

    def _in_tiles(self, picture: Color) -> Array:
        """The network's memory then does not grow with the picture."""
        rows, columns = (_tiles(length) for length in picture.shape[:2])
        return np.block(
            [
                [
                    self._network(layout.to_input(picture[down, across]))[:, kept_rows, kept_columns]
                    for across, kept_columns in columns
                ]
                for down, kept_rows in rows
            ]
        )


def _tiles(length_px: int) -> list[tuple[slice, slice]]:
    """Along one side: each tile's pixels with their margins, and its cells without."""
    starts = range(0, max(length_px - _TILE_MARGIN_PX, 1), _TILE_PX)  # the last tile keeps its far margin
    tiles = []
    for start, end in pairwise([*starts, length_px]):
        before = min(start, _TILE_MARGIN_PX)
        pixels = slice(start - before, end + _TILE_MARGIN_PX)
        tiles.append((pixels, slice(before // layout.STRIDE, (before + end - start) // layout.STRIDE)))
    return tiles
