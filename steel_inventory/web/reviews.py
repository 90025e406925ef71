"""The review queue."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from sqlalchemy import select

from steel_inventory.ledger.importing.catalogue import Catalogue
from steel_inventory.ledger.reconciliation import manual_entries
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.reviews import case_of, open_cases
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.web.context import Page, author, ledger

pages = Blueprint("reviews", __name__)
_CASES_A_PAGE = 40


@pages.get("/reviews")
def queue() -> Any:
    with ledger().reading() as connection:
        cases = open_cases(connection)
        agreeing = [case for case in cases if case.agrees_with_the_book]
        page = Page.of(agreeing if "agreeing" in request.args else cases, _CASES_A_PAGE)
        owner = schema.pictures.c.record_id
        pictured = set(
            connection.scalars(select(owner).where(owner.in_([case.entry.id for case in page.rows])))
        )
    return render_template(
        "reviews.html", page=page, waiting=len(cases), agreeing=len(agreeing), pictured=pictured
    )


@pages.post("/reviews")
def confirm_agreeing() -> Any:
    chosen, confirmed = request.form.getlist("record"), 0
    with ledger().reading() as connection:
        expected, catalogue = Expected(connection), Catalogue.of(connection)
        cases = [case_of(entries.one(connection, record_id), expected, catalogue) for record_id in chosen]
    for case in (case for case in cases if case.agrees_with_the_book):
        agreed = manual_entries.Correction(
            case.code, case.quantity, note="confirmed with others, as agreeing with the book"
        )
        try:
            manual_entries.correct(ledger(), case.entry.id, 0, author(), agreed)
        except manual_entries.AlreadySettled:
            continue
        confirmed += 1
    left = f" {len(chosen) - confirmed} had changed meanwhile, and were left as they are." * (
        confirmed < len(chosen)
    )
    flash(f"Confirmed {confirmed}.{left}")
    return redirect(url_for(".queue"))
