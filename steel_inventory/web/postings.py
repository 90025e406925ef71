"""A signed stock-take's postings, and its report for the auditor."""

import io
from typing import Any

from flask import Blueprint, render_template, request, send_file

from steel_inventory.ledger.importing.numbers import written
from steel_inventory.services import postings
from steel_inventory.web import audit_report as report
from steel_inventory.web.context import Page, ledger

pages = Blueprint("postings", __name__)


@pages.get("/postings")
def show() -> Any:
    found = postings.postings(ledger(), request.args.get("take"))
    is_apart = request.args.get("show") == "not_posted"
    page = Page.of(found.not_posted) if is_apart else Page.of(found.postings)
    return render_template(
        "postings.html", found=found, page=page, is_apart=is_apart, written=written, section="stock_takes"
    )


@pages.get("/postings.<any(csv, xlsx):ending>")
def download(ending: str) -> Any:
    found = postings.postings(ledger(), request.args.get("take"))
    name = f"{found.stock_take.name} postings.{ending}"
    return send_file(io.BytesIO(postings.FILE_WRITERS[ending](found)), as_attachment=True, download_name=name)


@pages.get("/report")
def audit_report() -> Any:
    html = report.as_html(postings.audit(ledger(), request.args.get("take")))
    return html, {"Content-Security-Policy": report.CONTENT_SECURITY_POLICY}
