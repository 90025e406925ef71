"""One record: its pictures, its markers, its history, and the form that settles it."""

import io
import time
from typing import Annotated, Any, Literal

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from pydantic import Field, Json

from steel_inventory.domain.bars import SHAPES
from steel_inventory.domain.counting_area import Shape
from steel_inventory.domain.validation import StrictModel, validated
from steel_inventory.imaging.encoding import from_jpeg, jpeg
from steel_inventory.imaging.resizing import rescale
from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import manual_entries
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.reviews import case_of
from steel_inventory.ledger.storage import entries
from steel_inventory.rigs.report import most_telling_view
from steel_inventory.services.confirmed_photos import counted_view
from steel_inventory.web.context import author, ledger, whole_number

pages = Blueprint("records", __name__)
_THUMBNAIL_WIDTH = 320
_Pixels = Annotated[float, Field(ge=0, le=20_000)]
_Length = Annotated[float, Field(gt=0, le=20_000)]


class _Marks(StrictModel):
    markers: Json[list[tuple[_Pixels, _Pixels, _Length, _Length]]] | None = None
    shape: Shape | None = None
    earlier_count: Literal["replace", "add"] | None = None


@pages.get("/records/<record_id>")
def show(record_id: str) -> Any:
    with ledger().reading() as connection:
        entry = entries.one(connection, record_id)
        first, details = entries.as_recorded(connection, entry.id)
        expected, catalogue = Expected(connection), Catalogue.of(connection)
        corrections, kept = (
            entries.corrections_of(connection, entry.id),
            entries.picture_names(connection, entry.id),
        )
        view, marked = counted_view(details), [each for each in corrections if each["markers"] is not None]
        has_ends = view and view["picture"] in kept and (view["bars"]["bars"] or entry.item == "bars")
        editor = None
        if view and has_ends:
            editor = {
                "picture": url_for(".picture", record_id=entry.id, name=view["picture"]),
                "confirmed": marked[-1]["markers"] if marked else None,
                "area": view["area"],
                **view["bars"],
            }
        return render_template(
            "record.html",
            entry=entry,
            first=first,
            case=case_of(entry, expected, catalogue),
            note=details.get("note"),
            corrections=corrections,
            editor=editor,
            shape=marked[-1]["shape"] if marked else entry.shape,
            shapes=SHAPES,
            views=[each for each in details.get("views", ()) if each.get("marked") in kept],
            main_view=most_telling_view(details) if entry.kind != "photo" and kept else None,
            pruned=details.get("views") and not kept,
            articles=catalogue.articles.values(),
            locations=sorted(expected.locations(entry.at_ns)) if not first.location else (),
        )


@pages.post("/records/<record_id>")
def settle(record_id: str) -> Any:
    form = request.form
    marks = validated(_Marks, {name: form.get(name) or None for name in _Marks.model_fields}, "the markers")
    is_empty = form.get("verdict") == "empty"
    correction = manual_entries.Correction(
        code=None if is_empty else form.get("item", "").strip() or None,
        quantity=0 if is_empty else whole_number("quantity"),
        location=form.get("location", "").strip(),
        direction=form.get("direction", ""),
        void=form.get("verdict") == "void",
        note=form.get("note", ""),
        at_ns=time.time_ns() if "on_the_spot" in form else None,
        is_new="new" in form,
        earlier_count=marks.earlier_count or "ask",
        markers=marks.markers if form.get("verdict", "confirm") == "confirm" else None,
        shape=marks.shape,
    )
    entry = manual_entries.correct(ledger(), record_id, whole_number("revision") or 0, author(), correction)
    what = "empty" if entry.is_empty else f"{entry.quantity} × {entry.code}"
    flash(
        "The record no longer counts."
        if correction.void
        else f"Confirmed: {what}{f' at {entry.location}' if entry.location else ''}."
    )
    return redirect(url_for("photos.upload" if entry.kind == "photo" else "reviews.queue"))


@pages.get("/records/<record_id>/pictures/<name>")
def picture(record_id: str, name: str) -> Any:
    with ledger().reading() as connection:
        if name == "telling":
            details = entries.as_recorded(connection, entries.one(connection, record_id).id)[1]
            view = (most_telling_view(details) if "status" in details else counted_view(details)) or abort(
                404
            )
            name = view.get("marked") or view["picture"]
        content = entries.picture(connection, record_id, name) or abort(404)
    if "small" in request.args:
        whole = from_jpeg(content)
        content = jpeg(rescale(whole, min(1.0, _THUMBNAIL_WIDTH / whole.shape[1])))
    response = send_file(io.BytesIO(content), "image/jpeg")
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response
