"""A stock-take's lines at one location: the records behind them, and a count of their own items."""

import uuid
from typing import Any

from flask import Blueprint, render_template, request

from steel_inventory.domain.values import name_of
from steel_inventory.services import books, records, stock, stock_takes
from steel_inventory.web.context import PAGE_ROWS, ledger

pages = Blueprint("lines", __name__)


@pages.get("/lines")
def show() -> Any:
    location, item = name_of("location", request.args.get("location", "")), request.args.get("item")
    seen_ns, stock_take = records.seen_ns(ledger()), stock_takes.find(ledger(), request.args.get("take"))
    lines = stock_takes.lines_at(ledger(), stock_take, location)
    countable = [line for line in lines if line.is_of_a_code]
    to_count = [line for line in countable if (line.item == item if item else not line.final)]
    history = stock.history(ledger(), location, limit=PAGE_ROWS)
    in_lines = {record for line in lines for record in line.records}
    return render_template(
        "lines.html",
        take=stock_take,
        location=location,
        lines=lines,
        to_count=[line.item for line in to_count or countable],
        history=[each for each in history if each.entered_ns >= stock_take.starts_ns or each.id in in_lines],
        in_lines=in_lines,
        articles=books.articles(ledger()),
        form_id=uuid.uuid4(),
        seen_ns=seen_ns,
    )
