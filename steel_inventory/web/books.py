"""The books, the catalogue and the list of locations: previewing, importing, replacing and withdrawing."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import tidy
from steel_inventory.ledger.importing import headers, units
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.services import books, location_list
from steel_inventory.web.context import Page, actor, ledger
from steel_inventory.web.site_time import clock

pages = Blueprint("books", __name__)
_ANSWER = "answer:"  # begins the name of each field that maps something
_BOOKS_A_PAGE = 20


@pages.get("/books")
def listing() -> Any:
    return render_template(
        "books.html",
        page=Page.of(books.every_book(ledger()), _BOOKS_A_PAGE),
        codes=len(books.articles(ledger())),
        locations=len(location_list.every_location(ledger())),
        section="stock",
    )


@pages.get("/books/import/<any(book, catalogue, locations):table>")
def choose_file(table: str) -> Any:
    wrong = request.args.get("replaces")
    replaces = books.one(ledger(), wrong) if wrong else None
    return render_template(
        "import.html",
        table=table,
        replaces=replaces,
        has_a_list=bool(location_list.every_location(ledger())),
        section="stock",
    )


@pages.post("/books/preview")
def preview() -> Any:
    """The browser keeps the file, and sends it again with each answer and with the import itself."""
    table, content, answers = request.form["table"], _content(), _answers()
    if table == "book":
        seen = books.preview_book(ledger(), actor(), content, _as_of_ns(), _options())
        choices = {"roles": list(headers.BOOK.ranks), "unit_choices": units.CHOICES}
        return {
            "html": render_template(
                "book_preview.html", seen=seen, remarks=seen.remarks, given=answers, **choices
            )
        }
    read = books.preview_catalogue if table == "catalogue" else location_list.preview_list
    reading = read(ledger(), actor(), content, answers)
    return {
        "html": render_template(
            "list_preview.html", table=table, reading=reading, remarks=reading.remarks, given=answers
        )
    }


@pages.post("/stock/import")
def upload() -> Any:
    table, content = request.form.get("table"), _content()
    if table == "catalogue":
        flash(
            "The catalogue has "
            f"{len(books.import_catalogue(ledger(), actor(), content, _answers()).articles)} codes."
        )
    elif table == "locations":
        flash(
            "The list has "
            f"{len(location_list.import_list(ledger(), actor(), content, _answers()).locations)} locations."
        )
    else:
        name, fingerprint = request.files["file"].filename or "", request.form.get("fingerprint")
        seen = books.import_book(
            ledger(), actor(), content, name, _as_of_ns(), _options(), fingerprint
        ).preview
        flash(f"Imported {len(seen.lines)} lines at {seen.locations} locations.")
        return redirect(url_for("stock.listing"))
    return redirect(url_for(".listing"))


@pages.post("/stock/withdraw")
def withdraw() -> Any:
    books.withdraw(ledger(), actor(), request.form["book"])
    flash("The book is withdrawn.")
    return redirect(url_for(".listing"))


@pages.get("/books/locations")
def locations() -> Any:
    return render_template(
        "location_list.html", page=Page.of(location_list.every_location(ledger())), section="stock"
    )


def _content() -> bytes:
    if not request.files["file"].filename:
        raise InputError("choose a file first")
    return request.files["file"].stream.read()


def _answers() -> dict[str, str]:
    fields = request.form.items()
    return {
        name.removeprefix(_ANSWER): tidy(value)
        for name, value in fields
        if name.startswith(_ANSWER) and tidy(value)
    }


def _as_of_ns() -> int:
    return books.as_of(clock(), request.form.get("as_of"))


def _options() -> BookOptions:
    form = request.form
    return BookOptions(
        "partial" in form, "add_repeats" in form, _answers(), "new" in form, form.get("replaces", "")
    )
