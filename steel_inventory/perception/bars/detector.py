"""The counter's network, run over a whole photo at a chosen zoom."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.resizing import rescale
from steel_inventory.perception.bars import layout
from steel_inventory.perception.bars.clustering import Centres, cluster
from steel_inventory.perception.runtime import Network


class Detector:
    def __init__(self, network: Network) -> None:
        self._network = network

    def detect(self, photo: Color, zoom: float, turned_too: bool = False) -> Centres:
        """Centres in the photo's own pixels. A second look, upside down, evens out flukes."""
        scaled = rescale(photo, zoom)
        height, width = scaled.shape[:2]
        bottom, right = -height % layout.SIDE_MULTIPLE, -width % layout.SIDE_MULTIPLE
        image = layout.to_input(cv2.copyMakeBorder(scaled, 0, bottom, 0, right, cv2.BORDER_CONSTANT))
        maps = self._network(image)
        if turned_too:
            maps = (maps + self._upside_down(image)) / 2
        return cluster(maps).mapped(np.array([photo.shape[1] / width, photo.shape[0] / height]))

    def _upside_down(self, image: Array) -> Array:
        maps = self._network(np.ascontiguousarray(image[:, ::-1, ::-1]))[:, ::-1, ::-1]
        maps[layout.OFFSET] *= -1
        return maps
