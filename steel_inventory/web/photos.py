"""Taking or uploading a photo, and counting it."""

import tempfile
import zipfile
from pathlib import Path
from typing import Any

from flask import Blueprint, current_app, redirect, render_template, request, send_file, url_for

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.validation import validated
from steel_inventory.services import photo_counts
from steel_inventory.services.confirmed_photos import coco_files
from steel_inventory.web.context import actor, ledger

pages = Blueprint("photos", __name__)
_RECENT_SHOWN = 8


@pages.get("/count")
def upload() -> Any:
    return render_template("count.html", recent=photo_counts.recent_photos(ledger(), actor(), _RECENT_SHOWN))


@pages.post("/count")
def count() -> Any:
    sent = next((file for file in request.files.getlist("photo") if file.filename), None)
    if sent is None:
        raise InputError("choose a photo first")
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder) / "photo")
        try:
            draft = photo_counts.count_photo(ledger(), actor(), current_app.config["COUNTER"], path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), sent.filename or "")) from error
    return redirect(url_for("records.show", record_id=draft.id))


@pages.post("/records/<record_id>/recount")
def recount(record_id: str) -> Any:
    region, bar_size = request.form.get("region"), request.form.get("bar_size")
    given = {"region": region.split(",") if region else None, "bar_size_px": bar_size or None}
    area = validated(CountingArea, given, "the box")
    draft = photo_counts.count_again(ledger(), actor(), current_app.config["COUNTER"], record_id, area)
    return redirect(url_for("records.show", record_id=draft.id))


@pages.get("/labels.zip")
def labels() -> Any:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # the response closes it
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in coco_files(ledger()):
            archive.writestr(name, content)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name="confirmed-photos.zip")
