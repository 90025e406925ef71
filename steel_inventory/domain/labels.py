"""A barcode that was read in a picture."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array


@dataclass(frozen=True)
class Label:
    text: str  # GS1 data has its identifiers in brackets: (00)106141411234567897
    format: str  # such as "QR Code" or "Code 128"
    corners: tuple[tuple[float, ...], ...]  # x and y in pixels, round the code from its own top left

    @staticmethod
    def at(corners: Array, text: str, format: str) -> "Label":
        return Label(text, format, tuple((round(x, 1), round(y, 1)) for x, y in corners.tolist()))

    @property
    def outline(self) -> Array:
        return np.array(self.corners, np.float32)

    @property
    def centre(self) -> Array:
        return np.asarray(self.outline.mean(axis=0))
