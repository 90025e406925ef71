"""What the rigs were taught and have learnt, and taking it back from all of them."""

from typing import Any

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for

from steel_inventory.services.fleet import shared_references
from steel_inventory.web.context import Page, actor, ledger

pages = Blueprint("shared_references", __name__)
_A_PAGE = 48


@pages.get("/fleet/references")
def listing() -> Any:
    references, held_back = shared_references.every(ledger())
    text, taken_back = request.args.get("find", "").strip().casefold(), request.args.get("show") == "old"
    shown = [
        each for each in references if text in each.item.casefold() and bool(each.taken_back_ns) == taken_back
    ]
    return render_template(
        "references.html", page=Page.of(shown, _A_PAGE), held_back=held_back, taken_back=taken_back
    )


@pages.get("/fleet/references/<reference_id>.jpg")
def picture(reference_id: str) -> Any:
    return Response(shared_references.picture(ledger(), reference_id), mimetype="image/jpeg")


@pages.post("/fleet/references/<reference_id>/take-back")
def take_back(reference_id: str) -> Any:
    shared_references.take_back(ledger(), actor(), reference_id)
    flash("Taken back. Each rig stops using it once it is in contact.")
    return redirect(url_for(".listing", find=request.args.get("find") or None))
