"""Models: adding one, trying it, releasing it and taking it back."""

import tempfile
from pathlib import Path
from typing import Any

from flask import Blueprint, current_app, flash, redirect, render_template, request, url_for

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Role
from steel_inventory.services.fleet import health, releases, trials
from steel_inventory.services.fleet.fetching import is_plain_name
from steel_inventory.web.context import actor, ledger, whole_number
from steel_inventory.web.site_time import clock

pages = Blueprint("models", __name__)


@pages.get("/fleet/models")
def listing() -> Any:
    return render_template("models.html", stories=releases.stories(ledger()))


@pages.post("/fleet/models")
def add() -> Any:
    actor().require(Role.CONTROLLER, "add a model")
    with tempfile.TemporaryDirectory() as folder:
        for file in request.files.getlist("files"):
            if is_plain_name(file.filename or ""):
                file.save(Path(folder, file.filename or ""))
        try:
            model = releases.add(ledger(), actor(), Path(folder), request.form["name"].strip() or "uploaded")
        except InputError as error:
            raise InputError(
                str(error).replace(f"{folder}/", "").replace(folder, "what you chose")
            ) from error
    return _to(model.hash)


@pages.get("/fleet/models/<model_hash>")
def show(model_hash: str) -> Any:
    story, run = releases.story(ledger(), model_hash), current_app.config["TRIALS"].latest
    return render_template(
        "model.html",
        story=story,
        model=story.model,
        run=run if run and run.model == story.model.hash else None,
        rigs=health.every_rig(ledger()),
        records=trials.RECORDS,
    )


@pages.post("/fleet/models/<model_hash>/try")
def try_model(model_hash: str) -> Any:
    since, most = request.form.get("since"), whole_number("records")
    since_ns = clock().moment(since) if since else 0
    current_app.config["TRIALS"].start(
        actor(), model_hash, trials.RECORDS if most is None else most, since_ns
    )
    return _to(model_hash)


@pages.post("/fleet/models/<model_hash>/release")
def release(model_hash: str) -> Any:
    model = releases.release(ledger(), actor(), model_hash, request.form["note"], "anyway" in request.form)
    flash(f"{model.name} is released. Each rig changes to it between two sweeps.")
    return _to(model_hash)


@pages.post("/fleet/models/<model_hash>/take-back")
def take_back(model_hash: str) -> Any:
    now = releases.take_back(ledger(), actor(), model_hash, request.form["note"])
    flash(f"Taken back. The rigs are to use {now.name if now else 'their own model'}.")
    return _to(model_hash)


def _to(model_hash: str) -> Any:
    return redirect(url_for(".show", model_hash=model_hash))
