"""Taking or uploading a photo, and counting it."""

import tempfile
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, current_app, redirect, render_template, request, send_file, url_for

from steel_inventory.domain.area_settings import AreaSettings
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import NotAllowed
from steel_inventory.domain.validation import validated
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.services import photo_counts
from steel_inventory.services.confirmed_photos import coco_files
from steel_inventory.services.photo_counts import Upload
from steel_inventory.web import count_forms, workflow
from steel_inventory.web.context import actor, ledger

pages = Blueprint("photos", __name__)
_RECENT_SHOWN = 24


@pages.get("/count")
def upload() -> Any:
    return render_template("count.html", recent=photo_counts.recent_photos(ledger(), actor(), _RECENT_SHOWN))


@pages.post("/count")
def count() -> Any:
    counter = current_app.config["COUNTER"]
    return _with_upload(lambda upload: photo_counts.count_photo(ledger(), actor(), counter, upload))


@pages.post("/records/<record_id>/photos")
def add(record_id: str) -> Any:
    counter = current_app.config["COUNTER"]
    return _with_upload(lambda upload: photo_counts.add_photo(ledger(), actor(), counter, record_id, upload))


@pages.post("/records/<record_id>/recount")
def recount(record_id: str) -> Any:
    region, bar_size = request.form.get("region"), request.form.get("bar_size")
    given = {"region": region.split(",") if region else None, "bar_size_px": bar_size or None}
    area = validated(AreaSettings, given, "the box").area
    draft = photo_counts.count_again(ledger(), actor(), current_app.config["COUNTER"], record_id, area)
    return _opening(draft)


@pages.get("/labels.zip")
def labels() -> Any:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # the response closes it
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in coco_files(ledger()):
            archive.writestr(name, content)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name="confirmed-photos.zip")


def _with_upload(make_draft: Callable[[Upload], Entry]) -> Any:
    sent = next((file for file in request.files.getlist("photo") if file.filename), None)
    if sent is None:
        raise InputError("choose a photo first")
    record_id = name_of("upload's id", request.form.get("id") or str(uuid.uuid4()))
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder) / "photo")
        try:
            return _opening(make_draft(Upload(path, count_forms.said_at_ns(), record_id)))
        except NotAllowed:
            raise
        except InputError as error:
            # The phone keeps a photo until it has arrived, or until this status says that it is of no use.
            abort(422, str(error).replace(str(path), sent.filename or ""))


def _opening(draft: Entry) -> Any:
    return redirect(url_for("records.show", record_id=draft.id, **workflow.carried_args()))
