"""What a confirmed record can ask of each kind of model, if anything."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from steel_inventory.domain.classification import BARS, EMPTY, UNKNOWN
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.separation import load_in
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.perception.items.site import Reference, Site
from steel_inventory.rigs.further_looks import with_looks_fused
from steel_inventory.services.evidence import frame_of, sweep_of
from steel_inventory.services.fleet.trial_results import Answer, Outcome

if TYPE_CHECKING:
    from steel_inventory.perception.bars.counter import BarCounter
    from steel_inventory.perception.items.classifier import Classifier
    from steel_inventory.perception.pieces.counter import PieceCounter


@dataclass(frozen=True)
class Question:
    confirmed: str
    ask: Callable[[Any], Answer]


class _SiteWithout(Site):
    """A record must not be answered from the reference that it became."""

    def __init__(self, site: Site, record_id: str) -> None:
        super().__init__(site.folder)
        self._record_id = record_id

    def version(self) -> tuple[int, ...]:
        return *super().version(), hash(self._record_id)

    def references(
        self, item: str | None = None, source: str | None = None, taken_back_too: bool = False
    ) -> list[Reference]:
        references = super().references(item, source, taken_back_too)
        return [each for each in references if self._record_id not in each.source]


@dataclass(frozen=True)
class Evidence:
    connection: Connection
    entry: Entry  # as the person left it
    recorded: Inspection
    catalogue: Catalogue
    site: Site

    @property
    def item(self) -> str | None:
        """The cameras' name for what the person confirmed, if that is one item."""
        if self.entry.is_empty:
            return EMPTY
        articles, items = self.catalogue.articles, set()
        for each in self.entry.observations:
            article = articles.get(each.code or "")
            items.add(article.item if article else each.item if articles else each.item or each.code)
        return (items.pop() or None) if len(items) == 1 else None

    @property
    def pieces(self) -> int:
        return sum(each.count or 0 for each in self.entry.observations)

    def with_pixels(self, views: list[View]) -> list[View]:
        """None of them if a picture was pruned, or shows a neighbour that the rig painted out."""
        frames = [None if view.focus else frame_of(self.connection, self.recorded, view) for view in views]
        return [
            view.showing(frame) for view, frame in zip(views, frames, strict=True) if frame and all(frames)
        ]


def _of_a_counter(evidence: Evidence) -> Question | None:
    recorded, pieces = evidence.recorded, evidence.pieces
    has_other_piles = recorded.kind is Kind.PHOTO and len(evidence.entry.observations) < len(
        recorded.observations
    )
    if evidence.item != BARS or not pieces or has_other_piles:
        return None
    if not (views := evidence.with_pixels([view for view in recorded.views if view.bars and view.area])):
        return None

    def ask(counter: "BarCounter") -> Answer:
        counted = [replace(view, bars=counter.count(view.pixels, view.area)) for view in views if view.area]
        looks = [view.bars for view in with_looks_fused(counted) if view.bars]
        bars = next((each for each in looks if each.count), looks[0])
        return _answer(bars.status is Status.COUNTED, bars.count == pieces, bars.count)

    return Question(str(pieces), ask)


def _of_a_classifier(evidence: Evidence) -> Question | None:
    item, recorded = evidence.item, evidence.recorded
    if item in (None, UNKNOWN):
        return None
    sweep = sweep_of(evidence.connection, recorded) if recorded.top_view else None
    classified = [view for view in recorded.views if view.classification]
    alone = evidence.with_pixels(classified) if len(classified) == 1 and not recorded.top_view else []
    if not (sweep or alone):
        return None
    load = load_in(sweep) if sweep else None

    def ask(classifier: "Classifier") -> Answer:
        classifier.site = _SiteWithout(evidence.site, recorded.id)
        found = classifier.identify(sweep, load) if sweep else classifier.classify(alone[0].pixels)
        return _answer(found.status is Status.IDENTIFIED, found.item == item, found.item)

    return Question(str(item), ask)


def _of_a_piece_counter(evidence: Evidence) -> Question | None:
    item, pieces, recorded = evidence.item, evidence.pieces, evidence.recorded
    if item is None or item in (BARS, EMPTY, UNKNOWN) or not pieces or recorded.top_view is None:
        return None
    earlier = recorded.top_view.pieces
    if earlier and earlier.low != earlier.high and earlier.count == pieces:
        return None  # an estimate that was waved through is no count
    site = _SiteWithout(evidence.site, recorded.id)
    references = site.piece_references(item, recorded.top_view.simulated)
    if not (references and (sweep := sweep_of(evidence.connection, recorded))):
        return None
    load = load_in(sweep)

    def ask(counter: "PieceCounter") -> Answer:
        found = counter.count(load, references)
        holds_it = (found.low or 0) <= pieces <= (found.high or 0)
        return _answer(found.status is not Status.REVIEW, holds_it, found.count)

    return Question(str(pieces), ask)


def _answer(is_sure: bool, is_right: bool, said: object) -> Answer:
    outcome = Outcome.DOUBT if not is_sure else Outcome.RIGHT if is_right else Outcome.WRONG
    return Answer(outcome, "" if said is None else str(said))


QUESTIONS: dict[ModelKind, Callable[[Evidence], Question | None]] = {
    ModelKind.COUNTER: _of_a_counter,
    ModelKind.CLASSIFIER: _of_a_classifier,
    ModelKind.PIECES: _of_a_piece_counter,
}
