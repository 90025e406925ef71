"""A location's history, and the counts and movements that people enter there."""

import uuid
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for

from steel_inventory.domain import values
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.services import books, records, stock
from steel_inventory.services.reports import contents
from steel_inventory.web.context import PAGE_ROWS, Page, actor, ledger, page_number, whole_number

pages = Blueprint("locations", __name__)
_KINDS = (Kind.COUNT, Kind.RECEIPT, Kind.ISSUE, Kind.MOVE)


@pages.get("/history")
def history() -> Any:
    location, number = values.tidy(request.args.get("location", "")), page_number()
    rows = stock.history(ledger(), location, limit=PAGE_ROWS + 1, skip=(number - 1) * PAGE_ROWS)
    return render_template(
        "history.html",
        location=location,
        page=Page(rows[:PAGE_ROWS], number, len(rows) > PAGE_ROWS),
        booked=stock.expected_now(ledger(), location),
        articles=books.articles(ledger()),
        kinds=_KINDS,
        form_id=uuid.uuid4(),
    )


@pages.post("/entries")
def enter() -> Any:
    form = request.form
    if form["kind"] not in _KINDS:
        abort(400)
    said = Inspection(
        Kind(form["kind"]),
        form["location"],
        values.past_moment(form.get("at")),
        observations=stated(form["item"], whole_number("quantity")),
        to_location=form.get("to_location", ""),
        note=form.get("note", ""),
        id=values.name_of("form's id", form["id"]),
    )
    entry = records.enter(ledger(), actor(), said, is_new="new" in form)
    flash(f"Entered the {entry.kind}: {contents(entry)}.")
    return redirect(url_for(".history", location=entry.location))
