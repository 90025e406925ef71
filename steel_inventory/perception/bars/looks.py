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
# The bar widths of the two looks. A network of format 1 knows only one.
_WIDTHS_PX, _WIDTHS_OF_FORMAT_1_PX = (21.0, 32.0), (layout.BAR_WIDTH_PX,) * 2
_WEIGHT_OF_THE_SECOND_LOOK = 0.62
_DOUBTFUL_SCORES = 0.12, 0.8
_LIKE_WIDTH_WITHIN = 1.9
_CROWDED_WITHIN = 0.7  # in narrow sides, between centres
_MARGIN_OF_THE_SECOND_LOOK, _ONE_WINDOW_WITHIN, _SMALLEST_BOX = 0.8, 3.5, 3.5  # in bar widths
_PAINT_BLACK = 3
_ON_THE_FACE = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]]) * 0.12  # in narrow sides


@dataclass(frozen=True)
class Sighting:
    centres: Centres
    covered: Centres = field(default_factory=Centres.none)  # places where a tag or a hand may hide an end
    unclear: Centres = field(default_factory=Centres.none)  # middles of bundles whose ends are not made out

    @property
    def believed(self) -> Centres:
        return self.centres.where(self.centres.scores >= BELIEVED_FROM)


def look(detector: Detector, photo: Color, box: Region, width_px: float) -> Sighting:
    # A bar on a region's border is seen whole, and belongs to the side that its centre is on.
    window = box.grown(round(MARGIN * width_px), Region.around(photo))
    width_px = max(width_px, MIN_BAR_PX)
    if window.width * window.height > MAX_ROOM_FOR_ENDS * width_px**2:
        raise InputError(
            f"bars of {width_px:.0f} px spread over {window.width}x{window.height} px, which is room for "
            f"more than {MAX_ROOM_FOR_ENDS:,} ends; count a part of the photo at a time"
        )
    maps = detector.look(photo[window.slices], _widths_px(detector)[0] / width_px)
    centres, covered = (
        places.mapped(np.ones(2), (window.x, window.y))
        for places in (maps.centres, maps.covered_places(width_px))
    )
    return Sighting(centres.where(~_painted_out(photo, centres)), covered)


def looked_at_again(detector: Detector, photo: Color, found: Sighting, width_px: float) -> Sighting:
    """Enlarged, half-hidden ends stand apart. Upside down, the network's flukes are other ones."""
    boxes, second = _boxes_around(_worth_another_look(found, width_px), width_px), Centres.none()
    for box in boxes:
        window = box.grown(round(_MARGIN_OF_THE_SECOND_LOOK * width_px), Region.around(photo))
        zoom = _widths_px(detector)[1] / max(width_px, MIN_BAR_PX)
        centres = detector.look(photo[window.slices], zoom, upside_down=True).centres
        centres = centres.mapped(np.ones(2), (window.x, window.y))
        second = second.joined(centres.where(centres.inside(box)))
    if not boxes:
        return found
    both = averaged(found.centres, second, boxes, _WEIGHT_OF_THE_SECOND_LOOK)
    return replace(found, centres=both.where(~_painted_out(photo, both)))


def _widths_px(detector: Detector) -> tuple[float, float]:
    return _WIDTHS_PX if detector.sees_ends_as_areas else _WIDTHS_OF_FORMAT_1_PX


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
    """One for each group of places, or one for all where that is no larger."""
    if not len(places):
        return []
    groups = linked_groups(len(places), *places.neighbours.pairs_within(_ONE_WINDOW_WITHIN * width_px))
    apart = [_box(places.xy[groups == group], width_px) for group in np.unique(groups)]

    def cost(boxes: list[Region]) -> float:
        margins = 2 * _MARGIN_OF_THE_SECOND_LOOK * width_px
        return sum((box.width + margins) * (box.height + margins) for box in boxes)

    return min([_box(places.xy, width_px)], apart, key=cost)


def _box(xy: Array, width_px: float) -> Region:
    """A lone place needs more of its surroundings than a group, whose ends explain each other."""
    around = np.maximum(width_px, (_SMALLEST_BOX * width_px - np.ptp(xy, axis=0)) / 2)
    corner, far = (xy.min(axis=0) - around).clip(0).astype(int), (xy.max(axis=0) + around).astype(int)
    return Region(*corner.tolist(), *(far - corner).clip(1).tolist())


def _painted_out(photo: Color, centres: Centres) -> Array:
    """People hide a neighbour's bars with a round black brush, whose dabs look like ends in shadow."""
    on_the_face = centres.xy[:, None] + _ON_THE_FACE * centres.narrows[:, None, None]
    x, y = on_the_face.astype(int).transpose(2, 0, 1)
    brightest = photo[y.clip(0, len(photo) - 1), x.clip(0, photo.shape[1] - 1)].max(axis=(1, 2), initial=0)
    believed = centres.where(centres.scores > BELIEVED_FROM)
    bores_are_black = 2 * believed.are_tubes.sum() > len(believed)
    painted: Array = (brightest <= _PAINT_BLACK) & (not bores_are_black)
    return painted
