"""The cases that wait for a person, settling them, and each record's evidence."""

import io
from typing import Any, Literal
from urllib.parse import quote

from flask import abort, request, send_file
from pydantic import BaseModel, Field, StrictInt

from steel_inventory.api.context import (
    Input,
    Keyed,
    Page,
    Paging,
    Text,
    actor,
    clock,
    ledger,
    page_of,
    routes_about,
    stored_once,
)
from steel_inventory.api.record_rows import Record, Saved, record_row, saved_row
from steel_inventory.domain.inspection import Direction
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.reconciliation.cases import Case
from steel_inventory.ledger.reconciliation.manual_entries import Correction
from steel_inventory.services import evidence, records, reviews

routes = routes_about("reviews")


class Review(Record):
    booked: dict[str, int]
    suggested: dict[str, int] | None = Field(description="Pieces by code, if all that was seen has both.")


class Evidence(Review):
    as_recorded: dict[str, Any] = Field(description="The inspection as first stored, with views and models.")
    corrections: list[dict[str, Any]]
    pictures: list[str] = Field(description="Their paths.")


class RecordPath(BaseModel):
    record: str


class PicturePath(RecordPath):
    name: str


class Found(Input):
    item: Text
    quantity: StrictInt


class Settlement(Input):
    revision: int = Field(description="The one that was seen. If it has changed since, the answer is 409.")
    found: list[Found] = Field([], description="All that lies there. By default, as suggested.")
    location: Text = ""
    direction: Literal["in", "out"] | None = None
    void: bool = False
    note: Text = ""
    new: bool = False


@routes.get("/reviews", responses={200: Page[Review]})
def list_reviews(query: Paging) -> Any:
    """The cases that wait, the largest difference from the book first."""
    return page_of(reviews.open_cases(ledger()), query, _review)


@routes.post("/reviews/<record>", responses={200: Saved})
@stored_once
def settle(header: Keyed, path: RecordPath, body: Settlement) -> tuple[Any, int]:
    """Confirm, correct or void any record."""
    file = records.open_record(ledger(), path.record)
    codes, quantities = [each.item for each in body.found], [each.quantity for each in body.found]
    correction = Correction(
        observations=() if body.void else records.as_told(file, codes, quantities),
        location=body.location,
        direction=Direction(body.direction or ""),
        void=body.void,
        note=body.note,
        is_new=body.new,
    )
    return saved_row(records.settle(ledger(), actor(), file.entry.id, body.revision, correction)), 200


@routes.get("/evidence/<record>", responses={200: Evidence})
def show_evidence(path: RecordPath) -> Any:
    """A record with what was first said, who changed what, and its pictures."""
    file = records.open_record(ledger(), path.record)
    corrections = [
        {
            "revision": each.number,
            "at": clock().shown(each.made_ns),
            "by": each.author,
            "to": to_json(each.inspection),
        }
        for each in file.revisions
    ]
    pictures = [quote(f"{request.root_path}/evidence/{file.entry.id}/{name}") for name in file.pictures]
    return _review(file.case) | {
        "as_recorded": to_json(file.as_recorded),
        "corrections": corrections,
        "pictures": pictures,
    }


@routes.get("/evidence/<record>/<name>", responses={200: {"content": {"image/jpeg": {}, "image/png": {}}}})
def picture(path: PicturePath) -> Any:
    """One picture: colour as JPEG, or depth as a 16-bit PNG in millimetres."""
    content = evidence.picture(ledger(), path.record, path.name)
    if content is None:
        abort(404, "the record has no such picture, or it has been pruned")
    return send_file(io.BytesIO(content), "image/png" if path.name.endswith(".png") else "image/jpeg")


def _review(case: Case) -> dict[str, Any]:
    return (
        record_row(case.entry)
        | as_lists(case.reasons)
        | {"booked": case.booked, "suggested": case.suggested_stock}
    )
