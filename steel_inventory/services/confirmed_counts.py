"""Counts that people confirm on sweeps become references, so that one stock-take teaches the next."""

from collections import defaultdict
from dataclasses import dataclass

from steel_inventory.domain.classification import BARS, EMPTY, UNKNOWN
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import RIG_LOOKS, Inspection, Kind
from steel_inventory.domain.pieces import Arrangement
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.site import Reference
from steel_inventory.perception.items.teaching import teach_sweep
from steel_inventory.perception.model_folder import sha256
from steel_inventory.services.evidence import sweep_of

KEPT_FOR_AN_ITEM = 12


@dataclass(frozen=True)
class _Lesson:
    entry: Entry
    item: str
    pieces: int


class Learner:
    """It keeps a site's references in step with a ledger. One that a person took back stays out."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._settled_since_ns = 0

    def catch_up(self, ledger: Ledger) -> list[Reference]:
        """Returns the references that are new."""
        with ledger.reading() as connection:
            settled = entries.find(
                connection,
                COLUMNS.status.in_(entries.SAVED_BY_PEOPLE),  # for the index: every rig asks this often
                COLUMNS.revision > 0,
                COLUMNS.entered_ns > self._settled_since_ns,
                COLUMNS.kind.in_((*RIG_LOOKS, Kind.PASSAGE)),
            )
            catalogue = Catalogue.of(connection) if settled else Catalogue()
        self._take_back_what_was_corrected(settled)
        lessons: dict[str, list[_Lesson]] = defaultdict(list)
        for entry in settled:
            if lesson := _lesson_in(entry, catalogue):
                lessons[lesson.item].append(lesson)
        taught = [self._teach(ledger, each) for same in lessons.values() for each in same[-KEPT_FOR_AN_ITEM:]]
        self._settled_since_ns = max((entry.entered_ns for entry in settled), default=self._settled_since_ns)
        return [reference for reference in taught if reference]

    def _take_back_what_was_corrected(self, settled: list[Entry]) -> None:
        site = self._classifier.site
        outdated = {
            _source(entry, earlier): entry for entry in settled for earlier in range(1, entry.revision)
        }
        for reference in site.references() if outdated else ():
            if reference.source in outdated:
                site.take_back(reference.id, outdated[reference.source].settled_by)

    def _teach(self, ledger: Ledger, lesson: _Lesson) -> Reference | None:
        entry, site = lesson.entry, self._classifier.site
        source = _source(entry, entry.revision)
        if site.references(source=source, taken_back_too=True):
            return None
        with ledger.reading() as connection:
            recorded = entries.as_recorded(connection, entry.id)
            sweep = sweep_of(connection, recorded) if _is_a_count_of_its_pictures(entry, recorded) else None
        if sweep is None:
            return None
        try:
            reference = teach_sweep(
                self._classifier,
                lesson.item,
                sweep,
                None if lesson.item == BARS else lesson.pieces,  # they are counted by their ends
                source=source,
                by=entry.author,
                confirmed=True,
                reference_id=sha256(source.encode())[:12],  # the same at every rig that learns it
                added_ns=entry.entered_ns,
            )
        except InputError:
            return None  # the cameras cannot make out the load that the person counted
        confirmed = [each for each in site.references(lesson.item) if each.confirmed]
        for oldest in confirmed[:-KEPT_FOR_AN_ITEM]:
            site.take_back(oldest.id, "newer counts")
        return reference


def _source(entry: Entry, revision: int) -> str:
    return f"record {entry.id}, revision {revision}"


def _lesson_in(entry: Entry, catalogue: Catalogue) -> _Lesson | None:
    """Only a location that holds one item, and nothing else, shows what that item is like."""
    if not (entry.is_by_a_person and entry.location_size_m):
        return None
    if entry.is_empty:
        return _Lesson(entry, EMPTY, 0)
    if len(entry.observations) > 1 or not entry.count:
        return None
    code = entry.observations[0].code or ""
    article = catalogue.articles.get(code)
    item = article.item if article else "" if catalogue.articles else code
    return None if item in ("", EMPTY, UNKNOWN) else _Lesson(entry, item, entry.count)


def _is_a_count_of_its_pictures(entry: Entry, recorded: Inspection) -> bool:
    """Not a count made later on the spot, of a mixed load, or the machine's own estimate waved through."""
    if recorded.top_view is None or entry.stamp_ns != recorded.stamp_ns or len(recorded.observations) > 1:
        return False
    pieces = recorded.top_view.pieces
    if pieces is None or pieces.arrangement is Arrangement.LAYER:  # a person sees every piece of a layer
        return True
    return pieces.low == pieces.high or pieces.count != entry.count
