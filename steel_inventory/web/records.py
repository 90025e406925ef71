"""One record: its pictures, its markers, its history, and the form that settles it."""

import io
import mimetypes
from dataclasses import replace
from typing import Annotated, Any

from flask import Blueprint, abort, g, redirect, render_template, request, send_file, url_for
from pydantic import Field, Json

from steel_inventory.domain.area_settings import Shape
from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.classification import BARS
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import LOOKS, RIG_LOOKS, Direction, Inspection
from steel_inventory.domain.key_views import most_telling_view
from steel_inventory.domain.observation import Marker, Observation
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.status import Status
from steel_inventory.domain.validation import StrictModel, validated
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.services import books, evidence, records, reviews
from steel_inventory.services.marker_editor import marker_editor
from steel_inventory.services.reports import contents
from steel_inventory.web import count_forms, workflow
from steel_inventory.web.context import actor, ledger, whole_number

pages = Blueprint("records", __name__)
count_forms.ask_questions_in(pages)
_Pixels = Annotated[float, Field(ge=0, le=20_000)]
_Length = Annotated[float, Field(gt=0, le=20_000)]


class _Choices(StrictModel):
    markers: Json[list[tuple[_Pixels, _Pixels, _Length, _Length, int]]] | None = None  # the last is its row
    shape: Shape | None = None
    direction: Direction = Direction.NONE


@pages.get("/records/<record_id>")
def show(record_id: str) -> Any:
    file = records.open_record(ledger(), record_id)
    first, editor, case = file.as_recorded, marker_editor(file), file.case
    editor_data = editor and {
        "picture": url_for(".picture", record_id=first.id, name=editor.view.picture),
        "markers": to_json(editor.markers),
        "area": to_json(editor.view.area) or {},
    }
    booked, suggested = {} if g.is_blind else case.booked, {each.code for each in case.suggestions}
    return render_template(
        "record.html",
        file=file,
        model_hashes=_model_hashes(first),
        entry=file.entry,
        first=first,
        case=case,
        booked=booked,
        not_found=[code for code in booked if code not in suggested] if first.kind in RIG_LOOKS else [],
        may_settle=actor().has(records.role_to_settle(actor(), file.entry)),
        editor=editor,
        editor_data=editor_data,
        is_bars=bool(editor and editor.view.bars) or any(each.item == BARS for each in file.observations),
        shape=next((each.shape for each in file.observations if each.shape), None),
        shapes=SHAPES,
        views=[view for view in first.every_view if view.marked in file.pictures],
        main_view=most_telling_view(first) if file.pictures else None,
        other_looks=[] if g.is_blind else reviews.looks_beside(ledger(), file.entry),
        articles=books.articles(ledger()),
        locations=records.known_locations(ledger(), file.entry.stamp_ns),
    )


@pages.post("/records/<record_id>")
def settle(record_id: str) -> Any:
    form, verdict = request.form, request.form.get("verdict", "confirm")
    file = records.open_record(ledger(), record_id)
    given = {name: form[name] for name in _Choices.model_fields if form.get(name)}
    choices, typed_location = validated(_Choices, given, "form"), tidy(form.get("location", ""))
    piles = _piles(file, choices, typed_location) if verdict == "confirm" else {}
    location = next(iter(piles), typed_location)
    was_not_seen = file.entry.status is Status.MANUAL_CHECK and file.entry.kind in LOOKS
    correction = Correction(
        observations=piles.pop(location, ()),
        elsewhere=piles,
        location=location,
        to_location=form.get("to_location", ""),
        direction=choices.direction,
        void=verdict == "void",
        note=form.get("note", ""),
        stamp_ns=count_forms.said_at_ns() if "on_the_spot" in form or was_not_seen else None,
        is_new="new" in form,
        answers=count_forms.answers(),
        seen_ns=count_forms.seen_ns(),
    )
    saved = records.settle_piles(ledger(), actor(), record_id, whole_number("revision") or 0, correction)
    confirmed = f"Confirmed: {'; '.join(map(_in_words, saved))}."
    workflow.tell_saved("The record no longer counts." if correction.void else confirmed, saved)
    return redirect(workflow.onward_url(_usual_next_page(file.entry, saved[0])))


@pages.get("/records/<record_id>/pictures/<name>")
def picture(record_id: str, name: str) -> Any:
    content = evidence.picture(ledger(), record_id, name, as_thumbnail="small" in request.args) or abort(404)
    response = send_file(io.BytesIO(content), mimetypes.guess_type(name)[0] or "image/jpeg")
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response


def _model_hashes(recorded: Inspection) -> list[str]:
    answers = (each for view in recorded.every_view for each in (view.classification, view.bars, view.pieces))
    return list(dict.fromkeys(each.model_hash for each in answers if each and each.model_hash))


def _piles(file: records.RecordFile, choices: _Choices, location: str) -> dict[str, tuple[Observation, ...]]:
    """By location. A row without a location is at that of the row above, and so with a like row's item."""
    seen_in_rows, piles, code = _with_markers(file, choices), dict[str, tuple[Observation, ...]](), ""
    given = [
        (number, row)
        for number, row in enumerate(count_forms.rows())
        if number < len(seen_in_rows) or not row.is_untouched
    ]
    if not given:
        raise InputError("the quantity is missing")
    for number, row in given:
        code = row.item or (code if row.pieces and _is_like_the_row_above(file, number) else "")
        location = (
            next((at for at in piles if at.casefold() == row.location.casefold()), row.location) or location
        )
        if said := stated(code, row.pieces, seen_in_rows[number] if number < len(seen_in_rows) else None):
            piles[location] = piles.get(location, ()) + said
    return piles


def _with_markers(file: records.RecordFile, choices: _Choices) -> list[Observation]:
    """The observations that the form has a row for, each with the markers that the person left on it."""
    editor, observations = marker_editor(file), list(file.observations[: len(file.case.suggestions)])
    is_one_shape = len({each.shape for each in observations}) <= 1
    for number, seen in enumerate(observations):
        markers = tuple(Marker(*place) for *place, row in choices.markers or () if row == number)
        if editor and markers:
            shape = (is_one_shape and choices.shape) or seen.shape
            observations[number] = replace(seen, markers=markers, view=editor.view_number, shape=shape)
    return observations


def _is_like_the_row_above(file: records.RecordFile, row: int) -> bool:
    return 0 < row < len(file.observations) and file.observations[row].is_like(file.observations[row - 1])


def _in_words(entry: Entry) -> str:
    return contents(entry, " × ") + (f" at {entry.location}" if entry.location else "")


def _usual_next_page(before: Entry, after: Entry) -> str:
    if before.status is Status.DRAFT:
        return url_for("photos.upload")
    return url_for("locations.history", location=after.location or None)
