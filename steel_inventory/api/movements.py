"""Receipts, issues and moves, and people's counts."""

from typing import Any, Literal

from pydantic import Field, StrictInt

from steel_inventory.api.context import (
    Input,
    Keyed,
    Moment,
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
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.services import records, repeated_writes, stock

routes = routes_about("movements")


class NewCount(Input):
    location: Text
    item: Text = Field(description="Empty, with a quantity of 0, for a location that holds nothing.")
    quantity: StrictInt = Field(description="In pieces.")
    at: Moment = None
    note: Text = ""
    new: bool = Field(False, description="The item or the location is meant, though nothing knows it yet.")


class NewMovement(NewCount):
    kind: Literal["receipt", "issue", "move"]
    item: Text
    to: Text = Field("", description="Where a move went.")


class MovementQuery(Paging):
    since: Moment = None


@routes.get("/movements", responses={200: Page[Record]})
def list_movements(query: MovementQuery) -> Any:
    """Receipts, issues, moves and passages, in the order in which they reached the ledger."""
    since_ns = clock().moment(query.since) if query.since else 0
    found = stock.movements(ledger(), since_ns, query.limit + 1, query.offset)
    return page_of(found, query, record_row, skipped=query.offset)


@routes.post("/movements", responses={201: Saved})
@stored_once
def send_movement(header: Keyed, body: NewMovement) -> tuple[Any, int]:
    """Enter goods that came, left or went to another location."""
    if body.to and body.kind != "move":
        raise InputError("only a move has 'to'")
    return _enter(Kind(body.kind), body, header, body.to)


@routes.post("/counts", responses={201: Saved})
@stored_once
def send_count(header: Keyed, body: NewCount) -> tuple[Any, int]:
    """Enter what a person counted. It is final, as on the page."""
    return _enter(Kind.COUNT, body, header)


def _enter(kind: Kind, sent: NewCount, header: Keyed, to_location: str = "") -> tuple[Any, int]:
    said = Inspection(
        kind,
        sent.location,
        clock().past_moment(sent.at),
        observations=stated(sent.item, sent.quantity),
        to_location=to_location,
        note=sent.note,
        id=repeated_writes.id_for(actor(), header.key),
    )
    return saved_row(records.enter(ledger(), actor(), said, sent.new)), 201
