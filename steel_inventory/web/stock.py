"""The expected stock."""

import time
from typing import Any

from flask import Blueprint, render_template, request

from steel_inventory.services import books, stock
from steel_inventory.web.context import Page, ledger

pages = Blueprint("stock", __name__)


@pages.get("/stock")
def listing() -> Any:
    found = stock.stock_at(ledger(), time.time_ns(), "totals" in request.args, request.args.get("find", ""))
    faults = [holding for holding in found.holdings if holding.is_a_fault_of_the_book]
    return render_template(
        "stock.html",
        page=Page.of(faults if "faults" in request.args else found.holdings),
        faults=len(faults),
        book=found.book,
        partial_books=found.partial_books,
        articles={article.code: article for article in books.articles(ledger())},
    )
