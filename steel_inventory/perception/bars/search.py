"""Finding every likely end in a photo: a scale estimate, then a close look for each bar width in it."""

from dataclasses import dataclass, field, replace

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES, Region
from steel_inventory.domain.counting_area import MIN_BAR_PX
from steel_inventory.domain.errors import InputError
from steel_inventory.perception.bars import bundles
from steel_inventory.perception.bars.clustering import Centres, averaged
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.bars.scale import ANOTHER_WIDTH_FROM, EndCells, estimate_scale

MAX_ROOM_FOR_ENDS = 100_000  # the area that the ends spread over, in squares of a bar's width
_MAX_WIDTHS = 4
_EVIDENCE_FOR_FIRST, _EVIDENCE_FOR_LARGER, _EVIDENCE_FOR_SMALLER = 0.03, 0.5, 3.0  # in ends
_SHARE_OF_A_FACE, _FAR_SMALLER_FROM = 0.5, 3.0
_CHEAP_ROOM_FOR_ENDS = 200
_DOUBTFUL_SCORES, _SECOND_LOOK_WIDTH_PX = (0.15, 0.75), 24.0
_WEIGHT_OF_THE_SPECIALIST = 0.62
_MARGIN = 1.8  # in bar widths
_RESCALE_BEYOND = 1.25
_BELIEVED_FROM, _CLEAR_FROM = 0.5, 0.4
_EXPLAINED_WITHIN = 0.9  # in sizes, from a centre
_UNCLEAR_FROM_ENDS = 3.0
_FILLED_FROM, _TOO_SMALL_FOR_A_LOOK = 0.22, 1.7
_CERTAIN_FROM, _CERTAIN_ENDS_WIN = 0.9, 7
_PAINT_BLACK = 3
_ON_THE_FACE = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]]) * 0.12  # in narrow sides


@dataclass(frozen=True)
class Sighting:
    centres: Centres
    covered: Centres = field(default_factory=Centres.none)  # places where a tag or a hand may hide an end
    unclear: Centres = field(default_factory=Centres.none)  # middles of bundles whose ends are not made out


def search(detector: Detector, photo: Color, region: Region) -> Sighting:
    """In and just around the region."""
    cells = estimate_scale(detector, photo, region)
    looks: list[tuple[float, Sighting]] = []
    remaining, found = cells, Sighting(Centres.none())
    while len(remaining) and len(looks) < _MAX_WIDTHS:
        width_px = remaining.dominant_width()
        alike = remaining.alike(width_px)
        if box := _worth_a_look(remaining.where(alike), width_px, found.centres):
            # Where it costs little, look everywhere: the estimate may have missed a dark bundle.
            is_cheap = region.width * region.height < _CHEAP_ROOM_FOR_ENDS * width_px**2
            looks.append(_look_near(detector, photo, region if is_cheap else box, width_px))
            found = _merged(looks)
            alike |= _explained(remaining, found.centres) & (remaining.widths > width_px / _FAR_SMALLER_FROM)
        remaining = remaining.where(~alike)
    unclear = _unclear_bundles(cells.where(~_explained(cells, found.centres)))
    return Sighting(found.centres, found.covered, unclear)


def search_at_size(detector: Detector, photo: Color, region: Region, bar_size_px: float) -> Sighting:
    found = _look(detector, photo, region, bar_size_px)
    believed = found.centres.where(found.centres.scores >= _BELIEVED_FROM)
    slenderness = float(np.median(believed.sizes / believed.widths)) if len(believed) else 1.0
    width_px = bar_size_px / slenderness
    if slenderness > _RESCALE_BEYOND:
        found = _look(detector, photo, region, width_px)
    return _looked_at_again(detector, photo, found, width_px)


def commonest_shape(centres: Centres) -> str | None:
    believed = centres.where(centres.scores >= _BELIEVED_FROM)
    return SHAPES[int(believed.shapes.sum(axis=0).argmax())] if len(believed) else None


def _worth_a_look(cells: EndCells, width_px: float, found: Centres) -> Region | None:
    """Where to look. Gravel and lettering look like small ends, so the smaller, the more it takes."""
    widths = found.widths[found.scores >= _BELIEVED_FROM]
    needed = _EVIDENCE_FOR_FIRST
    if len(widths) and (smaller_by := np.median(widths) / width_px) > 1:
        cells = cells.where(cells.probabilities >= _CLEAR_FROM)
        needed = max(_EVIDENCE_FOR_SMALLER, _SHARE_OF_A_FACE * smaller_by**2)
    elif len(widths):
        needed = _EVIDENCE_FOR_LARGER
    return cells.box() if cells.evidence.sum() >= needed else None


def _look_near(detector: Detector, photo: Color, box: Region, width_px: float) -> tuple[float, Sighting]:
    """The estimate may misjudge the width, or miss a bundle's dark side. Either is corrected once."""
    found = _look(detector, photo, box, width_px)
    ends = found.centres.where(found.centres.scores >= _BELIEVED_FROM)
    ends = ends.where(np.abs(np.log(ends.widths / width_px)) < np.log(ANOTHER_WIDTH_FROM * _RESCALE_BEYOND))
    if not len(ends):
        return width_px, _looked_at_again(detector, photo, found, width_px)
    measured_px, picture = float(np.median(ends.widths)), Region.around(photo)
    wanted = bundles.box_around(ends).grown(0, picture)
    if not box.grown(round((_MARGIN - 0.1) * width_px), picture).holds(wanted):
        box = wanted.grown(round(4 * measured_px), picture).joined(box)
    elif abs(np.log(measured_px / width_px)) < np.log(_RESCALE_BEYOND):
        return width_px, _looked_at_again(detector, photo, found, measured_px)
    return measured_px, _looked_at_again(
        detector, photo, _look(detector, photo, box, measured_px), measured_px
    )


def _looked_at_again(detector: Detector, photo: Color, found: Sighting, width_px: float) -> Sighting:
    """A second look at the doubtful part, enlarged and upside down, evens out flukes."""
    first = found.centres
    believed = first.where(first.scores >= _BELIEVED_FROM)
    doubtful = first.where((first.scores > _DOUBTFUL_SCORES[0]) & (first.scores < _DOUBTFUL_SCORES[1]))
    if len(believed):
        doubtful = doubtful.where(doubtful.beside(believed))
    if not len(doubtful):
        return found

    def look(network: Detector, box: Region, upside_down: bool) -> Centres:
        window = box.grown(round(_MARGIN * width_px), Region.around(photo))
        maps = network.look(
            photo[window.slices], _SECOND_LOOK_WIDTH_PX / max(width_px, MIN_BAR_PX), upside_down
        )
        centres = maps.centres.mapped(np.ones(2), (window.x, window.y))
        return centres.where(centres.inside(box) & ~_painted_out(photo, centres))

    if commonest_shape(first) == "round" and (specialist := detector.for_round_bars):
        box = bundles.box_around(believed.joined(doubtful)).grown(round(width_px), Region.around(photo))
        second = averaged(look(specialist, box, False), look(specialist, box, True), box)
        return replace(found, centres=averaged(first, second, box, _WEIGHT_OF_THE_SPECIALIST))
    box = bundles.box_around(doubtful)
    return replace(found, centres=averaged(first, look(detector, box, True), box))


def _look(detector: Detector, photo: Color, box: Region, width_px: float) -> Sighting:
    # A bar on a region's border is seen whole, and belongs to the side that its centre is on.
    window = box.grown(round(_MARGIN * width_px), Region.around(photo))
    width_px = max(width_px, MIN_BAR_PX)
    if window.width * window.height > MAX_ROOM_FOR_ENDS * width_px**2:
        raise InputError(
            f"bars of {width_px:.0f} px spread over {window.width}x{window.height} px, which is room for "
            f"more than {MAX_ROOM_FOR_ENDS:,} ends; count a part of the photo at a time"
        )
    maps = detector.look(photo[window.slices], detector.bar_width_px / width_px)
    centres, covered = (
        places.mapped(np.ones(2), (window.x, window.y))
        for places in (maps.centres, maps.covered_places(width_px))
    )
    return Sighting(centres.where(~_painted_out(photo, centres)), covered)


def _merged(looks: list[tuple[float, Sighting]]) -> Sighting:
    """Looks at different zooms as one. An end that two show comes from the one nearer to its width."""
    if len(looks) == 1:
        return looks[0][1]
    centres, covered, misfits = Centres.none(), Centres.none(), np.zeros(0)
    for width_px, found in looks:
        new = found.centres
        # Where an earlier look found a bundle, it had the better view of all ends of that width.
        smallest_px = width_px / _TOO_SMALL_FOR_A_LOOK
        known = centres.where((centres.scores >= _BELIEVED_FROM) & (centres.widths < smallest_px))
        new = new.where(~(new.beside(known) & (new.widths < smallest_px)))
        new_misfits = np.abs(np.log(new.widths / width_px))
        keep_old, keep_new = _settle(centres, misfits, new, new_misfits)
        centres = centres.where(keep_old).joined(new.where(keep_new))
        misfits = np.concatenate([misfits[keep_old], new_misfits[keep_new]])
        covered = covered.joined(found.covered)
    return Sighting(
        centres, covered.where(~covered.within(centres.where(centres.scores > _BELIEVED_FROM), 0.4))
    )


def _settle(old: Centres, old_misfits: Array, new: Centres, new_misfits: Array) -> tuple[Array, Array]:
    """Which ends of two looks stay, where they lie on each other."""
    keep_old, keep_new = np.ones(len(old), bool), np.ones(len(new), bool)
    old_merit, new_merit = old.scores * _fit(old_misfits), new.scores * _fit(new_misfits)
    sides = (old, old_merit, keep_old), (new, new_merit, keep_new)
    for (large, large_merit, keep_large), (small, small_merit, keep_small) in (sides, sides[::-1]):
        if not (len(large) and len(small)):
            break
        distances, nearest = large.nearest_to(small.xy)
        on_its_face = (distances < 0.45 * large.narrows[nearest]) & (small.widths <= large.widths[nearest])
        on_its_face &= keep_small & keep_large[nearest]
        # Marks on a large end are texture or lettering, unless they fill it: a bundle seen from afar.
        is_texture = small.widths * ANOTHER_WIDTH_FROM < large.widths[nearest]
        share_of_face = (small.widths / large.widths[nearest]) ** 2
        weights = np.maximum(
            share_of_face / _FILLED_FROM, (small.scores >= _CERTAIN_FROM) / _CERTAIN_ENDS_WIN
        )
        claims = small_merit**4 * np.where(is_texture, weights, 1)
        large_wins = large_merit**4 >= np.bincount(nearest[on_its_face], claims[on_its_face], len(large))
        keep_small &= ~(on_its_face & large_wins[nearest])
        keep_large &= large_wins
    return keep_old, keep_new


def _fit(misfits: Array) -> Array:
    fit: Array = np.exp(-((misfits / np.log(2.5)) ** 2))
    return fit


def _explained(cells: EndCells, centres: Centres) -> Array:
    places = Centres.at(cells.xy, cells.widths, cells.probabilities)
    return places.within(centres.where(centres.scores >= _BELIEVED_FROM), _EXPLAINED_WITHIN)


def _unclear_bundles(cells: EndCells) -> Centres:
    """A blurred or dark bundle still looks like ends in a small copy, where a close look finds none."""
    cells = cells.where(cells.probabilities >= _BELIEVED_FROM)
    if cells.evidence.sum() < _UNCLEAR_FROM_ENDS:
        return Centres.none()
    # One cell for each half of an end is enough to tell what lies together.
    squares = np.column_stack([cells.xy * 2 / cells.widths[:, None].mean(), np.log(cells.widths) * 2])
    _, first, square = np.unique(squares.astype(int), axis=0, return_index=True, return_inverse=True)
    few = cells.where(first)
    numbers = bundles.group(Centres.at(few.xy, few.widths / 2, few.probabilities))[np.ravel(square)]
    large = np.flatnonzero(np.bincount(numbers, cells.evidence) >= _UNCLEAR_FROM_ENDS)
    parts = [cells.where(numbers == number) for number in large]
    return Centres.at(
        np.array([np.median(part.xy, axis=0) for part in parts]).reshape(-1, 2),
        np.array([np.median(part.widths) for part in parts]),
        np.array([part.probabilities.mean() for part in parts]),
    )


def _painted_out(photo: Color, centres: Centres) -> Array:
    """People hide a neighbour's bars with a round black brush, whose dabs look like ends in shadow."""
    on_the_face = centres.xy[:, None] + _ON_THE_FACE * centres.narrows[:, None, None]
    x, y = on_the_face.astype(int).transpose(2, 0, 1)
    brightest = photo[y.clip(0, len(photo) - 1), x.clip(0, photo.shape[1] - 1)].max(axis=(1, 2), initial=0)
    believed = centres.where(centres.scores > _BELIEVED_FROM)
    bores_are_black = 2 * believed.are_tubes.sum() > len(believed)
    painted: Array = (brightest <= _PAINT_BLACK) & (not bores_are_black)
    return painted
