"""One record: its pictures, its markers, its history, and the form that settles it."""

import io
import mimetypes
import time
from dataclasses import replace
from typing import Annotated, Any

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from pydantic import Field, Json

from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.counting_area import Shape
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Direction, Kind
from steel_inventory.domain.observation import Marker, Observation
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.validation import StrictModel, validated
from steel_inventory.ledger.reconciliation.further_bundles import EarlierCount
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.services import books, evidence, records
from steel_inventory.services.marker_editor import marker_editor
from steel_inventory.services.reports import contents, most_telling_view
from steel_inventory.web.context import actor, as_whole_number, ledger, whole_number

pages = Blueprint("records", __name__)
_Pixels = Annotated[float, Field(ge=0, le=20_000)]
_Length = Annotated[float, Field(gt=0, le=20_000)]


class _Choices(StrictModel):
    markers: Json[list[tuple[_Pixels, _Pixels, _Length, _Length, int]]] | None = None  # the last is its row
    shape: Shape | None = None
    earlier_count: EarlierCount = EarlierCount.ASK
    direction: Direction = Direction.NONE


@pages.get("/records/<record_id>")
def show(record_id: str) -> Any:
    file = records.open_record(ledger(), record_id)
    first, editor = file.as_recorded, marker_editor(file)
    editor_data = editor and {
        "picture": url_for(".picture", record_id=first.id, name=editor.view.picture),
        "markers": to_json(editor.markers),
        "area": to_json(editor.view.area) or {},
    }
    needs_a_place = first.kind in (Kind.PHOTO, Kind.PASSAGE)
    return render_template(
        "record.html",
        file=file,
        entry=file.entry,
        first=first,
        case=file.case,
        editor=editor,
        editor_data=editor_data,
        shape=next((each.shape for each in file.observations if each.shape), None),
        shapes=SHAPES,
        views=[view for view in first.views if view.marked in file.pictures],
        main_view=most_telling_view(first) if file.pictures else None,
        articles=books.articles(ledger()),
        locations=records.known_locations(ledger(), file.entry.stamp_ns) if needs_a_place else None,
    )


@pages.post("/records/<record_id>")
def settle(record_id: str) -> Any:
    form, verdict = request.form, request.form.get("verdict", "confirm")
    choices = validated(
        _Choices, {name: form[name] for name in _Choices.model_fields if form.get(name)}, "form"
    )
    correction = Correction(
        observations=_rows(records.open_record(ledger(), record_id), choices) if verdict == "confirm" else (),
        location=form.get("location", "").strip(),
        direction=choices.direction,
        void=verdict == "void",
        note=form.get("note", ""),
        stamp_ns=time.time_ns() if "on_the_spot" in form else None,
        is_new="new" in form,
        earlier_count=choices.earlier_count,
    )
    entry = records.settle(ledger(), actor(), record_id, whole_number("revision") or 0, correction)
    place = f" at {entry.location}" if entry.location else ""
    flash(
        "The record no longer counts." if correction.void else f"Confirmed: {contents(entry, ' × ')}{place}."
    )
    return redirect(url_for("photos.upload" if entry.kind is Kind.PHOTO else "reviews.queue"))


@pages.get("/records/<record_id>/pictures/<name>")
def picture(record_id: str, name: str) -> Any:
    content = evidence.picture(ledger(), record_id, name, as_thumbnail="small" in request.args) or abort(404)
    response = send_file(io.BytesIO(content), mimetypes.guess_type(name)[0] or "image/jpeg")
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response


def _rows(file: records.RecordFile, choices: _Choices) -> tuple[Observation, ...]:
    """A row without an item is of the item above it. A blank row after the last observation is spare."""
    editor, observations, code = marker_editor(file), list[Observation](), ""
    given = list(zip(request.form.getlist("item"), request.form.getlist("quantity"), strict=False))
    if not given:
        raise InputError("the quantity is missing")
    for row, (item, quantity) in enumerate(given):
        is_seen = row < len(file.case.suggestions)
        if row and not (is_seen or item.strip() or quantity.strip()):
            continue
        seen = file.observations[row] if is_seen else Observation()
        markers = tuple(Marker(*place) for *place, its_row in choices.markers or () if its_row == row)
        if editor and markers:
            is_one_shape = len({each.shape for each in file.observations}) <= 1
            shape = choices.shape if is_one_shape else seen.shape
            seen = replace(seen, markers=markers, view=editor.view_number, shape=shape)
        pieces = as_whole_number("quantity", quantity)
        code = item.strip() or (code if pieces and _is_like_the_row_above(file, row) else "")
        observations += stated(code, pieces, seen)
    return tuple(observations)


def _is_like_the_row_above(file: records.RecordFile, row: int) -> bool:
    return 0 < row < len(file.observations) and file.observations[row].is_like(file.observations[row - 1])
