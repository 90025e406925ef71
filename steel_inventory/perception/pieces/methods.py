"""Chooses how a load is counted: as a stack, a layer or a heap, or by its volume alone."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steel_inventory.domain.pieces import Arrangement
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.pieces import PieceReason
from steel_inventory.imaging.masks import grown, without_specks
from steel_inventory.perception.pieces.card import Spreads
from steel_inventory.perception.pieces.colors import other_colored
from steel_inventory.perception.pieces.item import Item
from steel_inventory.perception.pieces.layers import find_layer
from steel_inventory.perception.pieces.matching import match
from steel_inventory.perception.pieces.network import Reading, is_readable, read
from steel_inventory.perception.pieces.reference import Relief
from steel_inventory.perception.pieces.specimens import bulk_m
from steel_inventory.perception.pieces.stacks import Stack, find_stack, levels_of
from steel_inventory.perception.pieces.tally import Spot, Tally, range_around
from steel_inventory.perception.runtime import Network

_SMALLEST_BULK_CELLS = 5
_MOST_IN_A_LAYER = 250
_WORTH_OF_THE_USUAL_SPREAD = 4  # counted heaps


def tally_of(relief: Relief, item: Item, network: Network, spreads: Spreads) -> Tally:
    piece_cells = (item.volume_m3 ** (1 / 3) / relief.cell_m) ** 2
    foreign = other_colored(relief, item.palette, min_area=max(25, 0.15 * piece_cells))
    if foreign:
        kept = without_specks(relief.mask & ~grown(np.logical_or.reduce(foreign), 1), 25)
        # In a heap, pieces lie under a foreign object.
        without = replace(relief, heights_m=relief.heights_m * kept)
        tally = _of_one_item(without, item, network, spreads) if kept.any() else Tally(None, 0, 0, 0)
        if tally.arrangement in (Arrangement.HEAP, Arrangement.STACK):
            whole = _of_one_item(relief, item, network, spreads)
            tally = replace(tally, best=(tally.best + whole.best) / 2, high=max(tally.high, whole.high))
            tally = replace(tally, reasons=(*tally.reasons, PieceReason.ODD_PIECES(objects=len(foreign))))
        return replace(tally, foreign=(*(Spot.of(np.argwhere(each)) for each in foreign), *tally.foreign))
    return _of_one_item(relief, item, network, spreads)


def _of_one_item(relief: Relief, item: Item, network: Network, spreads: Spreads) -> Tally:
    stack = find_stack(relief, item.box_sizes_m)
    if stack and stack.is_whole and (_is_surely_stacked(stack, item) or not item.specimens):
        return _stacked(stack, relief.cell_m)
    if not item.specimens:
        # Pieces pack differently in a much deeper or shallower load.
        unlikeness = abs(math.log(relief.depth_m / item.depth_m))
        spread = math.hypot(spreads.by_volume, 0.4 * unlikeness)
        return _by_volume(relief, item.volume_m3, spread, PieceReason.BY_VOLUME_ALONE())
    size_m = bulk_m(item.specimens)
    if size_m < _SMALLEST_BULK_CELLS * relief.cell_m or not is_readable(
        relief.heights_m, relief.cell_m, item.specimens
    ):
        return _by_volume(
            relief, item.volume_m3, 3 * spreads.by_volume, PieceReason.PIECES_TOO_SMALL(size_mm=1000 * size_m)
        )

    reading = read(network, relief.heights_m, relief.cell_m, item.specimens)
    if (tally := _as_one_layer(relief, item, reading, network)) is not None:
        # Cartons set flush together show no seams, and only their outline tells them apart.
        is_flush = stack and stack.is_whole and abs(stack.count - reading.total) < 0.5 + 0.05 * stack.count
        is_flush = is_flush or (stack and stack.has_clear_seams)
        is_layered = stack and len(stack.layers) > 1 and tally.low != tally.high
        if not (tally.reasons and (is_flush or is_layered)):
            return tally
    if stack:
        return _stacked(stack, relief.cell_m)
    for pose in item.poses:
        levels = levels_of(relief, pose.height_m)
        if levels is not None and (levels > 1).mean() > 0.2 * relief.mask.mean():
            tally = _by_volume(relief, pose.volume_m3, spreads.by_volume, PieceReason.HIDDEN_IN_STACK())
            return replace(tally, arrangement=Arrangement.STACK)
    heap = _heaped(reading, item, spreads, size_m / relief.cell_m / 2)
    # At the foot of a loose heap, some pieces lie as the specimens do.
    if relief.is_loose and not match(relief.heights_m, relief.cell_m, item.poses):
        return replace(heap, reasons=(*heap.reasons, PieceReason.UNLIKE_REFERENCES()))
    return heap


def _is_surely_stacked(stack: Stack, item: Item) -> bool:
    """A long piece that stands on its end looks like several layers of pieces that lie."""
    stands_as_usual = any(size_m[2] == stack.layer_m for size_m in item.usual_box_sizes_m)
    return len(stack.layers) > 1 and (stands_as_usual or stack.has_clear_seams)


def _as_one_layer(relief: Relief, item: Item, reading: Reading, network: Network) -> Tally | None:
    """None where pieces lie on each other."""
    seen = len(reading.centres)
    if seen > _MOST_IN_A_LAYER or reading.total > 3 * (seen + 1):
        return None
    layer = find_layer(relief, item, reading, network)
    if layer.misfits <= 2 and layer.fits >= max(2, layer.tally.count / 2):
        return layer.tally
    tallest_m = max(each.height_m for each in item.specimens)
    is_low = (relief.heights_m > 1.3 * tallest_m).sum() < 0.05 * relief.mask.sum()
    hides_pieces = reading.total > 1 + seen * (1.35 if is_low else 1.12)
    is_jumbled = layer.misfits > 2 and reading.total > 1 + 1.08 * layer.tally.count
    return None if hides_pieces or is_jumbled else layer.tally


def _stacked(stack: Stack, cell_m: float) -> Tally:
    spots = tuple(Spot(column, row, stack.width_m / cell_m / 2) for column, row in stack.tops.tolist())
    reasons = [PieceReason.HIDDEN_IN_STACK() if len(stack.layers) > 1 else PieceReason.PIECES_UNCLEAR()]
    low, high = min((stack.count, *stack.other_counts)), max((stack.count, *stack.other_counts))
    if not stack.is_whole:
        reasons.append(PieceReason.IRREGULAR_STACK())
        least = 0.85 if stack.has_ledges else 0.97
        low, high = sum(math.floor(least * each) for each in stack.layers), sum(map(math.ceil, stack.layers))
    arrangement = Arrangement.STACK if len(stack.layers) > 1 else Arrangement.LAYER
    return Tally(arrangement, stack.count, min(low, stack.count), high, tuple(reasons), spots)


def _heaped(reading: Reading, item: Item, spreads: Spreads, radius: float) -> Tally:
    """Counted heaps correct the network by as much as they are to be believed."""
    # A large error shows that this shape is further from those of training than most are.
    mean_error = abs(float(np.mean(item.heap_errors))) if item.heap_errors else 0.0
    between_items = max(spreads.between_items, mean_error)
    between_heaps = _between_heaps(item.heap_errors, spreads.between_heaps)
    precision = 1 / between_items**2 + len(item.heap_errors) / between_heaps**2
    correction = sum(item.heap_errors) / between_heaps**2 / precision
    spots = tuple(Spot(column, row, radius) for column, row in reading.centres.tolist())
    best = max(reading.total * math.exp(correction), 1)
    low, high = range_around(best, math.sqrt(1 / precision + between_heaps**2))
    return Tally(Arrangement.HEAP, best, low, high, (PieceReason.HIDDEN_IN_HEAP(seen=len(spots)),), spots)


def _between_heaps(errors: Sequence[float], usual: float) -> float:
    """Some shapes always pack alike, and others do not. An item's counted heaps show which it is."""
    if not errors:
        return usual
    squares = _WORTH_OF_THE_USUAL_SPREAD * usual**2 + len(errors) * float(np.var(errors))
    return math.sqrt(squares / (_WORTH_OF_THE_USUAL_SPREAD + len(errors) - 1))


def _by_volume(relief: Relief, piece_m3: float, spread: float, reason: Reason) -> Tally:
    best = max(relief.volume_m3 / piece_m3, 1)
    return Tally(None, best, *range_around(best, spread), (reason,))
