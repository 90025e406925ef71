"""A location's history, and the counts and movements that people enter there."""

import uuid
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for

from steel_inventory.domain import values
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.observation import Observation
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.services import books, records, stock
from steel_inventory.services.reports import contents
from steel_inventory.web import count_forms, workflow
from steel_inventory.web.context import PAGE_ROWS, Page, actor, ledger, page_number
from steel_inventory.web.site_time import clock

pages = Blueprint("locations", __name__)
count_forms.ask_questions_in(pages)
_KINDS = (Kind.COUNT, Kind.RECEIPT, Kind.ISSUE, Kind.MOVE)


@pages.get("/history")
def history() -> Any:
    location, number = values.tidy(request.args.get("location", "")), page_number()
    seen_ns = records.seen_ns(ledger())
    rows = stock.history(ledger(), location, limit=PAGE_ROWS + 1, skip=(number - 1) * PAGE_ROWS)
    return render_template(
        "history.html",
        location=location,
        page=Page(rows[:PAGE_ROWS], number, len(rows) > PAGE_ROWS),
        booked=stock.expected_now(ledger(), location),
        articles=books.articles(ledger()),
        kinds=_KINDS,
        form_id=uuid.uuid4(),
        seen_ns=seen_ns,
    )


@pages.post("/entries")
def enter() -> Any:
    form = request.form
    if form["kind"] not in _KINDS:
        abort(400)
    said = Inspection(
        Kind(form["kind"]),
        form["location"],
        clock().past_moment(form["at"]) if form.get("at") else count_forms.said_at_ns(),
        observations=() if form.get("verdict") == "empty" else _observations(),
        to_location=form.get("to_location", ""),
        note=form.get("note", ""),
        id=values.name_of("form's id", form["id"]),
    )
    entry = records.enter(ledger(), actor(), said, "new" in form, count_forms.seen_ns())
    workflow.tell_saved(f"Entered the {entry.kind} at {entry.location}: {contents(entry, ' × ')}.", [entry])
    return redirect(workflow.onward_url(url_for(".history", location=entry.location)))


def _observations() -> tuple[Observation, ...]:
    given = [row for row in count_forms.rows() if not row.is_untouched]
    if not given:
        raise InputError("the quantity is missing")
    return tuple(observation for row in given for observation in stated(row.item, row.pieces))
