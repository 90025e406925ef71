"""Stock-takes: coverage, differences, exports and the signature."""

import io
import re
from collections import Counter
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, send_file, url_for

from steel_inventory.ledger.reconciliation.lines import Finding
from steel_inventory.services import stock_takes
from steel_inventory.web.context import Page, actor, ledger

pages = Blueprint("stock_takes", __name__)


@pages.get("/")
def show() -> Any:
    report = stock_takes.report(ledger(), request.args.get("take"))
    lines, wanted = report.lines, request.args.get("show", "differences")
    shown = {
        "all": lines,
        "differences": [line for line in lines if line.needs_attention],
        "unresolved": [line for line in lines if not line.final],
    }
    rows = shown[wanted] if wanted in shown else [line for line in lines if line.finding == wanted]
    rows = sorted(rows, key=lambda line: (-abs(line.difference or 0), line.finding is Finding.NOT_SEEN))
    return render_template(
        "stock_take.html",
        take=report.stock_take,
        others=stock_takes.every(ledger()),
        late=report.late,
        coverage=report.coverage,
        filters={name: len(each) for name, each in shown.items()} | Counter(a.finding.value for a in lines),
        wanted=wanted,
        page=Page.of(rows),
        fingerprint=report.fingerprint,
    )


@pages.post("/takes")
def start() -> Any:
    form = request.form
    locations = [each for each in re.split(r"[\n,;]", form.get("locations", "")) if each.strip()]
    started = stock_takes.start(
        ledger(), actor(), form["name"], form.get("from"), form.get("until"), locations
    )
    return redirect(url_for(".show", take=started.name))


@pages.post("/takes/sign")
def sign() -> Any:
    lines = stock_takes.sign(ledger(), actor(), request.form["take"], request.form["fingerprint"])
    flash(f"Signed, with {sum(not line.final for line in lines)} of {len(lines)} lines unresolved.")
    return redirect(url_for(".show", take=request.form["take"]))


@pages.get("/takes/export.<any(csv, xlsx):ending>")
def export(ending: str) -> Any:
    stock_take, content = stock_takes.export(ledger(), request.args.get("take"), ending)
    name = f"{stock_take.name or 'last 24 hours'}{'' if stock_take.signed_ns else ' (not signed)'}.{ending}"
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
