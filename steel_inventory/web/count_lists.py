"""Blind count lists, on a phone and on paper."""

import uuid
from collections import Counter
from typing import Any

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for

from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.roles import Role
from steel_inventory.ledger.reconciliation.count_lists import MOST_LOCATIONS
from steel_inventory.ledger.reconciliation.places import in_name_order
from steel_inventory.services import books, count_lists, records, reviews
from steel_inventory.web import workflow
from steel_inventory.web.context import actor, ledger, whole_number

pages = Blueprint("count_lists", __name__)
_NUMBER = "<int(max=1000000000):number>"
_TELL_NOTHING = ("access", "count_lists", "labels.scan", "locations.enter", "photos.upload", "photos.count")


@pages.before_app_request
def keep_counters_blind() -> Any:
    """Any page that is not known to be free of the book and the rigs' numbers is closed to them."""
    g.is_blind = "person" in g and count_lists.must_count_blind(ledger(), actor())
    if not g.is_blind or request.blueprint in _TELL_NOTHING or request.endpoint in _TELL_NOTHING:
        return None
    if record_id := (request.view_args or {}).get("record_id"):
        entry = records.entry(ledger(), record_id)
        if entry.kind in (Kind.PHOTO, Kind.COUNT) and entry.author == g.person:
            return None
    if request.method != "GET":
        abort(403, "this is closed to you until your count list is finished")
    return redirect(url_for("count_lists.listing"))


@pages.get("/lists")
def listing() -> Any:
    if not actor().has(Role.CONTROLLER):
        theirs = count_lists.unfinished(ledger(), g.person if actor().has(Role.COUNTER) else None)
        return render_template("count_lists.html", walks=theirs)
    queue = reviews.queue_of(ledger(), request.args.get("take"))
    free = [task for task in queue.tasks if task.location and not (task.count_list or task.is_outside)]
    zones = Counter(task.zone for task in free if task.zone)
    return render_template(
        "count_lists.html",
        walks=count_lists.unfinished(ledger()),
        take=queue.stock_take,
        free=len(free),
        zones={zone: zones[zone] for zone in in_name_order(zones)},
        needs=Counter(task.need for task in free),
        counters=count_lists.possible_counters(ledger()),
        most=MOST_LOCATIONS,
    )


@pages.post("/lists")
def hand_out() -> Any:
    form, most = request.form, whole_number("most") or 0
    new = count_lists.hand_out(
        ledger(), actor(), form["take"], form["counter"], most, workflow.queue_filter()
    )
    flash(f"{new.counter} has list {new.number}, with {len(new.locations)} locations.")
    return redirect(url_for(".listing", take=new.take))


@pages.get(f"/lists/{_NUMBER}")
def show(number: int) -> Any:
    return render_template("count_list.html", walk=count_lists.walk(ledger(), number))


@pages.post(f"/lists/{_NUMBER}/take-back")
def take_back(number: int) -> Any:
    count_lists.take_back(ledger(), actor(), number)
    flash(f"List {number} is taken back. What was counted on it stays.")
    return redirect(url_for(".listing"))


@pages.get(f"/lists/{_NUMBER}/next")
def next_stop(number: int) -> Any:
    """A place at which something is still to be looked for comes again at once, unless it is skipped."""
    walk, location = count_lists.walk(ledger(), number), request.args.get("location", "")
    again = [stop for stop in walk.to_do if stop.location == location and stop.still_to_look_for]
    stop = again[0] if again and "skip" not in request.args else walk.stop_after(location)
    if stop is None:
        flash(f"List {number} has nothing more to count.")
        return redirect(url_for(".listing"))
    return redirect(url_for(".stop", number=number, location=stop.location))


@pages.get(f"/lists/{_NUMBER}/count")
def stop(number: int) -> Any:
    seen_ns, walk = records.seen_ns(ledger()), count_lists.walk(ledger(), number)
    here = next((each for each in walk.stops if each.location == request.args.get("location")), None)
    return render_template(
        "count_stop.html",
        walk=walk,
        stop=here or abort(404, "this location is not on the list"),
        articles=books.articles(ledger()),
        form_id=uuid.uuid4(),
        seen_ns=seen_ns,
    )
