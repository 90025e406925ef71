"""`models`: try a model on the site's confirmed records, release it to the rigs, and take it back."""

import json
from dataclasses import asdict
from typing import Annotated

from cyclopts import App, Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, RigFile, actor, model_folder, tell
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.site import SITE_FILE
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.services import site_time
from steel_inventory.services.fleet import releases, trials
from steel_inventory.services.fleet.rows import model_row, trial_row
from steel_inventory.services.fleet.trial_results import Answer, Trial
from steel_inventory.services.tables import print_rows

models = App(name="models")
Note = Annotated[str, Parameter(help="Why, for the history.", show_default=False)]
_CASES_SHOWN = 20


@models.command
def add(folder: str, /, *, name: str = "", place: LedgerPlace = None, by: Author = "") -> None:
    """Put a counter's, a classifier's or a piece counter's folder into the ledger, and print its hash.

    Args:
        name: What people call it. Default: the folder's name.
    """
    source = model_folder(folder)
    assert source is not None
    model = releases.add(Ledger(place, create=False), actor(by), source, name)
    print(model.hash)
    if (source / SITE_FILE).exists():
        tell(
            f"Its references and approvals travel apart: `steel-inventory references share --model {folder}`."
        )
    tell(f"The {model.kind} {model.name} is in the ledger. Next: `steel-inventory models try {model.hash}`.")


@models.command(name="try")
def try_model(
    model: str,
    /,
    *,
    records: int = trials.RECORDS,
    since: str | None = None,
    rig: RigFile = None,
    place: LedgerPlace = None,
    by: Author = "",
    as_json: AsJson = False,
) -> None:
    """Run a model beside the current one on the records that people confirmed, and keep the result.

    Args:
        model: Its hash, or the start of it.
        records: At most this many, the newest first.
        since: Only those confirmed since then. Use it for a model that trained on the earlier ones.
    """
    ledger = Ledger(place, create=False)
    since_ns = site_time.clock_of(ledger).moment(since) if since else 0
    trial = trials.try_model(ledger, actor(by), model, read_rig(rig), records, since_ns)
    if as_json:
        print(json.dumps(trial_row(trial)))
    elif trial.records:
        _print_trial(trial, model)
    if trial.rigs_with_another:
        tell(f"Warning: {trial.against} is not what these rigs use: {', '.join(trial.rigs_with_another)}.")
    tell(
        f"Warning: {trial.objection}."
        if trial.objection
        else f"To release it: `steel-inventory models release {model}`."
    )


@models.command
def release(
    model: str, /, *, note: Note = "", anyway: bool = False, place: LedgerPlace = None, by: Author = ""
) -> None:
    """Have every rig use a model that has been tried, from its next sweep on.

    Args:
        anyway: Although it did worse, or had no records to be tried on. It needs a note.
    """
    released = releases.release(Ledger(place, create=False), actor(by), model, note, anyway)
    tell(f"The {released.kind} {released.hash} is released. `steel-inventory rigs list` shows who has it.")


@models.command
def take_back(model: str, /, *, note: Note = "", place: LedgerPlace = None, by: Author = "") -> None:
    """Have the rigs go back to the model before this one. Stored results stay as they are."""
    now = releases.take_back(Ledger(place, create=False), actor(by), model, note)
    tell(f"Taken back. The rigs are to use {f'the {now.kind} {now.hash}' if now else 'their own model'}.")


@models.command(name="list")
def list_models(*, place: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the ledger's models, the newest first."""
    ledger = Ledger(place, create=False)
    clock = site_time.clock_of(ledger)
    rows = [model_row(story, clock) for story in releases.stories(ledger)]
    print_rows(rows, as_json, ("hash", "kind", "name", "state"))


@models.command
def history(model: str, /, *, place: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Show who added, tried, released and took back a model."""
    ledger = Ledger(place, create=False)
    print_rows(model_row(releases.story(ledger, model), site_time.clock_of(ledger))["history"], as_json)


def _print_trial(trial: Trial, model: str) -> None:
    def said(answer: Answer) -> str:
        return f"{answer.said or 'nothing'} ({answer.outcome})"

    scores = (f"current {trial.against}", trial.current), (f"new {model}", trial.candidate)
    print_rows([{"model": name, "records": trial.records} | asdict(score) for name, score in scores], False)
    if trial.cases:
        print()
    cases = [
        {"record": case.record, "location": case.location, "confirmed": case.confirmed}
        | {"current": said(case.current), "new": said(case.candidate)}
        for case in trial.cases[:_CASES_SHOWN]
    ]
    print_rows(cases, False)
    if len(trial.cases) > _CASES_SHOWN:
        tell(f"And {len(trial.cases) - _CASES_SHOWN} more; --json and the page have them all.")
