"""The expected stock, and the books that it comes from."""

import time
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for

from steel_inventory.domain import values
from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.services import books, stock
from steel_inventory.web.context import Page, actor, ledger

pages = Blueprint("stock", __name__)
_BOOKS_SHOWN = 10


@pages.get("/stock")
def listing() -> Any:
    found = stock.stock_at(ledger(), time.time_ns(), "totals" in request.args, request.args.get("find", ""))
    return render_template(
        "stock.html",
        page=Page.of(found.holdings),
        book=found.book,
        books=[each.book for each in books.every_book(ledger()) if not each.withdrawal][:_BOOKS_SHOWN],
        articles={article.code: article for article in books.articles(ledger())},
    )


@pages.post("/stock/import")
def upload() -> Any:
    form, file = request.form, request.files["file"]
    if not file.filename:
        raise InputError("choose a file first")
    mark = {"point": ".", "comma": ","}.get(form.get("decimal", ""))
    answers = {"decimal": mark} if mark else {}
    if form.get("table") == "catalogue":
        flash(
            "The catalogue has "
            f"{len(books.import_catalogue(ledger(), actor(), file.read(), answers).articles)} codes."
        )
    else:
        options = BookOptions("partial" in form, "add_repeats" in form, answers)
        as_of_ns = values.past_moment(form.get("as_of"))
        imported = books.import_book(ledger(), actor(), file.read(), file.filename, as_of_ns, options).preview
        for caution in imported.remarks.notes:
            flash(f"Note: {caution}.", "doubt")
        flash(f"Imported {len(imported.lines)} lines at {imported.locations} locations.")
    return redirect(url_for(".listing"))


@pages.post("/stock/withdraw")
def withdraw() -> Any:
    books.withdraw(ledger(), actor(), request.form["book"])
    flash("The book is withdrawn.")
    return redirect(url_for(".listing"))
