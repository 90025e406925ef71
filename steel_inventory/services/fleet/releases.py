"""Adding models to the ledger, releasing them to the rigs, and taking them back."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.fleet import ModelKind
from steel_inventory.domain.record_json import from_json
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.status import Word
from steel_inventory.domain.values import MAX_NAME, name_of
from steel_inventory.ledger.fleet import models
from steel_inventory.ledger.fleet.models import Model, Release
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.model_folder import CARD_NAME, checked_files
from steel_inventory.services.fleet.fetching import is_plain_name
from steel_inventory.services.fleet.trial_results import Trial
from steel_inventory.services.fleet.trials import loaded

MAX_MODEL_BYTES = 500_000_000
_MAX_NOTE = 2000


class ModelState(Word):
    ADDED = "added"
    RELEASED = "released"  # what the rigs are to use
    REPLACED = "replaced"  # it comes back if the later one is taken back
    TAKEN_BACK = "taken_back"


class Deed(Word):
    ADDED = "added"
    TRIED = "tried"
    RELEASED = "released"
    TAKEN_BACK = "taken_back"


@dataclass(frozen=True, order=True)
class Event:
    at_ns: int
    by: str
    did: Deed
    note: str = ""


@dataclass(frozen=True)
class ModelStory:
    """A model, with who did what to it."""

    model: Model
    state: ModelState
    trials: tuple[Trial, ...]  # the oldest first, as are its releases
    releases: tuple[Release, ...]
    trial: Trial | None  # the latest beside the model that is now released

    @property
    def history(self) -> list[Event]:
        """The oldest first."""
        events = [Event(self.model.added_ns, self.model.author, Deed.ADDED)]
        events += (Event(each.made_ns, each.author, Deed.TRIED, each.summary) for each in self.trials)
        for each in self.releases:
            events.append(
                Event(
                    each.made_ns,
                    each.author,
                    Deed.TAKEN_BACK if each.takes_back else Deed.RELEASED,
                    each.note,
                )
            )
        return sorted(events)


class _Card(NamedTuple):
    kind: ModelKind
    digests: dict[str, str]  # by file
    content: bytes


def add(ledger: Ledger, actor: Actor, folder: Path, name: str = "") -> Model:
    """Only a folder that is whole and gives an answer. One that the ledger has is not added again."""
    actor.require(Role.CONTROLLER, "add a model")
    kind, digests, card = _read_card(folder)
    name = name_of("model's name", name or folder.resolve().name[:MAX_NAME])
    if sum(file.stat().st_size for each in digests if (file := folder / each).is_file()) > MAX_MODEL_BYTES:
        raise InputError(f"{folder}: a model may be at most {MAX_MODEL_BYTES // 10**6} MB")
    files = checked_files(folder, digests) | {CARD_NAME: card}
    _, model_hash = loaded(kind, folder)
    if _read_card(folder).content != card:
        raise InputError(f"{folder} changed while it was being read")
    with ledger.entering() as connection:
        known = [each for each in models.every(connection) if each.hash == model_hash]
        return known[0] if known else models.add(connection, model_hash, kind, name, files, actor.name)


def stories(ledger: Ledger) -> list[ModelStory]:
    """The newest first."""
    with ledger.reading() as connection:
        return _stories(connection)


def story(ledger: Ledger, model_hash: str) -> ModelStory:
    with ledger.reading() as connection:
        return _story(connection, model_hash)


def release(ledger: Ledger, actor: Actor, model_hash: str, note: str = "", anyway: bool = False) -> Model:
    """`anyway` is for a model that did worse in its trial, or had no records to be tried on."""
    actor.require(Role.CONTROLLER, "release a model")
    with ledger.entering() as connection:
        found = _story(connection, model_hash)
        model, trial = found.model, found.trial
        if found.state is ModelState.RELEASED:
            raise InputError(f"{model.hash} is released already")
        if trial is None:
            raise InputError(f"first try {model.hash} beside the {model.kind} that the rigs use now")
        if trial.objection and not (anyway and note.strip()):
            raise InputError(f"{trial.objection}; to release it anyway (--anyway), give the reason in a note")
        models.add_release(connection, model, actor.name, _note(note), takes_back=False)
        return model


def take_back(ledger: Ledger, actor: Actor, model_hash: str, note: str = "") -> Model | None:
    """Returns the released model of that kind from now on, or None if the rigs go back to their own."""
    actor.require(Role.CONTROLLER, "take a model back")
    with ledger.entering() as connection:
        found = _story(connection, model_hash)
        if found.state not in (ModelState.RELEASED, ModelState.REPLACED):
            raise InputError(f"{found.model.hash} is not released")
        models.add_release(connection, found.model, actor.name, _note(note), takes_back=True)
        return models.released(connection).get(found.model.kind)


def _story(connection: Connection, model_hash: str) -> ModelStory:
    model = models.one(connection, model_hash)
    return next(each for each in _stories(connection) if each.model == model)


def _stories(connection: Connection) -> list[ModelStory]:
    standing, released = models.standing(connection), models.released(connection)
    every_release, every_trial = models.releases(connection), list(models.trials(connection))

    def story_of(model: Model) -> ModelStory:
        releases = tuple(each for each in every_release if each.model == model.hash)
        trials = tuple(
            from_json(Trial, content | {"made_ns": made_ns, "author": author})
            for tried, made_ns, author, content in every_trial
            if tried == model.hash
        )
        current = released.get(model.kind)
        state = ModelState.TAKEN_BACK if releases else ModelState.ADDED
        if model in standing:
            state = ModelState.RELEASED if model == current else ModelState.REPLACED
        valid = [each for each in trials if each.released == (current.hash if current else "")]
        return ModelStory(model, state, trials, releases, valid[-1] if valid else None)

    return [story_of(model) for model in models.every(connection)]


def _read_card(folder: Path) -> _Card:
    try:
        card = json.loads(content := (folder / CARD_NAME).read_bytes())
        kind, digests = card["kind"], {name: str(digest) for name, digest in card["files"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{folder} is not a model folder: it needs a whole {CARD_NAME}") from error
    if kind not in list(ModelKind):
        raise InputError(f"{folder} holds a {kind} model; only these are released: {', '.join(ModelKind)}")
    if not all(map(is_plain_name, (*digests, *digests.values()))):  # a file may wait under its digest
        raise InputError(f"{folder / CARD_NAME} names a file outside its folder")
    return _Card(ModelKind(kind), digests, content)


def _note(text: str) -> str:
    return name_of("note", text, _MAX_NOTE) if text.strip() else ""
