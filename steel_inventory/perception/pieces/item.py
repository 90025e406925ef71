"""What an item's references teach, once those that seem wrong are set aside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import grown, regions
from steel_inventory.perception.pieces.matching import distinct
from steel_inventory.perception.pieces.network import is_readable, read
from steel_inventory.perception.pieces.reference import Relief
from steel_inventory.perception.pieces.specimens import Specimen
from steel_inventory.perception.runtime import Network

_MAX_POSES, _MAX_SPECIMENS, _MAX_IN_A_BLOCK = 7, 30, 8
_ALIKE_SPANS = 1.45  # the greatest ratio between ways of lying


@dataclass(frozen=True, eq=False)
class Item:
    palette: Array
    volume_m3: float  # that one piece takes up in the references
    depth_m: float  # the mean height of their loads
    specimens: tuple[Specimen, ...] = ()
    learnt_poses: tuple[Specimen, ...] = ()  # further ways of lying, from counted layers
    block_sizes_m: tuple[Array, ...] = ()  # what a carton may measure, if those of the reference touch
    heap_errors: tuple[float, ...] = ()  # log(true / predicted) of each counted heap
    doubted: tuple[int, ...] = ()  # indexes of references
    is_in_doubt: bool = False  # no reference can be trusted

    @cached_property
    def box_sizes_m(self) -> list[Array]:
        """Length, width and height, for each way that a box-like piece may stand, the likeliest first."""
        boxes = [each.sharp_box_m for each in self.specimens if each.is_box]
        if len(boxes) < 0.6 * len(self.specimens) or not boxes:
            return list(self.block_sizes_m)
        alike = [box for box in boxes if np.abs(box - boxes[0]).max() < 0.01]
        size_m, widening_m = np.mean(alike, axis=0), np.array([1, 1, 0]) * self.specimens[0].cell_m
        sides_m = size_m - widening_m
        return [
            sides_m[[a, b, c]] + widening_m for a, b, c in permutations(range(3)) if sides_m[a] >= sides_m[b]
        ]

    @property
    def usual_box_sizes_m(self) -> list[Array]:
        """Those ways of standing that a reference shows."""
        heights_m = [each.height_m for each in self.specimens]
        if not heights_m:
            return self.box_sizes_m
        return [size_m for size_m in self.box_sizes_m if np.abs(size_m[2] - heights_m).min() <= 0.005]

    @cached_property
    def poses(self) -> list[Specimen]:
        """One specimen for each way of lying. A box's other ways are known without being seen."""
        cell_m = self.specimens[0].cell_m
        unseen = [
            Specimen.of_box(size_m, cell_m)
            for size_m in self.box_sizes_m
            if all(abs(each.height_m - size_m[2]) > 0.005 for each in self.specimens)
        ]
        return distinct(self.specimens, _MAX_POSES) + unseen + list(self.learnt_poses)

    def with_specimens(self, specimens: Sequence[Specimen]) -> "Item":
        return replace(self, specimens=tuple(specimens[:_MAX_SPECIMENS]))


def lying_apart(relief: Relief) -> list[Specimen]:
    """Each separate thing, if they are all about one size; else none."""
    masks = regions(grown(relief.mask, 1), at_most=200)
    things = [Specimen.cut_from(relief.heights_m, mask & relief.mask, relief.cell_m) for mask in masks]
    things = [thing for thing in things if thing.volume_m3 > 0.03 * things[0].volume_m3]
    spans = [thing.span_m for thing in things]
    return things if max(spans) < _ALIKE_SPANS * min(spans) else []


def touching(network: Network, relief: Relief, pieces: int) -> list[Specimen]:
    """The pieces of one layer, if the network finds as many as there are said to be; else none."""
    area_m2 = relief.mask.sum() * relief.cell_m**2 / pieces
    height_m = float(np.percentile(relief.heights_m[relief.mask], 80))
    guess_m = np.array([np.sqrt(area_m2 * 2), np.sqrt(area_m2 / 1.5), height_m])
    specimens = [Specimen.of_box(guess_m, relief.cell_m)]
    for _ in range(3):
        if not specimens or not is_readable(relief.heights_m, relief.cell_m, specimens):
            return []
        reading = read(network, relief.heights_m, relief.cell_m, specimens)
        masks = [regions(reading.owners == index, 12, at_most=1) for index in range(len(reading.centres))]
        specimens = [Specimen.cut_from(relief.heights_m, mask[0], relief.cell_m) for mask in masks if mask]
    return specimens if len(specimens) == pieces and abs(reading.total - pieces) < 0.5 + 0.1 * pieces else []


def block_sizes_m(block: Specimen, pieces: int) -> list[Array]:
    """Every way in which a few cartons can make up one block, the most compact carton first."""
    if not block.is_box or pieces > _MAX_IN_A_BLOCK:
        return []
    splits = [split for split in product(range(1, pieces + 1), repeat=3) if np.prod(split) == pieces]
    widening_m = np.array([1, 1, 0]) * block.cell_m
    sizes_m = [(block.sharp_box_m - widening_m) / split + widening_m for split in splits]
    return sorted(sizes_m, key=lambda size_m: size_m.max() / size_m.min())
