"""The schedule of cycle counts, and starting one now."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for

from steel_inventory.ledger.work.cycle_schedule import MOST_LOCATIONS
from steel_inventory.services import cycle_counts
from steel_inventory.web.context import Page, actor, ledger, whole_number

pages = Blueprint("cycle_counts", __name__)
_WITHOUT_A_SCHEDULE = 20  # locations


@pages.get("/fleet/cycle-counts")
def show() -> Any:
    schedule = cycle_counts.schedule(ledger())
    locations = schedule.locations if schedule else _WITHOUT_A_SCHEDULE
    picks = Page.of(cycle_counts.preview(ledger(), locations))
    return render_template(
        "cycle_counts.html", schedule=schedule, locations=locations, page=picks, most=MOST_LOCATIONS
    )


@pages.post("/fleet/cycle-counts/schedule")
def set_schedule() -> Any:
    locations, every_days = whole_number("locations"), whole_number("days")
    cycle_counts.set_schedule(ledger(), actor(), locations, every_days, request.form.get("first"))
    flash("Saved. A cycle count starts when it is due and a rig asks for work.")
    return redirect(url_for(".show"))


@pages.post("/fleet/cycle-counts/stop")
def remove_schedule() -> Any:
    cycle_counts.remove_schedule(ledger(), actor())
    flash("No more cycle counts will start. One that is running goes on.")
    return redirect(url_for(".show"))


@pages.post("/fleet/cycle-counts")
def start() -> Any:
    started = cycle_counts.start(ledger(), actor(), cycle_counts.preview(ledger(), whole_number("locations")))
    return redirect(url_for("fleet.show", take=started.name, _anchor="progress"))
