"""Checks an item's references against themselves and each other, so that one wrong number spoils nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steel_inventory.domain.pieces import Arrangement
from steel_inventory.perception.pieces.card import Spreads
from steel_inventory.perception.pieces.carton_sizes import carton_size_m
from steel_inventory.perception.pieces.colors import palette_of
from steel_inventory.perception.pieces.item import Item, block_sizes_m, lying_apart, touching
from steel_inventory.perception.pieces.matching import recurring
from steel_inventory.perception.pieces.methods import tally_of
from steel_inventory.perception.pieces.reference import PieceReference
from steel_inventory.perception.pieces.specimens import Specimen
from steel_inventory.perception.pieces.tally import Tally
from steel_inventory.perception.runtime import Network

_MAX_REFERENCES = 12  # the first ones, and the latest
_MOST_TOUCHING = 60
_MOST_COMPARED, _MOST_LEARNT_POSES = 30, 4
_OTHER_SIZE = 1.3
_WORST_ESTIMATE = math.log(1.4)  # a lone heap that is further than this from the network is a slip
_SURPRISE = 3.5  # standard deviations


def learn(references: Sequence[PieceReference], network: Network, spreads: Spreads) -> Item:
    indexes = range(len(references))
    used = sorted({*indexes[: _MAX_REFERENCES // 2], *indexes[-_MAX_REFERENCES // 2 :]})
    reliefs = {index: references[index].relief() for index in used}
    said = {index: references[index].pieces for index in used}
    apart = {index: lying_apart(relief) for index, relief in reliefs.items()}
    volumes_m3 = {index: reliefs[index].volume_m3 / said[index] for index in used}

    borne_out = {index: apart[index] for index in used if len(apart[index]) == said[index]}
    miscounted = [
        index for index in used if index not in borne_out and _is_miscounted(apart[index], said[index])
    ]
    unproven = [index for index in used if index not in borne_out and index not in miscounted]
    blocks = [
        size
        for index in unproven
        if len(apart[index]) == 1
        for size in block_sizes_m(apart[index][0], said[index])
    ]
    if not borne_out and unproven:
        size_m = carton_size_m([(reliefs[index], said[index]) for index in unproven])
        blocks = blocks if size_m is None else [size_m]
    if not borne_out and not blocks:
        found = (
            (index, touching(network, reliefs[index], said[index]))
            for index in unproven
            if said[index] <= _MOST_TOUCHING
        )
        borne_out = {index: specimens for index, specimens in found if specimens}
    trusted = _of_the_usual_size(borne_out)
    doubted = [*miscounted, *(index for index in borne_out if index not in trusted)]
    unproven = [index for index in unproven if index not in borne_out]

    def item_from(sources: Sequence[int]) -> Item:
        volume_m3 = float(np.exp(np.median([math.log(volumes_m3[index]) for index in sources])))
        depth_m = float(np.median([reliefs[index].depth_m for index in sources]))
        return Item(
            palette_of([reliefs[index] for index in sources]), volume_m3, depth_m, block_sizes_m=tuple(blocks)
        )

    if trusted:
        item = item_from(trusted).with_specimens([each for index in trusted for each in borne_out[index]])
        item = replace(item, block_sizes_m=())
        tallies = {index: tally_of(reliefs[index], item, network, spreads) for index in unproven}
        heap_errors, wrong = _checked(tallies, said, spreads)
        others = [
            each for at, tally in tallies.items() if tally.count == said[at] for each in tally.lying_otherwise
        ]
        poses = tuple(recurring(others[:_MOST_COMPARED], _MOST_LEARNT_POSES))
        return replace(
            item, learnt_poses=poses, heap_errors=heap_errors, doubted=tuple(sorted(doubted + wrong))
        )
    if unproven:
        errors = {index: math.log(volumes_m3[index]) for index in unproven}
        agreeing = _agreeing(errors, _SURPRISE * spreads.by_volume)
        doubted += [index for index in unproven if index not in agreeing]
        return replace(
            item_from(agreeing or unproven), doubted=tuple(sorted(doubted)), is_in_doubt=not agreeing
        )
    # The best guess is that the things lying apart are single pieces after all.
    item = item_from(miscounted).with_specimens(apart[miscounted[0]])
    return replace(item, volume_m3=item.specimens[0].volume_m3, doubted=tuple(doubted), is_in_doubt=True)


def _is_miscounted(things: Sequence[Specimen], said: int) -> bool:
    """Whether things that are plainly single pieces are not as many as was said.

    Two large things may be two heaps or two stacks, and one of several may be two pieces side by side.
    """
    if len(things) > said:
        return True
    volumes_m3 = [thing.volume_m3 for thing in things]
    return len(things) > 2 and max(volumes_m3) < 1.7 * float(np.median(volumes_m3))


def _of_the_usual_size(specimens: dict[int, list[Specimen]]) -> list[int]:
    """A sweep of another item is given away by its size. Without a majority, the first taught wins."""
    spans = {
        index: math.log(np.median([each.span_m for each in found])) for index, found in specimens.items()
    }
    groups = [
        [other for other in spans if abs(spans[other] - span) < math.log(_OTHER_SIZE)]
        for span in spans.values()
    ]
    return max(groups, key=len, default=[])


def _agreeing(values: dict[int, float], within: float) -> list[int]:
    """Those near the median, if they are the greater part."""
    middle = float(np.median(list(values.values())))
    near = [
        index
        for index, value in values.items()
        if abs(value - middle) < (within / 2 if len(values) == 2 else within)
    ]
    return near if 2 * len(near) > len(values) else []


def _checked(
    tallies: dict[int, Tally], said: dict[int, int], spreads: Spreads
) -> tuple[tuple[float, ...], list[int]]:
    """From each reference's count as a load: the errors on those that are heaps, and the wrong references."""
    errors = {index: math.log(said[index] / max(tally.best, 0.5)) for index, tally in tallies.items()}
    heaps = {
        index: errors[index] for index, tally in tallies.items() if tally.arrangement is Arrangement.HEAP
    }
    right = [
        index
        for index, tally in tallies.items()
        if index not in heaps and _bears_out(tally.low, tally.high, said[index])
    ]

    # Heaps that agree with each other outweigh the network, which may never have seen such a shape.
    agreeing = _agreeing(heaps, _SURPRISE * math.sqrt(2) * spreads.between_heaps) if len(heaps) > 1 else []
    if not agreeing and heaps:
        likeliest = min(heaps, key=lambda index: abs(heaps[index]))
        agreeing = [likeliest] if abs(heaps[likeliest]) < _WORST_ESTIMATE else []
    return tuple(heaps[index] for index in agreeing), [
        index for index in tallies if index not in right + agreeing
    ]


def _bears_out(low: int, high: int, said: int) -> bool:
    """With some room, since a person can count what the cameras cannot see."""
    return 0.9 * low <= said <= 1.1 * high
