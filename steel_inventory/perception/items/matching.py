"""Which taught item the parts of a load belong to, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.classification import UNKNOWN
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.perception.items.catalogue import Catalogue
from steel_inventory.perception.items.descriptions import Descriptions
from steel_inventory.perception.items.likeness import FORM, SIZE, TINT, load_cues, nearest_cues, voted
from steel_inventory.perception.items.parts import Kind
from steel_inventory.perception.items.site import Reference

# All in strangeness.
SURE, SURE_IN_EACH_CUE, IN_REACH = 0.85, 1.3, 1.45
_AS_LIKELY_UNKNOWN = 1.25
_FOREIGN_WINDOW = 3.5  # in tint or form
_SAME_THING = 0.6
_SAME_TINT = 2.0
_CLEAR_LEAD = 2.0  # times as strange must the next item of the same tint be
_SHARPNESS = 3.0
# Of the load. In a sweep, less is a foreign object among the pieces, which the counter reports.
_MIXED_SWEEP_FROM, _MIXED_VIEW_FROM = 0.28, 0.1


@dataclass(frozen=True)
class Match:
    reference: Reference
    strangeness: float
    probabilities: dict[str, float]
    doubts: tuple[Reason, ...]
    others: tuple[str, ...]
    in_reach: frozenset[str]

    @property
    def item(self) -> str:
        return self.reference.item


@dataclass(frozen=True)
class Matcher:
    catalogue: Catalogue
    color_weight: float
    min_probability: float

    def match(
        self, kind: Kind, seen: Descriptions, candidates: Sequence[Reference], of_one_view: bool
    ) -> Match | None:
        """None if no candidate is in reach. In one view, the most prominent part decides."""
        if not candidates:
            return None
        known = [self.catalogue.described(each.id, kind) for each in candidates]
        items = np.array([each.item for each in candidates])
        part_cues = np.array([nearest_cues(kind, seen, each) for each in known])
        apart = self._parts_apart(kind, part_cues, items, seen.weight, of_one_view)
        deciding = seen.rows([0] if of_one_view else ~apart)

        whole_cues = np.array([load_cues(kind, deciding, each) for each in known])
        strangeness = voted(whole_cues, self.color_weight)
        best = int(strangeness.argmin())
        if strangeness[best] > IN_REACH:
            return None
        item, is_rival = candidates[best].item, items != items[best]
        by_item = {str(name): float(strangeness[items == name].min()) for name in items}
        probabilities = _probabilities(by_item)
        doubts = _unlikeness(item, float(strangeness[best]), whole_cues[best])
        if not doubts and probabilities[item] < self.min_probability:
            doubts.append(_rivalry(item, probabilities))
        # Among many items of one colour, an untaught one often lies near a taught one.
        crowding = (
            is_rival & (whole_cues[:, TINT] < _SAME_TINT) & (strangeness < _CLEAR_LEAD * strangeness[best])
        )
        if not doubts and kind is Kind.WINDOW and crowding.any():
            doubts.append(
                ItemReason.LOOKS_ALIKE(items=[item, str(items[crowding][strangeness[crowding].argmin()])])
            )
        worst_part = voted(part_cues[~is_rival][:, ~apart], self.color_weight).min(axis=0).max()
        if not doubts and of_one_view and worst_part > _AS_LIKELY_UNKNOWN:
            doubts.append(ItemReason.UNUSUAL(item=item))

        # What runs out of the picture may be a rack or a neighbour, in the lesson as here.
        if not doubts and of_one_view and np.isnan(seen.size[0]):
            doubts.append(ItemReason.PARTLY_OUT_OF_VIEW(item=item))

        others: tuple[str, ...] = ()
        share_apart = (
            seen.weight[apart].sum() / seen.weight.sum() + apart.mean()
        ) / 2  # by size and by number
        if share_apart >= (_MIXED_VIEW_FROM if of_one_view else _MIXED_SWEEP_FROM):
            others = (self._name_of(kind, seen.rows(apart), candidates, known, but=item),)
            doubts.insert(0, ItemReason.SEVERAL_ITEMS(items=[item, *others]))
        in_reach = frozenset(name for name, each in by_item.items() if each <= IN_REACH)
        return Match(
            candidates[best], float(strangeness[best]), probabilities, tuple(doubts), others, in_reach
        )

    def _parts_apart(
        self, kind: Kind, part_cues: Array, items: Array, weights: Array, of_one_view: bool
    ) -> Array:
        """Which parts are not of the likeliest item. `part_cues` is references x parts x cues."""
        by_part = voted(part_cues, self.color_weight)
        foreign = by_part > IN_REACH
        if kind is Kind.WINDOW:
            foreign = part_cues[..., [TINT, FORM]].max(axis=2) > _FOREIGN_WINDOW
        own = items == items[(by_part[:, 0] if of_one_view else by_part @ weights).argmin()]
        # A part that another item explains well is that item's, even if this one is in reach of it.
        claimed = (by_part.min(axis=0) < SURE) & (by_part[own].min(axis=0) > _AS_LIKELY_UNKNOWN)
        apart: Array = foreign[own].all(axis=0) | claimed
        return apart & ~apart.all()

    def without_background(self, seen: Descriptions, candidates: Sequence[Reference]) -> Descriptions:
        """Leaves out the things that stood there, too, while these references were taught."""
        beside = self._least(Kind.BESIDE, seen, [c for c in candidates if self.catalogue.has(c, Kind.BESIDE)])
        as_item = self._least(
            Kind.CUTOUT, seen, [c for c in candidates if self.catalogue.has(c, Kind.CUTOUT)]
        )
        return seen.rows((beside > _SAME_THING) | (as_item < SURE))

    def _least(self, kind: Kind, seen: Descriptions, references: Sequence[Reference]) -> Array:
        each = [voted(nearest_cues(kind, seen, self.catalogue.described(r.id, kind))) for r in references]
        return np.asarray(np.min([np.full(len(seen), np.inf), *each], axis=0))

    def _name_of(
        self,
        kind: Kind,
        seen: Descriptions,
        candidates: Sequence[Reference],
        known: Sequence[Descriptions],
        but: str,
    ) -> str:
        named = [
            (float(voted(load_cues(kind, seen, described), self.color_weight)), reference.item)
            for reference, described in zip(candidates, known, strict=True)
            if reference.item != but
        ]
        return min([(_AS_LIKELY_UNKNOWN, UNKNOWN), *named])[1]


def _probabilities(by_item: dict[str, float]) -> dict[str, float]:
    rivals = {item: each for item, each in by_item.items() if each <= IN_REACH} | {
        UNKNOWN: _AS_LIKELY_UNKNOWN
    }
    weights = {item: float(np.exp(-_SHARPNESS * each**2)) for item, each in rivals.items()}
    return {item: round(weight / sum(weights.values()), 4) for item, weight in weights.items()}


def _unlikeness(item: str, strangeness: float, cues: Array) -> list[Reason]:
    """No cue may be far off, however well the others agree: many items share a colour, or a shape."""
    off = cues > SURE_IN_EACH_CUE
    if off[SIZE] and off.sum() == 1:
        return [ItemReason.OTHER_SIZE(item=item)]
    return [ItemReason.UNUSUAL(item=item)] if off.any() or strangeness > SURE else []


def _rivalry(item: str, probabilities: dict[str, float]) -> Reason:
    ranked = sorted(probabilities.keys() - {UNKNOWN}, key=lambda name: -probabilities[name])
    if len(ranked) > 1:
        return ItemReason.LOOKS_ALIKE(items=ranked[:3])
    return ItemReason.LOW_PROBABILITY(item=item, probability=probabilities[item])
