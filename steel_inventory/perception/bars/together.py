"""One count from several photos of one bundle. A bar that one photo hides, another shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.bars import Bar, BarCount, Bundle, Suspect
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import Reason, distinct, has
from steel_inventory.perception.bars.exactness import errors_for_flaws, judged
from steel_inventory.perception.bars.matching import EndsInPhoto, Match, laid_over, match_ends
from steel_inventory.perception.odds import expit, logit

MAX_PHOTOS = 8
_MIN_MATCHED_SHARE, _MIN_LIKENESS = 0.6, 0.5
_AGAINST_IF_SEEN_ONCE, _AGAINST_IF_SEEN_AGAIN = 2.0, 0.7  # in log odds
_MAX_CHANCE_IF_SEEN_ONCE, _WORTH_OF_ANOTHER_SIGHT = 0.75, 0.5
_SAME_PLACE_WITHIN = 0.1  # in bar sizes
_JUDGED_ANEW = (
    BarReason.MAY_NOT_BE_EXACT,
    BarReason.DOUBTFUL_BARS,
    BarReason.MAY_BE_HIDING,
    BarReason.ENDS_OVERLAP,
)
# One photo that is free of these settles them.
_OF_ONE_VIEW = (
    BarReason.CUT_BY_EDGE,
    BarReason.CUT_BY_REGION,
    BarReason.ENDS_COVERED,
    BarReason.SOME_BARS_TOO_SMALL,
)


class DifferentBundlesError(InputError):
    """The photos cannot be laid over each other."""


@dataclass(frozen=True)
class _Photo:
    name: str
    frame: Frame
    count: BarCount


@dataclass(frozen=True)
class _Sight:
    """One photo's word on one end, in the first photo's pixels."""

    place: Bar | Suspect
    photo: int
    chance: float


def check_number_of_photos(photos: int) -> None:
    if not 1 <= photos <= MAX_PHOTOS:
        raise InputError(f"counting together takes 1 to {MAX_PHOTOS} photos of one bundle, not {photos}")


def count_together(
    frames: Sequence[Frame], counts: Sequence[BarCount], are_new_exposures: bool = False
) -> BarCount:
    """Each bar once, in the first frame's pixels. `counts` are the counter's results for `frames`.

    Unless they are known to be new exposures, as a rig's are, two photos of one view may be one picture.
    """
    check_number_of_photos(len(frames))
    if len(frames) == 1 or all(count.count is None for count in counts):
        return counts[0]
    names = [frame.name or f"photo {number}" for number, frame in enumerate(frames, 1)]
    for name, count in zip(names, counts, strict=True):
        if count.count is None:
            raise DifferentBundlesError(f"{name} shows no bars, so these are not photos of one bundle")
    photos = list(map(_Photo, names, frames, counts))
    views = photos if are_new_exposures else _one_for_each_view(photos)
    if len(views) == 1:
        return views[0].count
    return _fused(_follow_ends(views), [photo.count for photo in views])


def _one_for_each_view(photos: list[_Photo]) -> list[_Photo]:
    """A copy hides the same bars and invents the same ends, so it makes nothing surer."""
    views: list[_Photo] = []
    for photo in photos:
        number = next((number for number, earlier in enumerate(views) if _repeats(photo, earlier)), None)
        if number is None:
            views.append(photo)
        else:
            views[number] = max(views[number], photo, key=lambda each: _expected_errors(each.count))
    return views


def _repeats(photo: _Photo, earlier: _Photo) -> bool:
    bars, earlier_bars = photo.count.counted_bars, earlier.count.counted_bars
    if len(bars) != len(earlier_bars) or _flaws(photo.count) != _flaws(earlier.count):
        return False
    distances, _ = _tree_of(earlier_bars).query([(bar.x, bar.y) for bar in bars])
    return bool(np.all(distances < [_SAME_PLACE_WITHIN * bar.size for bar in bars]))


def _tree_of(bars: Sequence[Bar]) -> cKDTree:
    return cKDTree([(bar.x, bar.y) for bar in bars])


def _places(count: BarCount) -> list[Bar | Suspect]:
    return [*count.counted_bars, *(place for place in count.suspects if not place.covered)]


def _chance(place: Bar | Suspect) -> float:
    return 1 - place.doubt if isinstance(place, Bar) else min(place.doubt, 0.49)


def _follow_ends(views: list[_Photo]) -> list[list[_Sight]]:
    """The sights of each end. Photos are taken in the order in which they can be tied to those before."""
    places = [_places(view.count) for view in views]
    photos = [
        EndsInPhoto(
            view.frame.color,
            np.array([(place.x, place.y) for place in each]),
            np.array([place.size for place in each]),
            np.array([_chance(place) for place in each]),
        )
        for view, each in zip(views, places, strict=True)
    ]
    ends = [[_Sight(place, 0, _chance(place))] for place in places[0]]
    end_of = {0: list(range(len(ends)))}
    waiting, matches = list(range(1, len(views))), dict[tuple[int, int], Match | None]()

    def ties_of(photo: int) -> dict[int, Match]:
        for done in end_of:
            if (done, photo) not in matches:
                matches[done, photo] = _of_one_bundle(photos[done], photos[photo])
        return {done: match for done in end_of if (match := matches[done, photo])}

    while waiting:
        photo = next((photo for photo in waiting if ties_of(photo)), None)
        if photo is None:
            raise DifferentBundlesError(
                f"{views[waiting[0]].name} and {views[0].name} show different bundles, "
                "or one from too far apart"
            )
        end_of[photo] = _add_photo(ends, end_of, photo, places[photo], photos[photo], ties_of(photo))
        waiting.remove(photo)
    return ends


def _of_one_bundle(first: EndsInPhoto, second: EndsInPhoto) -> Match | None:
    match = match_ends(first, second)
    if match is None:
        return None
    alike = (match.partners >= 0) & (match.likeness >= _MIN_LIKENESS)
    return (
        match if alike.sum() >= _MIN_MATCHED_SHARE * min(first.chances.sum(), second.chances.sum()) else None
    )


def _add_photo(
    ends: list[list[_Sight]],
    end_of: dict[int, list[int]],
    photo: int,
    places: list[Bar | Suspect],
    seen: EndsInPhoto,
    ties: dict[int, Match],
) -> list[int]:
    """Add each of its places to the end that the photos before say it is, or as a new end."""
    votes: Counter[tuple[int, int]] = Counter()
    for done, match in ties.items():
        for index in np.flatnonzero(match.partners >= 0).tolist():
            votes[index, end_of[done][match.partners[index]]] += 100 + int(100 * match.likeness[index])
    chosen: dict[int, int] = {}
    taken = set()
    for (index, end), _ in votes.most_common():
        if index not in chosen and end not in taken:
            chosen[index] = end
            taken.add(end)

    known = np.array(
        [(ends[end][0].place.x, ends[end][0].place.y, ends[end][0].place.size) for end in chosen.values()]
    )
    xy = laid_over(seen.xy, seen.xy[list(chosen)], known[:, :2])
    zoom = float(np.median(known[:, 2] / seen.sizes[list(chosen)]))
    for index, place in enumerate(places):
        x, y, size, narrow = np.round([*xy[index], place.size * zoom, place.narrow * zoom], 1).tolist()
        if index not in chosen:
            chosen[index] = len(ends)
            ends.append([])
        ends[chosen[index]].append(
            _Sight(replace(place, x=x, y=y, size=size, narrow=narrow), photo, _chance(place))
        )
    return [chosen[index] for index in range(len(places))]


def _fused(ends: list[list[_Sight]], counts: Sequence[BarCount]) -> BarCount:
    first = counts[0]
    ends, stacks_differ = _without_stacks_behind(ends, first)
    chances = np.array([_fused_chance(sights) for sights in ends])
    anchors = first.counted_bars
    tree = _tree_of(anchors)
    bars, suspects = [], []
    for sights, chance in zip(ends, chances.tolist(), strict=True):
        place = sights[0].place
        if chance < 0.5:
            suspects.append(Suspect(place.x, place.y, place.size, place.narrow, round(chance, 4)))
            continue
        score = max(
            (sight.place.score for sight in sights if isinstance(sight.place, Bar)), default=round(chance, 3)
        )
        bundle = anchors[int(tree.query((place.x, place.y))[1])].bundle
        bars.append(
            Bar(place.x, place.y, place.size, score, False, bundle, place.narrow, round(1 - chance, 4))
        )

    reasons = _lasting_reasons(counts)
    if stacks_differ:
        reasons = distinct([*reasons, BarReason.STACKS_UNCLEAR()])
    if has(reasons, BarReason.ENDS_COVERED):
        suspects += [place for place in first.suspects if place.covered]
    left_out = [bar for bar in first.bars if not first.is_counted(bar)]
    bundles = [
        _recounted(bundle, [bar for bar in bars if bar.bundle == number])
        for number, bundle in enumerate(first.bundles)
    ]
    result = replace(
        first, reasons=reasons, bars=(*bars, *left_out), suspects=tuple(suspects), bundles=tuple(bundles)
    )
    # The doubts are fused. The errors that no mark shows are taken to be those of the best photo.
    doubts = np.minimum(chances, 1 - chances)
    best = min(counts, key=_expected_errors)
    per_doubt = best.errors_per_doubt or 0.0
    unmarked = max(0.0, _expected_errors(best) - per_doubt * sum(p.doubt for p in _places(best)))
    overlaps = all(has(count.reasons, BarReason.ENDS_OVERLAP) for count in counts)
    return judged(result, float(max(per_doubt * doubts.sum(), doubts.max())) + unmarked, overlaps)


def _without_stacks_behind(ends: list[list[_Sight]], first: BarCount) -> tuple[list[list[_Sight]], bool]:
    """What the first photo leaves out stays out. The flag says that another photo had counted some of it."""
    tree = _tree_of(first.bars)

    def is_left_out(sight: _Sight) -> bool:
        distance, index = tree.query((sight.place.x, sight.place.y))
        nearest = first.bars[int(index)]
        return sight.photo != 0 and not first.is_counted(nearest) and distance < nearest.size

    kept, was_counted = [], False
    for sights in ends:
        if is_left_out(sights[0]):
            was_counted |= any(isinstance(sight.place, Bar) for sight in sights)
        else:
            kept.append(sights)
    return kept, was_counted


def _fused_chance(sights: list[_Sight]) -> float:
    """Each photo is one more chance to invent an end, so the best sight alone proves less than it did."""
    best, *others = sorted(logit(np.clip([sight.chance for sight in sights], 1e-4, 1 - 1e-4)), reverse=True)
    if not others:
        return min(float(expit(best - _AGAINST_IF_SEEN_ONCE)), _MAX_CHANCE_IF_SEEN_ONCE)
    return float(
        expit(best - _AGAINST_IF_SEEN_AGAIN + _WORTH_OF_ANOTHER_SIGHT * np.clip(others, 0, None).sum())
    )


def _flaws(count: BarCount) -> list[Reason]:
    return [reason for reason in count.reasons if reason.cause not in _JUDGED_ANEW]


def _lasting_reasons(counts: Sequence[BarCount]) -> tuple[Reason, ...]:
    flaws = [reason for count in counts for reason in _flaws(count)]
    has_a_clear_view = any(not has(count.reasons, *_OF_ONE_VIEW) for count in counts)
    return distinct(reason for reason in flaws if not (has_a_clear_view and reason.cause in _OF_ONE_VIEW))


def _expected_errors(count: BarCount) -> float:
    """What a photo's probability allows for, beyond its flaws."""
    return float(-np.log(max(count.exact_probability or 0, 1e-3))) - errors_for_flaws(_flaws(count))


def _recounted(bundle: Bundle, bars: list[Bar]) -> Bundle:
    if not bundle.in_count:
        return bundle
    if not bars:
        return replace(bundle, count=0, in_count=False)
    weights = (bundle.weight_kg, bundle.weight_uncertainty_kg)
    weight, uncertainty = (None if kg is None else round(kg * len(bars) / bundle.count, 1) for kg in weights)
    return replace(bundle, count=len(bars), weight_kg=weight, weight_uncertainty_kg=uncertainty)
