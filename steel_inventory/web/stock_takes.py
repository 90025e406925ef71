"""Stock-takes: the overview, the plan, the signature and the exports."""

import io
import re
from collections import Counter
from typing import Any
from zoneinfo import available_timezones

from flask import Blueprint, flash, redirect, render_template, request, send_file, url_for

from steel_inventory.domain.roles import Role
from steel_inventory.ledger.reconciliation.lines import Finding, Line
from steel_inventory.services import count_lists, evidence_limit, stock_takes
from steel_inventory.web import count_forms
from steel_inventory.web.context import Page, actor, ledger, whole_number

pages = Blueprint("stock_takes", __name__)
count_forms.ask_questions_in(pages)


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
    if text := request.args.get("find", "").strip().casefold():
        rows = [line for line in lines if text in f"{line.location} {line.item or ''}".casefold()]
    return render_template(
        "stock_take.html",
        report=report,
        take=report.stock_take,
        others=stock_takes.every(ledger()),
        overrun=evidence_limit.overrun(ledger()),
        coverage=report.coverage,
        zones=stock_takes.coverage_by_zone(ledger(), lines),
        filters={name: len(each) for name, each in shown.items()} | Counter(a.finding.value for a in lines),
        wanted=None if text else wanted,
        page=Page.of(_largest_first(rows)),
    )


@pages.get("/takes/left-out")
def left_out() -> Any:
    report = stock_takes.report(ledger(), request.args.get("take"))
    return render_template("left_out.html", take=report.stock_take, page=Page.of(report.left_out))


@pages.get("/takes/plan")
def plan() -> Any:
    """Without a name, of a new one."""
    actor().require(Role.CONTROLLER, "plan a stock-take")
    name = request.args.get("take")
    return render_template(
        "stock_take_plan.html",
        take=stock_takes.find(ledger(), name) if name else None,
        time_zones=sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC"),
    )


@pages.post("/takes")
def start() -> Any:
    form = request.form
    started = stock_takes.start(
        ledger(), actor(), form["name"], form.get("from"), form.get("until"), _scope()
    )
    return redirect(url_for(".show", take=started.name))


@pages.post("/takes/change")
def change() -> Any:
    form = request.form
    # The form shows minutes. A moment that was left as shown keeps its seconds.
    starts, until = (None if form[end] == form[f"{end}_was"] else form[end] for end in ("from", "until"))
    changed = stock_takes.change(
        ledger(), actor(), form["take"], starts, until, _scope(), whole_number("revision")
    )
    flash(f"{changed.name} is changed.")
    return redirect(url_for(".show", take=changed.name))


@pages.post("/takes/cancel")
def cancel() -> Any:
    cancelled = stock_takes.cancel(ledger(), actor(), request.form["take"], whole_number("revision"))
    flash(f"{cancelled.name} is cancelled. Its counts stay in the history.")
    return redirect(url_for(".show"))


@pages.get("/takes/sign")
def before_signing() -> Any:
    actor().require(Role.CONTROLLER, "sign a stock-take")
    report = stock_takes.report(ledger(), request.args.get("take"))
    if not report.stock_take.is_open:
        return redirect(url_for(".show", take=report.stock_take.name or None))
    walks = count_lists.unfinished(ledger())
    return render_template(
        "stock_take_signing.html",
        report=report,
        take=report.stock_take,
        unresolved=(unresolved := [line for line in report.lines if not line.final]),
        page=Page.of(_largest_first(unresolved)),
        differences=sum(bool(line.final and line.difference) for line in report.lines),
        walks=[walk for walk in walks if walk.count_list.take == report.stock_take.name],
    )


@pages.post("/takes/sign")
def sign() -> Any:
    lines = stock_takes.sign(ledger(), actor(), request.form["take"], request.form["fingerprint"])
    unresolved = sum(not line.final for line in lines)
    state = f"{unresolved} of {len(lines)} lines unresolved" if unresolved else "every line final"
    flash(f"Signed, with {state}.")
    return redirect(url_for(".show", take=request.form["take"]))


@pages.get("/takes/export.<any(csv, xlsx):ending>")
def export(ending: str) -> Any:
    stock_take, content = stock_takes.export(ledger(), request.args.get("take"), ending)
    name = f"{stock_take.name or 'last 24 hours'}{'' if stock_take.signed_ns else ' (not signed)'}.{ending}"
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)


def _scope() -> list[str]:
    """One location a line. A single line may list several."""
    typed = request.form.get("locations", "").strip()
    return [each for each in re.split("\n" if "\n" in typed else "[,;]", typed) if each.strip()]


def _largest_first(lines: list[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: (-abs(line.difference or 0), line.finding is Finding.NOT_SEEN))
