"""Pieces in one layer, found twice: by fitting the specimens, and by the network.

A fit is rarely wrong, but needs the piece to lie as a specimen does. The network finds the rest.
"""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.pieces import Arrangement
from steel_inventory.domain.reasons.pieces import PieceReason
from steel_inventory.imaging.masks import closed, grown, opened, regions, without_specks
from steel_inventory.perception.odds import expit
from steel_inventory.perception.pieces.item import Item
from steel_inventory.perception.pieces.matching import match
from steel_inventory.perception.pieces.network import Reading, read
from steel_inventory.perception.pieces.reference import Relief
from steel_inventory.perception.pieces.specimens import Specimen
from steel_inventory.perception.pieces.tally import Spot, Tally
from steel_inventory.perception.runtime import Network

_SPECK = 0.12  # of the smallest specimen's area
_SURE, _CLEAR = 0.55, 0.65
_RARELY = 0.04  # under this chance of a miscount, the range is the count alone
_BULKY = 1.5  # times the volume of the bulkiest specimen, so that it may lean on another piece or cover one
# As shares of the specimens'. Within the usual a thing is a piece, and beyond the possible it is not.
_USUAL_SPAN, _POSSIBLE_SPAN = (0.85, 1.15), (0.6, 1.4)
_USUAL_VOLUME, _POSSIBLE_VOLUME = (0.7, 1.45), (0.25, 6.0)


@dataclass(frozen=True, eq=False)
class _Thing:
    """Something that no specimen fits."""

    mask: Array
    specimen: Specimen
    confidence: float
    span: float
    volume: float

    def is_within(self, spans: tuple[float, float], volumes: tuple[float, float]) -> bool:
        return spans[0] < self.span < spans[1] and volumes[0] < self.volume < volumes[1]


@dataclass(frozen=True)
class Layer:
    tally: Tally
    fits: int
    misfits: int  # things of another size than one piece


def find_layer(relief: Relief, item: Item, reading: Reading, network: Network) -> Layer:
    fits = match(relief.heights_m, relief.cell_m, item.poses)
    fitted = np.zeros_like(relief.mask)
    for fit in fits:
        fitted.ravel()[fit.cells] = True
    rest = _rest(relief, fitted, item)
    things, in_rest = [], 0.0
    if rest.any():
        second = read(network, relief.heights_m * rest, relief.cell_m, item.specimens)
        things, in_rest = _things(relief, rest, second, item), second.total

    pieces = [thing for thing in things if thing.is_within(_POSSIBLE_SPAN, _POSSIBLE_VOLUME)]
    scraps = [thing for thing in things if thing not in pieces and _is_scrap(thing, relief)]
    odd = [thing.mask for thing in things if thing not in pieces + scraps]
    parts_of_odd = [thing for thing in pieces if _is_part_of(odd, thing)]
    pieces = [thing for thing in pieces if thing not in parts_of_odd]
    odd += [thing.mask for thing in parts_of_odd]
    foreign = _objects(odd, rest, pieces)
    spots = [Spot.of(np.column_stack(np.unravel_index(fit.cells, rest.shape))) for fit in fits]
    spots += [Spot.of(np.argwhere(piece.mask)) for piece in pieces]

    found, by_centres = len(spots), len(reading.centres) - len(odd)
    opinions = sorted([found, by_centres, round(len(fits) + in_rest) - len(odd)])
    unusual = sum(not each.is_within(_USUAL_SPAN, _USUAL_VOLUME) for each in pieces)
    is_faint = bool(scraps) or any(each.confidence < _SURE for each in pieces)
    best = by_centres if is_faint and by_centres == round(reading.total) else opinions[1]
    # A thin piece can hide in the slivers between the fits, but its volume cannot.
    spare_m3 = relief.volume_m3 - sum(fit.volume_m3 for fit in fits)
    has_spare = spare_m3 > (0.25 + 0.03 * found) * min(each.volume_m3 for each in item.specimens)

    reasons = [PieceReason.ODD_PIECES(objects=len(foreign))] if foreign else []
    if not fits and unusual > found / 2:
        reasons.append(PieceReason.UNLIKE_REFERENCES())
    is_unclear = opinions[0] != opinions[-1] or unusual or is_faint or (has_spare and not things)
    if is_unclear:
        reasons.append(PieceReason.PIECES_UNCLEAR())
    elif pieces:
        reasons.append(PieceReason.PIECES_LIE_OTHERWISE(pieces=len(pieces)))
    low, high = max(0, min(opinions[0], found - bool(unusual))), max(opinions[-1], found + len(foreign))
    if foreign:
        best = found
    elif things or is_unclear:
        by_density = len(fits) + in_rest
        if _chance_of_a_miscount(best, by_density, by_centres, things) < _RARELY:
            low = high = best
        else:
            low, high = min(low, best - (by_density < best)), max(high, best + (by_density >= best))
    clear = tuple(each.specimen for each in pieces if each.confidence > _CLEAR)
    tally = Tally(Arrangement.LAYER, best, low, high, tuple(reasons), tuple(spots), tuple(foreign), clear)
    return Layer(tally, len(fits), unusual + len(foreign) + len(scraps))


def _chance_of_a_miscount(count: int, by_density: float, by_centres: int, things: list[_Thing]) -> float:
    """A logistic fit on 592 generated layers of the training shapes."""
    log_odds = (
        -5.3
        + 4.0 * np.clip(by_density - count, 0, 2)
        + 1.4 * min(2, abs(by_centres - count))
        + 1.1 * np.sqrt(sum(thing.volume > _BULKY for thing in things))
        + 1.2 * np.sqrt(sum(thing.confidence < _SURE for thing in things))
        + 2.0 * len(things) / max(count, 1)
    )
    return float(expit(log_odds))


def _is_scrap(thing: _Thing, relief: Relief) -> bool:
    """Something small that touches the rest is more likely a part of a piece than a thing of its own."""
    touches = (grown(thing.mask, 2) & relief.mask & ~grown(thing.mask, 1)).sum() > 3
    return bool(touches and thing.span < 1 and thing.volume < 1)


def _is_part_of(odd: list[Array], thing: _Thing) -> bool:
    """A foreign object's edge may pass for a faint piece of an unusual size."""
    is_doubtful = thing.confidence < _SURE and not thing.is_within(_USUAL_SPAN, _USUAL_VOLUME)
    return is_doubtful and any((grown(thing.mask, 1) & mask).any() for mask in odd)


def _objects(odd: list[Array], rest: Array, pieces: list[_Thing]) -> list[Spot]:
    """The network cuts a large object into parts of about a piece's size; this joins them again."""
    if not odd:
        return []
    is_odd = np.logical_or.reduce(odd)
    others = opened(rest & ~np.logical_or.reduce([is_odd, *(piece.mask for piece in pieces)]), 3)
    return [
        Spot.of(np.argwhere(each)) for each in regions(closed(is_odd | others, 3)) if (each & is_odd).any()
    ]


def _rest(relief: Relief, fitted: Array, item: Item) -> Array:
    """The load without the fitted pieces, and without the slivers that they leave."""
    smallest = min(each.mask.sum() for each in item.specimens)
    beyond = relief.mask & ~grown(fitted, 1)
    is_taller = relief.heights_m > 1.1 * max(pose.heights_m.max() for pose in item.poses) + 0.005
    cores = without_specks(opened(beyond, 3) | (beyond & ~grown(fitted, 2)) | is_taller, _SPECK * smallest)
    return np.asarray(grown(cores, 2) & relief.mask & (is_taller | ~fitted))


def _things(relief: Relief, rest: Array, reading: Reading, item: Item) -> list[_Thing]:
    span_m = float(np.median([each.span_m for each in item.specimens]))
    volumes_m3 = [each.volume_m3 for each in item.specimens]
    smallest = min(each.mask.sum() for each in item.specimens)
    masks = [(reading.owners == index, each) for index, each in enumerate(reading.confidences)]
    masks += [(mask, 0.0) for mask in regions(opened(rest & (reading.owners < 0), 3), 0.4 * smallest)]
    things = []
    for mask, confidence in masks:
        mask = without_specks(mask, 0.1 * mask.sum())
        if mask.sum() > _SPECK * smallest:
            thing = Specimen.cut_from(relief.heights_m, mask, relief.cell_m)
            volume = thing.volume_m3 / np.clip(thing.volume_m3, min(volumes_m3), max(volumes_m3))
            things.append(_Thing(mask, thing, float(confidence), thing.span_m / span_m, volume))
    return things
