"""Items of one colour are told apart by which one's pieces the load is made of.

The networks judge a piece's form and size only roughly. The counter of pieces measures to millimetres.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from steel_inventory.domain.classification import UNKNOWN
from steel_inventory.domain.reasons.base import has
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.perception.items.catalogue import Catalogue
from steel_inventory.perception.items.descriptions import Descriptions
from steel_inventory.perception.items.likeness import LOOK, load_cues, voted
from steel_inventory.perception.items.matching import IN_REACH, SURE_IN_EACH_CUE, Match
from steel_inventory.perception.items.parts import Kind
from steel_inventory.perception.items.site import Reference

# How much of the load is pieces of an item's measures, from 0 to 1, or None if that cannot be told.
Measure = Callable[[str], float | None]

_SETTLED_BY_MEASURES = (
    ItemReason.LOOKS_ALIKE,
    ItemReason.UNUSUAL,
    ItemReason.OTHER_SIZE,
    ItemReason.LOW_PROBABILITY,
)
_MOST_MEASURED = 24
_FITS, _FITS_WHOLLY, _FITS_NOWHERE, _CLEAR_LEAD = 0.55, 0.95, 0.15, 0.25
_FARTHEST, _OTHER_PRINT = 2.0, 1.5  # in strangeness


@dataclass(frozen=True)
class _Candidate:
    reference: Reference
    strangeness: float
    look: float


def measured(
    match: Match | None,
    seen: Descriptions,
    catalogue: Catalogue,
    is_wanted: Callable[[Reference], bool],
    measure: Measure,
) -> Match | None:
    """The match, made sure if one item alone fits, or put in doubt if its own item does not."""
    if match and not all(has([doubt], *_SETTLED_BY_MEASURES) for doubt in match.doubts):
        return match
    alike = catalogue.of_like_tint(seen, SURE_IN_EACH_CUE, is_wanted)
    if match and not match.doubts:
        is_crowded = any(reference.item != match.item for reference in alike)
        fit = measure(match.item) if is_crowded else None
        if fit is None or fit >= _FITS_NOWHERE:
            return match
        match = replace(match, doubts=(ItemReason.OTHER_SIZE(item=match.item),))
    return _the_one_that_fits(_candidates(seen, alike, catalogue), measure) or match


def _candidates(seen: Descriptions, alike: Sequence[Reference], catalogue: Catalogue) -> list[_Candidate]:
    """Each item's nearest reference."""
    nearest: dict[str, _Candidate] = {}
    for reference in alike:
        cues = load_cues(Kind.WINDOW, seen, catalogue.described(reference.id, Kind.WINDOW))
        candidate = _Candidate(reference, float(voted(cues)), float(cues[LOOK]))
        if candidate.strangeness < getattr(nearest.get(reference.item), "strangeness", _FARTHEST):
            nearest[reference.item] = candidate
    return list(nearest.values())


def _the_one_that_fits(candidates: Sequence[_Candidate], measure: Measure) -> Match | None:
    if not 0 < len(candidates) <= _MOST_MEASURED:
        return None
    fits = [(measure(each.reference.item), each) for each in candidates]
    fit, best = max(((fit or 0.0, each) for fit, each in fits), key=lambda pair: pair[0])
    is_near = best.look < _OTHER_PRINT and (best.strangeness <= IN_REACH or fit >= _FITS_WHOLLY)

    def is_ruled_out(other: _Candidate, its_fit: float | None) -> bool:
        return other.strangeness > best.strangeness if its_fit is None else its_fit <= fit - _CLEAR_LEAD

    if (
        fit < _FITS
        or not is_near
        or not all(is_ruled_out(each, its) for its, each in fits if each is not best)
    ):
        return None
    item, probability = best.reference.item, round(0.9 + 0.09 * fit, 4)
    probabilities = {item: probability, UNKNOWN: round(1 - probability, 4)}
    return Match(best.reference, best.strangeness, probabilities, (), (), frozenset([item]))
