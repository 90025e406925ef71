"""The books, people's entries and each location's history."""

import time
import uuid
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for

from steel_inventory.domain import values
from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.books import BookOptions, import_book, withdraw_book
from steel_inventory.ledger.importing.catalogue import Catalogue, import_catalogue
from steel_inventory.ledger.reconciliation import manual_entries
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.stock import cautions, holdings, site_totals
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.web.context import PAGE_ROWS, Page, author, ledger, page_number, whole_number

pages = Blueprint("stock", __name__)
_KINDS = ("count", "receipt", "issue", "move")


@pages.get("/stock")
def listing() -> Any:
    now, wanted = time.time_ns(), request.args.get("find", "").strip().casefold()
    with ledger().reading() as connection:
        rows, expected = holdings(connection, now), Expected(connection)
        articles = Catalogue.of(connection).articles
    rows = site_totals(rows) if "totals" in request.args else rows
    rows = [row for row in rows if wanted in f"{row.location or ''} {row.item or ''}".casefold()]
    book, books = expected.whole_book(now), expected.books[:-11:-1]
    return render_template("stock.html", page=Page.of(rows), book=book, books=books, articles=articles)


@pages.post("/stock/import")
def upload() -> Any:
    form, file = request.form, request.files["file"]
    if not file.filename:
        raise InputError("choose a file first")
    mark = {"point": ".", "comma": ","}.get(form.get("decimal", ""))
    if form.get("table") == "catalogue":
        flash(f"The catalogue has {import_catalogue(ledger(), file.read(), author(), mark)} codes.")
    else:
        options = BookOptions("partial" in form, "add_repeats" in form, mark)
        as_of_ns = values.past_moment(form.get("as_of"))
        lines = import_book(ledger(), file.read(), file.filename, author(), as_of_ns, options)
        with ledger().reading() as connection:
            for caution in cautions(connection, as_of_ns, options.is_partial):
                flash(f"Note: {caution}.", "doubt")
        flash(f"Imported {len(lines)} lines at {len({line.location for line in lines})} locations.")
    return redirect(url_for(".listing"))


@pages.post("/stock/withdraw")
def withdraw() -> Any:
    withdraw_book(ledger(), request.form["book"], author())
    flash("The book is withdrawn.")
    return redirect(url_for(".listing"))


@pages.get("/history")
def history() -> Any:
    """A location's records or, without one, the passages that have none."""
    location, number = values.tidy(request.args.get("location", "")), page_number()
    arrived = (COLUMNS.status == "confirmed") & (COLUMNS.kind == "move") & (COLUMNS.to_location == location)
    there = COLUMNS.location == location
    there = there | arrived if location else there & (COLUMNS.kind == "passage")
    with ledger().reading() as connection:
        rows = entries.newest(connection, there, limit=PAGE_ROWS + 1, skip=(number - 1) * PAGE_ROWS)
        return render_template(
            "history.html",
            location=location,
            page=Page(rows[:PAGE_ROWS], number, len(rows) > PAGE_ROWS),
            booked=Expected(connection).at(location, time.time_ns()),
            articles=Catalogue.of(connection).articles.values(),
            kinds=_KINDS,
            form_id=uuid.uuid4(),
        )


@pages.post("/entries")
def enter() -> Any:
    form = request.form
    if form["kind"] not in _KINDS:
        abort(400)
    entry = Entry(
        kind=form["kind"],
        source=author(),
        status="confirmed",
        at_ns=values.past_moment(form.get("at")),
        location=form["location"],
        to_location=form.get("to_location", ""),
        code=form["item"].strip(),
        quantity=whole_number("quantity"),
        id=values.name_of("form's id", form["id"]),
    )
    entry = manual_entries.enter(ledger(), entry, form.get("note", ""), "new" in form)
    flash(f"Entered the {entry.kind}: {entry.quantity} {entry.code or '(empty)'}.")
    return redirect(url_for(".history", location=entry.location))
