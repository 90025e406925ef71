"""Single pieces as they lie, and what they measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import Rectangle, bounds, filled_hull, shrunk

DESCRIPTION_SIZE = 11


@dataclass(frozen=True, eq=False)
class Specimen:
    heights_m: Array  # 0 around the piece
    cell_m: float

    @classmethod
    def cut_from(cls, heights_m: Array, mask: Array, cell_m: float) -> "Specimen":
        window = bounds(mask)
        return cls(np.pad(np.where(mask[window], heights_m[window], np.float32(0)), 2), cell_m)

    @classmethod
    def of_box(cls, size_m: Array, cell_m: float) -> "Specimen":
        columns, rows = np.maximum(np.rint(size_m[:2] / cell_m), 2).astype(int)
        return cls(np.pad(np.full((rows, columns), size_m[2], np.float32), 2), cell_m)

    @cached_property
    def mask(self) -> Array:
        return self.heights_m > 0

    @cached_property
    def outline(self) -> Rectangle:
        return Rectangle.around(self.mask)

    @cached_property
    def height_m(self) -> float:
        return float(np.percentile(self.heights_m[self.mask], 97))

    @property
    def box_m(self) -> Array:
        """Length, width and height as it lies."""
        return np.array([self.outline.length * self.cell_m, self.outline.width * self.cell_m, self.height_m])

    @property
    def area_m2(self) -> float:
        return float(self.mask.sum()) * self.cell_m**2

    @property
    def volume_m3(self) -> float:
        """With whatever air is under it."""
        return float(self.heights_m.sum()) * self.cell_m**2

    @cached_property
    def span_m(self) -> float:
        """The greatest distance between two of its points, which hardly depends on how it lies."""
        rows, columns = np.nonzero(self.mask)
        tops = np.column_stack([rows * self.cell_m, columns * self.cell_m, self.heights_m[self.mask]])
        tops = tops[:: 1 + len(tops) // 300]
        return float(np.linalg.norm(tops[:, None] - tops * (1, 1, 0), axis=2).max())

    @cached_property
    def sharp_box_m(self) -> Array:
        """For a box, to a millimetre or two: the mean edges of its upper half, not its outermost cells."""
        top = self.heights_m > self.height_m / 2
        across, down = np.argwhere(top)[:, ::-1].T
        lengthwise, crosswise = np.linalg.eigvalsh(np.cov(across, down))[::-1]
        width = np.sqrt(top.sum() * np.sqrt(crosswise / lengthwise))
        return np.array(
            [top.sum() / width * self.cell_m, width * self.cell_m, np.median(self.heights_m[top])]
        )

    @property
    def is_box(self) -> bool:
        inner = shrunk(self.mask, 2)
        is_level = np.abs(self.heights_m[inner] - self.height_m) < 0.006 + 0.04 * self.height_m
        is_rectangle = self.mask.sum() > 0.89 * (self.outline.length - 1.5) * (self.outline.width - 1.5)
        return bool(inner.any() and is_rectangle and is_level.mean() > 0.9)


def bulk_m(specimens: Sequence[Specimen]) -> float:
    """The side of a cube as large as the piece's bounding box."""
    return float(np.exp(np.mean([np.log(each.box_m) for each in specimens])))


def description(specimens: Sequence[Specimen], unit_m: float) -> Array:
    """The piece's proportions, as the network takes them. None depends on the number of specimens."""
    sides = np.log([np.sort(each.box_m) / unit_m for each in specimens]).mean(axis=0)
    volumes = np.log([each.volume_m3 / unit_m**3 for each in specimens])
    area = np.log([each.area_m2 / unit_m**2 for each in specimens]).mean()
    height = np.log([each.height_m / unit_m for each in specimens]).mean()
    solidity = np.mean([each.mask.sum() / filled_hull(each.mask).sum() for each in specimens])
    flatness = np.mean([each.volume_m3 / each.area_m2 / each.height_m for each in specimens])
    sharpness = np.log(unit_m / specimens[0].cell_m / 25)
    values = [*sides, volumes.mean() + 0.5, volumes.min() + 0.5, 3 * volumes.std(), area, height]
    return np.array([*values, 3 * (solidity - 0.8), 3 * (flatness - 0.8), sharpness / 2], np.float32)
