"""The queue of everything that waits for a person."""

from collections import Counter
from dataclasses import replace
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for

from steel_inventory.ledger.reconciliation.places import in_name_order
from steel_inventory.ledger.reconciliation.queue import Need, task_after
from steel_inventory.services import reviews
from steel_inventory.web import workflow
from steel_inventory.web.context import Page, actor, ledger, whole_number

pages = Blueprint("reviews", __name__)
for helper in (workflow.carried_args, workflow.filter_args, workflow.task_url):
    pages.add_app_template_global(helper)
_TASKS_A_PAGE = 40
_SIZES = (2, 10, 100, 1000)


@pages.get("/reviews")
def queue() -> Any:
    found, wanted = reviews.queue_of(ledger(), request.args.get("take")), workflow.queue_filter()
    shown = list(filter(wanted.shows, found.tasks))
    of_any_reason = list(filter(replace(wanted, need=None, only_agreeing=False).shows, found.tasks))
    needs, page = Counter(task.need for task in of_any_reason), Page.of(shown, _TASKS_A_PAGE)
    return render_template(
        "reviews.html",
        take=found.stock_take,
        page=page,
        wanted=wanted,
        waiting=len(found.tasks),
        left_to_rigs=found.left_to_rigs,
        shown=len(shown),
        of_any_reason=len(of_any_reason),
        needs={need: needs[need] for need in Need if needs[need] or need is wanted.need},
        agreeing=sum(task.agrees_with_the_book for task in of_any_reason),
        agreeing_shown=[task.case.entry.id for task in shown if task.case and task.agrees_with_the_book],
        zones=in_name_order({wanted.zone or "", *(task.zone for task in found.tasks)} - {""}),
        sizes=sorted({*_SIZES, wanted.at_least} - {0}),
        pictured=reviews.with_pictures(ledger(), [task.case for task in page.rows if task.case]),
    )


@pages.get("/reviews/next")
def next_task() -> Any:
    """A location that still has an open line comes again at once, unless it is skipped."""
    tasks, position = reviews.queue_of(ledger(), request.args.get("take")).tasks, workflow.position()
    again = [task for task in tasks if position and task.key == position.key and not task.is_outside]
    shown = list(filter(workflow.queue_filter().shows, tasks))
    task = again[0] if again and "skip" not in request.args else task_after(shown, position)
    return redirect(workflow.task_url(task) if task else url_for(".queue", **workflow.filter_args()))


@pages.post("/reviews")
def confirm_agreeing() -> Any:
    """Selecting all names every case that the filter showed as agreeing, on whichever page it stood."""
    form, is_all = request.form, "all" in request.form
    chosen = form["all"].split() if is_all else form.getlist("record")
    confirmed = reviews.confirm_agreeing(ledger(), actor(), chosen)
    left = {
        "had changed meanwhile": len(chosen) - len(confirmed),
        "cannot be confirmed without a look": (whole_number("shown") or 0) - len(chosen) if is_all else 0,
    }
    why_left = [f"{number} that {why}" for why, number in left.items() if number > 0]
    flash(f"Confirmed {len(confirmed)}." + (f" Left {', and '.join(why_left)}." if why_left else ""))
    workflow.tell_remarks(confirmed)
    return redirect(url_for(".queue", **workflow.filter_args()))
