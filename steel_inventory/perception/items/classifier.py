"""The classifier that the command line and the nodes share.

It has three sources. The trained networks know their own classes, from whole views. Real photographs
show what bundles of bars look like. A site's references show its own items, without their background.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.classification import BARS, EMPTY, UNKNOWN, Classification
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.imaging.resizing import reduced
from steel_inventory.imaging.separation import Load, load_in
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.items import verdicts
from steel_inventory.perception.items.by_measures import Measure, measured
from steel_inventory.perception.items.card import DESCRIBER_FILE, ClassifierCard
from steel_inventory.perception.items.catalogue import Catalogue
from steel_inventory.perception.items.descriptions import Descriptions
from steel_inventory.perception.items.foreground import things_in
from steel_inventory.perception.items.likeness import nearest_cues, voted
from steel_inventory.perception.items.load_views import best_views, cutouts_of, without_neighbours
from steel_inventory.perception.items.matching import Match, Matcher
from steel_inventory.perception.items.networks import SHIPPED_CLASSIFIER, Networks
from steel_inventory.perception.items.parts import Kind, cutout, scene, windows
from steel_inventory.perception.items.shipped_matcher import ShippedMatcher
from steel_inventory.perception.items.site import Reference, Site, site_folder
from steel_inventory.perception.items.vote import Opinions, VoteSettings, decide, mean_opinions
from steel_inventory.perception.model_folder import CARD_NAME, sha256
from steel_inventory.perception.runtime import RuntimeSettings

_VIEWS_A_SWEEP, _THINGS_A_VIEW = 3, 5
_WINDOWS = (4, 8)
_SLIGHT = 0.15  # of the most prominent thing's prominence
_SCENE_IN_REACH = 0.9


class Judgement(NamedTuple):
    result: Classification
    opinions: Opinions


@dataclass(frozen=True)
class _State:
    """All that follows from the site's file, so that it can be swapped at once."""

    matcher: Matcher
    card: ClassifierCard  # with the site's approvals, and without old items that were taught again
    approved: frozenset[str]
    model_hash: str

    @property
    def catalogue(self) -> Catalogue:
        return self.matcher.catalogue


class Classifier:
    def __init__(
        self,
        folder: Path | None = None,
        vote: VoteSettings | None = None,
        runtime: RuntimeSettings | None = None,
    ) -> None:
        """A folder without networks of its own, such as a copied site folder, lies over the shipped ones."""
        self.vote, runtime = vote or VoteSettings(), runtime or RuntimeSettings()
        self.site = Site(site_folder(folder, self.vote.site))
        self.folder = folder or self.site.folder
        has_networks = (self.folder / CARD_NAME).exists() or (folder and not Site(folder).file.exists())
        self.networks = Networks(self.folder if has_networks else SHIPPED_CLASSIFIER, runtime)
        describer = self.networks.card.files[DESCRIBER_FILE], self.networks.describer
        self.shipped = ShippedMatcher(runtime, describer)
        self._latest = self._read_site()

    @property
    def card(self) -> ClassifierCard:
        return self._state().card

    @property
    def catalogue(self) -> Catalogue:
        return self._state().catalogue

    @property
    def model_hash(self) -> str:
        """The model folder's, and after a `+` one that changes with every reference and approval."""
        return self._state().model_hash

    @property
    def items(self) -> list[str]:
        return sorted(self.card.items.keys() | self.catalogue.items)

    @property
    def known_from_renders(self) -> list[str]:
        """The items that need an approval, whether they have it or not."""
        rendered = {name for name, item in self.card.items.items() if item.seen_in == "renders"}
        swept = {each.item for each in self.catalogue.references if each.is_sweep and not each.simulated}
        taught = self.catalogue.items - self.catalogue.real_items - self.card.items.keys()
        return sorted((rendered - swept) | taught)

    @property
    def waiting_for_approval(self) -> list[str]:
        return [name for name in self.known_from_renders if name not in self._state().approved]

    def classify(self, frame: Frame) -> Classification:
        """What one plain view shows."""
        return self.judge(frame).result

    def judge(self, frame: Frame, as_if_approved: bool = False) -> Judgement:
        state, frame, real = self._state(), reduced(frame), not frame.simulated
        needs_approval = real and not as_if_approved
        opinions, description = self._opinions(frame, state)
        result = decide(opinions, state.card, self.vote, needs_approval)
        if self.shipped.shared_describer and BARS in state.card.classes:
            result = verdicts.with_photographs(result, self.shipped.strangeness_as_bars(description[0]))

        has_foreground, match = False, None
        if opinions.depth is not None and (state.catalogue.items_with[Kind.CUTOUT] or result.item == EMPTY):
            things = self._things(frame, state)
            has_foreground = things is not None
            if things is not None:
                match = self._match(Kind.CUTOUT, things, state, real, needs_approval, of_one_view=True)
                result = verdicts.with_match(result, match, state.card.classes)
                result = self._checked(result, match, things, state)
        is_open = match is None and not verdicts.is_firm(result)
        if is_open and (guess := self._by_scene(frame, state, has_foreground)):
            result = verdicts.only_a_guess(result, guess)
        return Judgement(replace(result, model_hash=state.model_hash), opinions)

    def identify(
        self, sweep: Sweep, load: Load | None = None, measure: Measure | None = None
    ) -> Classification:
        """What lies in a swept location. Pass `load` if it has been separated already."""
        state, real = self._state(), not sweep.is_simulated
        load = load or load_in(sweep)
        views = best_views(sweep, load, _VIEWS_A_SWEEP)
        if not load.mask.any():
            seen = [self._by_networks([view], sweep, state, real) for view in views[:1]]
            needs_proof = real and EMPTY in self.waiting_for_approval
            result = verdicts.without_load(load.is_surely_empty and bool(views), seen, needs_proof)
        else:
            match = self._match_load(load, views, state, real, measure)
            if match and verdicts.stands_alone(match, state.card.classes):
                result = verdicts.of_match(match)
            else:
                networks = verdicts.with_load(self._by_networks(views, sweep, state, real))
                result = verdicts.with_match(self._trusted(networks, state), match, state.card.classes)
        return replace(result, model_hash=state.model_hash)

    def _state(self) -> _State:
        """Read again whenever the site's file has changed."""
        if self.site.version() != self._latest.catalogue.version:
            self._latest = self._read_site()
        return self._latest

    def _read_site(self) -> _State:
        catalogue = Catalogue(self.site, self.shipped.hash, lambda: self.shipped.describe)
        card = self.networks.card
        approvals = {name: item.approval for name, item in card.items.items()}
        approvals |= self.site.approvals(self.networks.hash)
        items = {
            name: item.model_copy(update={"approval": approvals[name]})
            for name, item in card.items.items()
            if name in card.classes or name not in catalogue.items
        }
        approved = frozenset(name for name, measured in approvals.items() if measured)
        everything = f"{card.model_hash} {self.shipped.card.model_hash} {catalogue.hash} {sorted(approved)}"
        return _State(
            Matcher(catalogue, self.vote.share_of_color(0.5), self.vote.min_probability),
            card.model_copy(update={"items": items}),
            approved,
            f"{card.model_hash}+{sha256(everything.encode())[:8]}",
        )

    def _opinions(self, frame: Frame, state: _State) -> tuple[Opinions, Array]:
        """Views that the site taught of a network's class count as known pictures of it."""
        opinions, description = self.networks.opinions(frame, self.vote.min_valid_depth)
        if taught := state.catalogue.items_with[Kind.SCENE].intersection(state.card.classes):
            seen, distances = self._scene(frame), dict(opinions.distances)
            for item in taught:
                for reference in state.catalogue.holding(Kind.SCENE, item):
                    known = state.catalogue.described(reference.id, Kind.SCENE)
                    distances[item] = np.fmin(distances[item], known.nearest_to(seen))
            opinions = replace(opinions, distances=distances)
        return opinions, description

    def _by_networks(self, views: Sequence[Frame], sweep: Sweep, state: _State, real: bool) -> Classification:
        each = [self._opinions(without_neighbours(view, sweep), state)[0] for view in views]
        answers = [decide(opinions, state.card, self.vote, real=False) for opinions in each]
        showing = [opinions for opinions, answer in zip(each, answers, strict=True) if answer.item != EMPTY]
        return verdicts.with_views(
            decide(mean_opinions(showing or each), state.card, self.vote, real), answers
        )

    def _trusted(self, networks: Classification, state: _State) -> Classification:
        """The networks take many a round thing for an insulator, so in a sweep they need support.

        Bars have it from their ends, and other items from the site's own captures. Once an item has been
        taught from a sweep, the load must match that.
        """
        item = networks.item
        if item is None or item == BARS or not verdicts.is_firm(networks):
            return networks
        if item in state.catalogue.items_with[Kind.WINDOW]:
            return verdicts.in_doubt(networks, ItemReason.UNUSUAL(item=item))
        if not state.card.items[item].books_real_stock:
            return verdicts.in_doubt(networks, ItemReason.NOT_APPROVED(item=item))
        return networks

    def _match_load(
        self, load: Load, views: list[Frame], state: _State, real: bool, measure: Measure | None
    ) -> Match | None:
        """By its surface for items taught from sweeps, and by its views for those taught from pairs."""
        by_surface, matches = state.catalogue.items_with[Kind.WINDOW], []
        if by_surface:
            seen = self.shipped.describe(Kind.WINDOW, windows(load, *_WINDOWS))
            matches.append(self._match(Kind.WINDOW, seen, state, real, real, measure=measure))
        if state.catalogue.items_with[Kind.CUTOUT] - by_surface and (parts := cutouts_of(views, load)):
            seen = self.shipped.describe(Kind.CUTOUT, parts)
            matches.append(self._match(Kind.CUTOUT, seen, state, real, real, leaving_out=by_surface))
        return verdicts.likelier([match for match in matches if match])

    def _match(
        self,
        kind: Kind,
        seen: Descriptions,
        state: _State,
        real: bool,
        needs_approval: bool,
        of_one_view: bool = False,
        leaving_out: set[str] | None = None,
        measure: Measure | None = None,
    ) -> Match | None:
        """References in doubt, and renders for a real camera, are asked only if no other knows the load."""
        catalogue, left_out = state.catalogue, leaving_out or set()

        def is_sound(reference: Reference) -> bool:
            return reference.id not in catalogue.doubted and not (real and reference.simulated)

        def among(sound: bool) -> Match | None:
            wanted = catalogue.near(kind, seen, lambda r: r.item not in left_out and is_sound(r) == sound)
            return state.matcher.match(kind, seen, wanted, of_one_view)

        match = among(sound=True)
        if measure:
            match = measured(match, seen, catalogue, is_sound, measure)
        match = match or among(sound=False)
        if match is None:
            return None
        reference, doubts = match.reference, list(match.doubts)
        if reference.id in catalogue.doubted:
            doubts.append(ItemReason.LONE_REFERENCE(reference=reference.id, item=match.item))
        # Pairs of a shipped item only show what to look for; `evaluate classifier` approves it.
        trained = state.card.items.get(match.item)
        is_unproven = reference.simulated or (
            trained and trained.seen_in == "renders" and not reference.is_sweep
        )
        if needs_approval and is_unproven and match.item not in state.approved:
            doubts.append(ItemReason.NOT_APPROVED(item=match.item))
        return replace(match, doubts=tuple(doubts))

    def _things(self, frame: Frame, state: _State) -> Descriptions | None:
        parts = [cutout(frame, thing) for thing in things_in(frame)[:_THINGS_A_VIEW]]
        # What else the picture's edge cuts is a neighbour, a rack or the next item on the belt.
        parts = parts[:1] + [part for part in parts[1:] if np.isfinite(part.size_m)]
        if not parts:
            return None
        seen = self.shipped.describe(Kind.CUTOUT, parts)
        candidates = state.catalogue.near(Kind.CUTOUT, seen, lambda _: True)
        seen = state.matcher.without_background(
            seen, candidates + state.catalogue.holding(Kind.BESIDE, EMPTY)
        )
        return seen.rows(seen.weight >= _SLIGHT * seen.weight[0]) if len(seen) else None

    def _checked(
        self, result: Classification, match: Match | None, things: Descriptions, state: _State
    ) -> Classification:
        """The networks see the background too, so their answer must fit what stands in front of it."""
        if result.item == EMPTY:
            return (
                verdicts.in_doubt(result, ItemReason.LOAD_UNKNOWN())
                if np.isfinite(things.size[0])
                else result
            )
        is_shown = result.item in state.catalogue.items_with[Kind.CUTOUT] and result.item != BARS
        return verdicts.requiring_reach(result, match) if is_shown else result

    def _by_scene(self, frame: Frame, state: _State, has_foreground: bool) -> str | None:
        """A guess from the whole view, where the view or the lesson had no foreground."""
        catalogue = state.catalogue
        left_out = {EMPTY, UNKNOWN} | (catalogue.items_with[Kind.CUTOUT] if has_foreground else set())
        if not catalogue.items_with[Kind.SCENE] - left_out:
            return None
        seen = self._scene(frame)
        guesses = [
            (
                float(voted(nearest_cues(Kind.SCENE, seen, catalogue.described(each.id, Kind.SCENE)))[0]),
                each.item,
            )
            for each in catalogue.near(Kind.SCENE, seen, lambda reference: reference.item not in left_out)
        ]
        strangeness, item = min(guesses)
        return item if strangeness <= _SCENE_IN_REACH else None

    def _scene(self, frame: Frame) -> Descriptions:
        return self.shipped.describe(Kind.SCENE, [scene(frame, self.vote.min_valid_depth)])
