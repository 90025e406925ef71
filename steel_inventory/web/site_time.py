"""Times on the page, which are the site's whatever the server's or the phone's zone is."""

from typing import Any

from flask import Blueprint, flash, g, redirect, request, url_for

from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.services import site_time
from steel_inventory.web.context import actor, ledger

pages = Blueprint("site_time", __name__)


@pages.app_template_global()
def clock() -> SiteClock:
    if "clock" not in g:
        g.clock = site_time.clock_of(ledger())
    found: SiteClock = g.clock
    return found


@pages.app_template_filter()
def when(at_ns: int) -> str:
    return clock().briefly(at_ns)


@pages.post("/time-zone")
def choose() -> Any:
    chosen = site_time.set_time_zone(ledger(), actor(), request.form["zone"])
    flash(f"Times are now shown and typed as in {chosen.name}.")
    return redirect(url_for("stock_takes.plan", take=request.args.get("take")))
