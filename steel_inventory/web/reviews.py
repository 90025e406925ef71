"""The review queue."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for

from steel_inventory.services import reviews
from steel_inventory.web.context import Page, actor, ledger

pages = Blueprint("reviews", __name__)
_CASES_A_PAGE = 40


@pages.get("/reviews")
def queue() -> Any:
    cases = reviews.open_cases(ledger())
    agreeing = [case for case in cases if case.agrees_with_the_book]
    page = Page.of(agreeing if "agreeing" in request.args else cases, _CASES_A_PAGE)
    pictured = reviews.with_pictures(ledger(), page.rows)
    return render_template(
        "reviews.html", page=page, waiting=len(cases), agreeing=len(agreeing), pictured=pictured
    )


@pages.post("/reviews")
def confirm_agreeing() -> Any:
    chosen = request.form.getlist("record")
    confirmed = reviews.confirm_agreeing(ledger(), actor(), chosen)
    left = len(chosen) - confirmed
    flash(
        f"Confirmed {confirmed}."
        + (f" {left} had changed meanwhile, and were left as they are." if left else "")
    )
    return redirect(url_for(".queue"))
