"""Counting a photo. It is a draft, and changes nothing, until a person confirms it to a location."""

import tempfile
import threading
import time
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flask import Blueprint, current_app, redirect, render_template, request, send_file, url_for

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.classification import BARS
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.validation import validated
from steel_inventory.domain.values import DAY_NS
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.imaging.photos import read_photo, taken_ns
from steel_inventory.imaging.resizing import rescale
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.services.confirmed_photos import coco_files, counted_view
from steel_inventory.web.context import author, ledger

pages = Blueprint("photos", __name__)
_LONGEST_SIDE = 4096  # more than that, and phones fail to show it
_ONE_AT_A_TIME = threading.Lock()  # a large photo takes a gigabyte


@pages.get("/count")
def upload() -> Any:
    with ledger().reading() as connection:
        mine = (
            COLUMNS.kind == "photo",
            COLUMNS.source == author(),
            COLUMNS.at_ns > time.time_ns() - 7 * DAY_NS,
        )
        return render_template("count.html", recent=entries.newest(connection, *mine, limit=8))


@pages.post("/count")
def count() -> Any:
    sent = next((file for file in request.files.getlist("photo") if file.filename), None)
    if sent is None:
        raise InputError("choose a photo first")
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder) / "photo")
        try:
            photo = read_photo(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), sent.filename or "")) from error
        # An old photo from the gallery must not pass for today's count. A camera's time zone is unknown.
        at_ns, taken = time.time_ns(), taken_ns(path)
        at_ns = taken if taken and at_ns - taken > DAY_NS else at_ns
        photo = rescale(photo, min(1.0, _LONGEST_SIDE / max(photo.shape[:2])))
        return _draft(photo, jpeg(photo), CountingArea(), at_ns)


@pages.post("/records/<record_id>/recount")
def recount(record_id: str) -> Any:
    with ledger().reading() as connection:
        entry = entries.one(connection, record_id)
        view = counted_view(entries.as_recorded(connection, entry.id)[1])
        stored = entries.picture(connection, entry.id, view["picture"]) if view else None
    if entry.kind != "photo" or not stored:
        raise InputError("this record has no photo to count again")
    region = request.form.get("region")
    given = {
        "region": region.split(",") if region else None,
        "bar_size_px": request.form.get("bar_size") or None,
    }
    with _ONE_AT_A_TIME:
        return _draft(from_jpeg(stored), stored, validated(CountingArea, given, "the box"), entry.at_ns)


@pages.get("/labels.zip")
def labels() -> Any:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # the response closes it
    with ledger().reading() as connection, zipfile.ZipFile(file, "w") as archive:
        for name, content in coco_files(connection):
            archive.writestr(name, content)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name="confirmed-photos.zip")


def _draft(photo: Color, stored: bytes, area: CountingArea, at_ns: int) -> Any:
    start = time.perf_counter()
    result = current_app.config["COUNTER"].count(Frame(photo), area)
    bars = {"count": result.count, "seconds": time.perf_counter() - start, **asdict(result)}
    view = {"camera": "photo", "picture": "photo.jpg", "area": area.model_dump(mode="json"), "bars": bars}
    entry = Entry(
        "photo",
        author(),
        "draft",
        at_ns,
        item=BARS,
        quantity=result.count,
        shape=result.shape,
        reasons=result.reasons,
    )
    with ledger().entering() as connection:
        entries.add(connection, entry, {"views": [view]}, {"photo.jpg": stored})
    return redirect(url_for("records.show", record_id=entry.id))
