"""Finding every likely end in a photo: a scale estimate, then a close look for each bar width in it."""

import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import Region
from steel_inventory.perception.bars import bundles
from steel_inventory.perception.bars.clustering import Centres
from steel_inventory.perception.bars.detector import Detector
from steel_inventory.perception.bars.looks import BELIEVED_FROM, MARGIN, Sighting, look, looked_at_again
from steel_inventory.perception.bars.scale import ANOTHER_WIDTH_FROM, EndCells, estimate_scale

_MAX_WIDTHS = 4
_EVIDENCE_FOR_FIRST, _EVIDENCE_FOR_LARGER, _EVIDENCE_FOR_SMALLER = 0.03, 0.5, (3.0, 8.0)  # in ends
_SHARE_OF_A_FACE, _FAR_SMALLER_FROM = 0.5, 3.0
_CHEAP_ROOM_FOR_ENDS, _ROOM_FOR_EACH_END = 200, 300
_RESCALE_BEYOND, _OTHER_WIDTH_BEYOND = 1.25, 1.6
_ROOM_AT_THE_BORDER, _GROWTHS = MARGIN - 0.4, (4, 16, 64)  # in bar widths
_CLEAR_FROM, _FOLLOWED_FROM = 0.4, 0.85
_GLIMPSED_FROM_PX = 10.0
_EXPLAINED_WITHIN = 0.9  # in sizes, from a centre
_UNCLEAR_FROM_ENDS = 3.0
_FILLED_FROM, _TOO_SMALL_FOR_A_LOOK = 0.22, 1.7
_CERTAIN_FROM, _CERTAIN_ENDS_WIN = 0.9, 7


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
            glimpsed = _of_other_widths(found.believed, [each_px for each_px, _ in looks])
            remaining = remaining.where(~alike).joined(glimpsed)
        else:
            remaining = remaining.where(~alike)
    unclear = _unclear_bundles(cells.where(~_explained(cells, found.centres)))
    return Sighting(found.centres, found.covered, unclear)


def search_at_size(detector: Detector, photo: Color, region: Region, bar_size_px: float) -> Sighting:
    found = look(detector, photo, region, bar_size_px)
    believed = found.believed
    slenderness = float(np.median(believed.sizes / believed.widths)) if len(believed) else 1.0
    width_px = bar_size_px / slenderness
    if slenderness > _RESCALE_BEYOND:
        found = look(detector, photo, region, width_px)
    return looked_at_again(detector, photo, found, width_px)


def _worth_a_look(cells: EndCells, width_px: float, found: Centres) -> Region | None:
    """Where to look. Gravel and lettering look like small ends, so the smaller, the more it takes."""
    widths = found.widths[found.scores >= BELIEVED_FROM]
    needed = _EVIDENCE_FOR_FIRST
    if len(widths) and (smaller_by := np.median(widths) / width_px) > 1:
        cells = cells.where(cells.probabilities >= _CLEAR_FROM)
        needed = float(np.clip(_SHARE_OF_A_FACE * smaller_by**2, *_EVIDENCE_FOR_SMALLER))
    elif len(widths):
        needed = _EVIDENCE_FOR_LARGER
    if (evidence := cells.evidence.sum()) < needed:
        return None
    # A few faint specks all over a picture do not pay for enlarging all of it.
    box = cells.box()
    room = box.width * box.height / width_px**2
    return box if room < _CHEAP_ROOM_FOR_ENDS + _ROOM_FOR_EACH_END * evidence**2 else None


def _look_near(detector: Detector, photo: Color, box: Region, width_px: float) -> tuple[float, Sighting]:
    """The estimate may misjudge the width, or miss a bundle's dark side. The look is repeated to fit."""
    found, picture = look(detector, photo, box, width_px), Region.around(photo)
    for growth in _GROWTHS:
        ends = found.believed
        ends = ends.where(
            np.abs(np.log(ends.widths / width_px)) < np.log(ANOTHER_WIDTH_FROM * _RESCALE_BEYOND)
        )
        # Weak ends are not followed far: lettering and gravel would lead all over the picture.
        if not len(ends) or (growth > _GROWTHS[0] and ends.scores.mean() < _FOLLOWED_FROM):
            break
        measured_px, wanted = float(np.median(ends.widths)), bundles.box_around(ends).grown(0, picture)
        has_room = box.grown(round(_ROOM_AT_THE_BORDER * width_px), picture).holds(wanted)
        fits = abs(np.log(measured_px / width_px)) < np.log(_RESCALE_BEYOND)
        width_px = measured_px
        if has_room and fits:
            break
        if not has_room:
            box = wanted.grown(round(growth * width_px), picture).joined(box)
        found = look(detector, photo, box, width_px)
    return width_px, looked_at_again(detector, photo, found, width_px)


def _of_other_widths(ends: Centres, looked_at_px: list[float]) -> EndCells:
    """A close look also glimpses thinner and thicker bars, which deserve a look of their own."""
    misfits = np.abs(np.log(ends.widths[:, None] / looked_at_px)).min(axis=1)
    others = ends.where((misfits > np.log(_OTHER_WIDTH_BEYOND)) & (ends.widths >= _GLIMPSED_FROM_PX))
    return EndCells(others.xy, others.widths, others.scores, np.ones(len(others)))


def _merged(looks: list[tuple[float, Sighting]]) -> Sighting:
    """Looks at different zooms as one. An end that two show comes from the one nearer to its width."""
    if len(looks) == 1:
        return looks[0][1]
    centres, covered, misfits = Centres.none(), Centres.none(), np.zeros(0)
    for width_px, found in looks:
        new = found.centres
        # Where an earlier look found a bundle, it had the better view of all ends of that width.
        smallest_px = width_px / _TOO_SMALL_FOR_A_LOOK
        known = centres.where((centres.scores >= BELIEVED_FROM) & (centres.widths < smallest_px))
        new = new.where(~(new.beside(known) & (new.widths < smallest_px)))
        new_misfits = np.abs(np.log(new.widths / width_px))
        keep_old, keep_new = _settle(centres, misfits, new, new_misfits)
        centres = centres.where(keep_old).joined(new.where(keep_new))
        misfits = np.concatenate([misfits[keep_old], new_misfits[keep_new]])
        covered = covered.joined(found.covered)
    return Sighting(
        centres, covered.where(~covered.within(centres.where(centres.scores > BELIEVED_FROM), 0.4))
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
    return places.within(centres.where(centres.scores >= BELIEVED_FROM), _EXPLAINED_WITHIN)


def _unclear_bundles(cells: EndCells) -> Centres:
    """A blurred or dark bundle still looks like ends in a small copy, where a close look finds none."""
    cells = cells.where(cells.probabilities >= BELIEVED_FROM)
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
