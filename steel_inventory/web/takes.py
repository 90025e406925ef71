"""Stock-takes: coverage, differences, exports and the signature."""

import io
import re
from collections import Counter
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, send_file, url_for

from steel_inventory.domain import values
from steel_inventory.ledger.reconciliation import exports, stock_takes
from steel_inventory.web.context import Page, author, ledger

pages = Blueprint("takes", __name__)


@pages.get("/")
def show() -> Any:
    with ledger().reading() as connection:
        take = stock_takes.find_take(connection, request.args.get("take"))
        lines, late = (
            stock_takes.lines_of(connection, take),
            stock_takes.arrived_after_signing(connection, take),
        )
        others = stock_takes.every_take(connection)
    wanted = request.args.get("show", "differences")
    shown = {
        "all": lines,
        "differences": [line for line in lines if line.finding != "agrees" or not line.final],
        "unresolved": [line for line in lines if not line.final],
    }
    rows = shown[wanted] if wanted in shown else [line for line in lines if line.finding == wanted]
    return render_template(
        "take.html",
        take=take,
        others=others,
        late=late,
        coverage=stock_takes.Coverage.of(lines),
        filters={name: len(each) for name, each in shown.items()} | Counter(line.finding for line in lines),
        wanted=wanted,
        page=Page.of(sorted(rows, key=lambda line: (-abs(line.difference or 0), line.finding == "not_seen"))),
        fingerprint=exports.fingerprint(lines),
    )


@pages.post("/takes")
def start() -> Any:
    form = request.form
    starts_ns = values.moment(form["from"]) if form.get("from") else values.past_moment(None)
    ends_ns = values.moment(form["until"], end_of_day=True) if form.get("until") else None
    locations = [each for each in re.split(r"[\n,;]", form.get("locations", "")) if each.strip()]
    take = stock_takes.start(ledger(), form["name"], author(), starts_ns, ends_ns, locations)
    return redirect(url_for(".show", take=take.name))


@pages.post("/takes/sign")
def sign() -> Any:
    lines = stock_takes.sign(ledger(), request.form["take"], author(), request.form["fingerprint"])
    flash(f"Signed, with {sum(not line.final for line in lines)} of {len(lines)} lines unresolved.")
    return redirect(url_for(".show", take=request.form["take"]))


@pages.get("/takes/export.<any(csv, xlsx):ending>")
def export(ending: str) -> Any:
    with ledger().reading() as connection:
        take = stock_takes.find_take(connection, request.args.get("take"))
        content = stock_takes.export(connection, take, ending)
    name = f"{take.name or 'last 24 hours'}{'' if take.signed_ns else ' (not signed)'}.{ending}"
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
