"""Trying a model beside the current one, on the records that people have confirmed."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.progress import progress
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.status import Status
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.fleet import lessons, models, reports
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.perception.items.site import Site, site_folder
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.services.fleet import loading
from steel_inventory.services.fleet.fetching import fetch
from steel_inventory.services.fleet.lessons import LessonExchange
from steel_inventory.services.fleet.trial_questions import QUESTIONS, Evidence, Question
from steel_inventory.services.fleet.trial_results import Case, Outcome, Score, Trial
from steel_inventory.services.upkeep import is_for_practice

RECORDS, _MOST_RECORDS = 100, 2000
_AT_A_TIME, _MOST_LOOKED_AT = 200, 20_000


def loaded(kind: ModelKind, folder: Path | None, rig: Rig | None = None) -> tuple[Any, str]:
    """The model as a rig would load it, and its hash. Without a folder, the rig's own."""
    rig = rig or Rig()
    try:
        if kind is ModelKind.COUNTER:
            return loading.load_counter(rig.counter, folder)
        if kind is ModelKind.CLASSIFIER:
            return loading.load_classifier(rig.own_classifier, folder)
        return loading.load_piece_counter(rig.classifier, folder)
    except InputError:
        raise
    except Exception as error:  # onnxruntime's own errors have no other common base
        raise InputError(f"this {kind} does not run: {' '.join(str(error).split())}") from error


def try_model(
    ledger: Ledger,
    actor: Actor,
    model_hash: str,
    rig: Rig | None = None,
    most: int = RECORDS,
    since_ns: int = 0,
    on_record: Callable[[int], None] = lambda done: None,
) -> Trial:
    """On the newest records that suit its kind. While none is released, it is beside `rig`'s own model."""
    actor.require(Role.CONTROLLER, "try a model")
    require_sensible(most)
    with ledger.reading() as connection:
        model = models.one(connection, model_hash)
        released = models.released(connection).get(model.kind)
    if model == released:
        raise InputError(f"{model.hash} is the released {model.kind}, so there is nothing to compare it with")
    with tempfile.TemporaryDirectory() as name:
        folder, rig = Path(name), rig or Rig()
        site = _site(ledger, rig, folder / "site", model.kind)
        for each in filter(None, (model, released)):
            fetch(ledger, each, folder / each.hash)
        current, against = loaded(model.kind, folder / released.hash if released else None, rig)
        candidate, _ = loaded(model.kind, folder / model.hash, rig)
        cases: list[Case] = []
        questions = itertools.islice(_questions(ledger, model.kind, site, since_ns), most)
        for entry, question in progress(questions, "record", most):
            answers = question.ask(current), question.ask(candidate)
            cases.append(Case(entry.id, entry.location, question.confirmed, *answers))
            on_record(len(cases))
    trial = _summed_up(cases, against, released.hash if released else "", since_ns)
    with ledger.entering() as connection:
        in_use = [(report.rig, each) for report, _ in reports.latest(connection) for each in report.models]
        others = sorted(rig for rig, each in in_use if each.kind is model.kind and each.hash != against)
        trial = replace(trial, rigs_with_another=tuple(others))
        models.add_trial(connection, model, actor.name, to_json(trial))
    return replace(trial, author=actor.name)


def require_sensible(records: int) -> None:
    if not 1 <= records <= _MOST_RECORDS:
        raise InputError(f"a trial takes 1 to {_MOST_RECORDS} records, not {records}")


def _site(ledger: Ledger, rig: Rig, scratch: Path, kind: ModelKind) -> Site:
    """The references that the rigs share, or else those on this computer."""
    with ledger.reading() as connection:
        is_shared = lessons.version(connection) is not None
    if not is_shared or kind is ModelKind.COUNTER:
        return Site(site_folder(rig.own_classifier.model, rig.own_classifier.site))
    LessonExchange(Site(scratch), "a trial", is_for_practice(ledger)).once(ledger)
    return Site(scratch)


def _questions(
    ledger: Ledger, kind: ModelKind, site: Site, since_ns: int
) -> Iterator[tuple[Entry, Question]]:
    confirmed = COLUMNS.status == Status.CONFIRMED, COLUMNS.revision > 0, COLUMNS.entered_ns >= since_ns
    for skip in range(0, _MOST_LOOKED_AT, _AT_A_TIME):
        with ledger.reading() as connection:
            some, catalogue = (
                entries.newest(connection, *confirmed, limit=_AT_A_TIME, skip=skip),
                Catalogue.of(connection),
            )
        for entry in some:
            with ledger.reading() as connection:
                recorded = entries.as_recorded(connection, entry.id)
                is_of_its_pictures = entry.stamp_ns == recorded.stamp_ns  # not counted later, on the spot
                evidence = Evidence(connection, entry, recorded, catalogue, site)
                question = QUESTIONS[kind](evidence) if is_of_its_pictures else None
            if question:
                yield entry, question
        if len(some) < _AT_A_TIME:
            return


def _summed_up(cases: list[Case], against: str, released: str, since_ns: int) -> Trial:
    telling = [
        each for each in cases if each.current != each.candidate or each.candidate.outcome is Outcome.WRONG
    ]
    return Trial(
        against=against,
        released=released,
        records=len(cases),
        current=Score.of([(each.current, each.confirmed) for each in cases]),
        candidate=Score.of([(each.candidate, each.confirmed) for each in cases]),
        cases=tuple(sorted(telling, key=lambda each: each.candidate.outcome is not Outcome.WRONG)),
        since_ns=since_ns,
    )
