"""A close look at part of a photo, and a second, enlarged one at its doubtful and crowded places."""

from dataclasses import dataclass, field, replace

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import Region
from steel_inventory.domain.counting_area import MIN_BAR_PX
from steel_inventory.domain.errors import InputError
from steel_inventory.perception.bars import bundles, layout
from steel_inventory.perception.bars.clustering import Centres, averaged
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.bars.neighbours import linked_groups
from steel_inventory.perception.bars.stacks import STRAY_BELOW

MAX_ROOM_FOR_ENDS = 100_000  # the area that the ends spread over, in squares of a bar's width
MARGIN = 1.8  # in bar widths
BELIEVED_FROM = 0.5
# Bar widths. Unfamiliar ends are told better when large, so a look at a few is as large as its time allows.
_FIRST_WIDTHS_PX, _FIRST_PIXELS = (21.0, 33.0), 85_000
_SECOND_LARGER_BY, _SECOND_WIDTH_UP_TO_PX = 1.52, 42.0
_WEIGHT_OF_THE_SECOND_LOOK = 0.62
_DOUBTFUL_SCORES = 0.12, 0.8
_LIKE_WIDTH_WITHIN = 1.9
_CROWDED_WITHIN = 0.7  # in narrow sides, between centres
_MARGIN_OF_THE_SECOND_LOOK, _ONE_WINDOW_WITHIN, _SMALLEST_BOX = 0.8, 3.5, 3.5  # in bar widths
_MAX_ROOM_OF_THE_SECOND_LOOK = 700
_PAINT_BLACK = 3
_ON_THE_FACE = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]]) * 0.12  # in narrow sides


@dataclass(frozen=True)
class Sighting:
    centres: Centres
    covered: Centres = field(default_factory=Centres.none)  # places where a tag or a hand may hide an end
    unclear: Centres = field(default_factory=Centres.none)  # middles of bundles whose ends are not made out
    seen_at_px: float = layout.BAR_WIDTH_PX  # how wide the bars were to the network

    @property
    def believed(self) -> Centres:
        return self.centres.where(self.centres.scores >= BELIEVED_FROM)


def look(detector: Detector, photo: Color, box: Region, width_px: float) -> Sighting:
    # A bar on a region's border is seen whole, and belongs to the side that its centre is on.
    window = box.grown(round(MARGIN * width_px), Region.around(photo))
    width_px = max(width_px, MIN_BAR_PX)
    room_for_ends = window.width * window.height / width_px**2
    if room_for_ends > MAX_ROOM_FOR_ENDS:
        raise InputError(
            f"bars of {width_px:.0f} px spread over {window.width}x{window.height} px, which is room for "
            f"more than {MAX_ROOM_FOR_ENDS:,} ends; count a part of the photo at a time"
        )

    def seen_at(seen_px: float) -> Sighting:
        maps = detector.look(photo[window.slices], seen_px / width_px)
        centres, covered = (
            places.mapped(np.ones(2), (window.x, window.y))
            for places in (maps.centres, maps.covered_places(width_px))
        )
        return Sighting(centres.where(~_painted_out(photo, centres)), covered, seen_at_px=seen_px)

    found = seen_at(_first_width_px(detector, room_for_ends))
    if len(found.believed) >= STRAY_BELOW or found.seen_at_px <= layout.BAR_WIDTH_PX:
        return found
    # An end on its own is often told better from afar, with its surroundings.
    return max(found, seen_at(_FIRST_WIDTHS_PX[0]), key=lambda each: each.believed.scores.sum())


def looked_at_again(detector: Detector, photo: Color, found: Sighting, width_px: float) -> Sighting:
    """Enlarged, half-hidden ends stand apart. Upside down, the network's flukes are other ones."""
    boxes, second = _boxes_around(_worth_another_look(found, width_px), width_px), Centres.none()
    for box in boxes:
        window = box.grown(round(_MARGIN_OF_THE_SECOND_LOOK * width_px), Region.around(photo))
        zoom = _second_width_px(detector, found.seen_at_px) / max(width_px, MIN_BAR_PX)
        centres = detector.look(photo[window.slices], zoom, upside_down=True).centres
        centres = centres.mapped(np.ones(2), (window.x, window.y))
        second = second.joined(centres.where(centres.inside(box)))
    if not boxes:
        return found
    both = averaged(found.centres, second, boxes, _WEIGHT_OF_THE_SECOND_LOOK)
    return replace(found, centres=both.where(~_painted_out(photo, both)))


def _first_width_px(detector: Detector, room_for_ends: float) -> float:
    if not detector.sees_ends_as_areas:
        return layout.BAR_WIDTH_PX
    return float(np.clip(np.sqrt(_FIRST_PIXELS / room_for_ends), *_FIRST_WIDTHS_PX))


def _second_width_px(detector: Detector, first_px: float) -> float:
    """A network of format 1 knows only one width."""
    return (
        min(first_px * _SECOND_LARGER_BY, _SECOND_WIDTH_UP_TO_PX) if detector.sees_ends_as_areas else first_px
    )


def _worth_another_look(found: Sighting, width_px: float) -> Centres:
    """An end or two on their own hide nothing, and other widths get looks of their own."""
    centres, believed = found.centres, found.believed
    places = centres.where((centres.scores > _DOUBTFUL_SCORES[0]) & (centres.scores < _DOUBTFUL_SCORES[1]))
    if len(believed) >= STRAY_BELOW:
        crowded = believed.where(bundles.room_around(believed) < _CROWDED_WITHIN)
        places = places.where(places.beside(believed)).joined(crowded)
    elif len(believed):
        return Centres.none()
    return places.where(np.abs(np.log(places.widths / width_px)) < np.log(_LIKE_WIDTH_WITHIN))


def _boxes_around(places: Centres, width_px: float) -> list[Region]:
    """One for each group of places, or one for all where that is no larger.

    On a wall of ends that would enlarge the whole photo, so there only the most doubtful places get one.
    """
    if not len(places):
        return []
    groups = linked_groups(len(places), *places.neighbours.pairs_within(_ONE_WINDOW_WITHIN * width_px))
    together, apart = (_boxes(places.xy, numbers, width_px) for numbers in (np.zeros_like(groups), groups))

    def room(boxes: Array) -> float:
        return float((boxes[:, 2:] / width_px + 2 * _MARGIN_OF_THE_SECOND_LOOK).prod(axis=1).sum())

    boxes = min(together, apart, key=room)
    if room(boxes) <= _MAX_ROOM_OF_THE_SECOND_LOOK:
        return [Region(*box) for box in boxes.tolist()]
    most_doubtful = np.argsort(np.abs(places.scores - BELIEVED_FROM))[: len(places) * 2 // 3]
    return _boxes_around(places.where(most_doubtful), width_px)


def _boxes(xy: Array, groups: Array, width_px: float) -> Array:
    """A row for each group. A lone place needs more of its surroundings than ends that explain each other."""
    order = np.argsort(groups)
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    least, most = (extreme.reduceat(xy[order], starts) for extreme in (np.minimum, np.maximum))
    around = np.maximum(width_px, (_SMALLEST_BOX * width_px - (most - least)) / 2)
    corner, far = (least - around).clip(0).astype(int), (most + around).astype(int)
    return np.hstack([corner, (far - corner).clip(1)])


def _painted_out(photo: Color, centres: Centres) -> Array:
    """People hide a neighbour's bars with a round black brush, whose dabs look like ends in shadow."""
    on_the_face = centres.xy[:, None] + _ON_THE_FACE * centres.narrows[:, None, None]
    x, y = on_the_face.astype(int).transpose(2, 0, 1)
    brightest = photo[y.clip(0, len(photo) - 1), x.clip(0, photo.shape[1] - 1)].max(axis=(1, 2), initial=0)
    believed = centres.where(centres.scores > BELIEVED_FROM)
    bores_are_black = 2 * believed.are_tubes.sum() > len(believed)
    painted: Array = (brightest <= _PAINT_BLACK) & (not bores_are_black)
    return painted
