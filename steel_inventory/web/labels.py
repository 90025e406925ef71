"""Printing location labels, and reading a photo of a label into a form."""

import tempfile
from pathlib import Path
from typing import Any

from flask import Blueprint, render_template, request

from steel_inventory.domain.errors import InputError
from steel_inventory.perception.labels.printing import HEIGHT_MM, WIDTH_MM
from steel_inventory.services import labels
from steel_inventory.web.context import as_whole_number, ledger

pages = Blueprint("labels", __name__)


@pages.get("/labels")
def choose() -> Any:
    return render_template("labels.html", width_mm=round(WIDTH_MM), height_mm=round(HEIGHT_MM))


@pages.get("/labels/print")
def printout() -> Any:
    wanted = [line.strip() for line in request.args.get("locations", "").splitlines() if line.strip()]
    width_mm, height_mm = (as_whole_number(side, request.args.get(side, "")) for side in ("width", "height"))
    return labels.printout(ledger(), wanted, width_mm or WIDTH_MM, height_mm or HEIGHT_MM)


@pages.post("/labels/scan")
def scan() -> Any:
    sent = request.files.get("photo")
    if sent is None:
        raise InputError("choose a photo first")
    with tempfile.TemporaryDirectory() as folder:
        sent.save(path := Path(folder) / "photo")
        try:
            found = labels.scan(ledger(), path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), sent.filename or "")) from error
    return {"texts": found.texts, "locations": found.locations, "codes": found.codes}
