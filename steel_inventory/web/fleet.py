"""The rigs' health, and the map of a stock-take."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for

from steel_inventory.services import stock_takes, work
from steel_inventory.services.fleet import health
from steel_inventory.services.fleet.stock_take_map import MapState, map_of
from steel_inventory.web.context import actor, ledger
from steel_inventory.web.map_view import MapView

pages = Blueprint("fleet", __name__)


@pages.get("/fleet")
def show() -> Any:
    rigs, found = health.every_rig(ledger()), map_of(ledger(), request.args.get("take"))
    only = next((state for state in MapState if state == request.args.get("only")), None)
    view = MapView(found, request.args.get("level", type=int), only, request.args.get("find", "").strip())
    return render_template(
        "fleet.html",
        rigs=rigs,
        map=found,
        take=found.stock_take,
        running=[each for each in stock_takes.every(ledger()) if each.is_open],
        view=view,
        area=view.area(request.args.get("area")),
    )


@pages.post("/fleet/forget")
def forget() -> Any:
    health.forget(ledger(), actor(), request.form["rig"])
    flash(f"{request.form['rig']} is off the list until it reports again.")
    return redirect(url_for(".show"))


@pages.post("/fleet/revisit")
def revisit() -> Any:
    take = request.form["take"]
    again = work.ask_again(ledger(), actor(), take, ())
    flash(f"Locations handed back to the rigs: {len(again)}.")
    return redirect(url_for(".show", take=take))


@pages.app_template_filter()
def ago(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"
