"""A site's references as a running classifier holds them.

Only a short summary of each is in memory. The few that are near a load are then read in full, so that
thousands of items take hardly longer than ten.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.progress import progress
from steel_inventory.perception.items.descriptions import Descriptions, PartDescriber
from steel_inventory.perception.items.likeness import summary
from steel_inventory.perception.items.parts import Kind, parts_from_bytes
from steel_inventory.perception.items.site import Reference, Site, Summary, doubted
from steel_inventory.perception.model_folder import sha256

_NEAREST_ITEMS, _REFERENCES_AN_ITEM = 6, 6
_MOST_OF_A_TINT = 60
_KEPT_IN_MEMORY = 256


class Catalogue:
    def __init__(self, site: Site, described_by: str, describer: Callable[[], PartDescriber]) -> None:
        """References that other networks described are first described anew, and stored so."""
        self._site = site
        if stale := [each for each in site.summaries() if each.described_by != described_by]:
            for each in progress(stale, "reference", title="describing anew"):
                kind = Kind(each.kind)
                described = describer()(kind, parts_from_bytes(self._content(each.reference, kind.value)))
                site.update(each.reference, *stored(each.reference, {kind: described}, described_by))
        self.version = site.version()
        self.references = site.references()
        self.doubted = doubted(self.references)
        self.hash = sha256(json.dumps([each.id for each in self.references]).encode())
        self.items = {each.item for each in self.references}
        self.real_items = {each.item for each in self.references if not each.simulated}

        by_id = {each.id: each for each in self.references}
        summaries = [each for each in site.summaries() if each.reference in by_id]
        self._holders: dict[Kind, list[Reference]] = {}
        self._points: dict[Kind, Array] = {}
        for kind in Kind:
            own = [each for each in summaries if each.kind == kind.value]
            self._holders[kind] = [by_id[each.reference] for each in own]
            self._points[kind] = np.array([np.frombuffer(each.content, np.float32) for each in own])
        self.items_with = {kind: {each.item for each in holders} for kind, holders in self._holders.items()}
        self._kinds = {(each.reference, each.kind) for each in summaries}
        self.described = lru_cache(_KEPT_IN_MEMORY)(self._described)

    def has(self, reference: Reference, kind: Kind) -> bool:
        return (reference.id, kind.value) in self._kinds

    def holding(self, kind: Kind, item: str) -> list[Reference]:
        return [each for each in self._holders[kind] if each.item == item] if item in self.items else []

    def near(self, kind: Kind, seen: Descriptions, is_wanted: Callable[[Reference], bool]) -> list[Reference]:
        """Those of the few items that are nearest to the load as a whole, or to one of its parts."""
        holders, known = self._holders[kind], self._points[kind]
        wanted = np.flatnonzero([is_wanted(each) for each in holders])
        if not len(wanted):
            return []
        points = np.vstack([summary(kind, seen.mean()), summary(kind, seen)])
        ranking = np.einsum("rf,rf->r", known, known) - 2 * points @ known.T
        chosen: dict[str, Reference] = {}
        for row, order in enumerate(wanted[ranking[:, wanted].argsort(axis=1)]):
            taken: Counter[str] = Counter()
            for reference in (holders[index] for index in order):
                if reference.item not in taken and len(taken) == (2 if row else _NEAREST_ITEMS):
                    break
                taken[reference.item] += 1
                if taken[reference.item] <= _REFERENCES_AN_ITEM:
                    chosen[reference.id] = reference
        return list(chosen.values())

    def of_like_tint(
        self, seen: Descriptions, within: float, is_wanted: Callable[[Reference], bool]
    ) -> list[Reference]:
        """The nearest few sweeps of every item whose tint is within this strangeness of the load's."""
        holders = self._holders[Kind.WINDOW]
        differences = self._points[Kind.WINDOW] - summary(Kind.WINDOW, seen.mean())
        alike = np.flatnonzero(np.linalg.norm(differences[:, -seen.tint.shape[1] :], axis=1) < within)
        by_item: dict[str, list[Reference]] = {}
        for index in alike[np.linalg.norm(differences[alike], axis=1).argsort()]:
            if is_wanted(holders[index]):
                by_item.setdefault(holders[index].item, []).append(holders[index])
        return [reference for same in list(by_item.values())[:_MOST_OF_A_TINT] for reference in same[:2]]

    def _described(self, reference: str, kind: Kind) -> Descriptions:
        return Descriptions.from_bytes(self._content(reference, _described_name(kind)))

    def _content(self, reference: str, name: str) -> bytes:
        content = self._site.content(reference, name)
        if content is None:
            raise InputError(f"{self._site.file}: reference {reference} has lost its {name}")
        return content


def stored(
    reference: str, described: Mapping[Kind, Descriptions], described_by: str
) -> tuple[dict[str, bytes], Sequence[Summary]]:
    """Descriptions as a site's file keeps them."""
    contents = {_described_name(kind): each.to_bytes() for kind, each in described.items()}
    summaries = [
        Summary(reference, kind.value, described_by, summary(kind, each.mean()).tobytes())
        for kind, each in described.items()
    ]
    return contents, summaries


def _described_name(kind: Kind) -> str:
    return f"{kind.value}_described"
