"""A record as the API gives it."""

from typing import Any

from pydantic import BaseModel, Field

from steel_inventory.api.context import clock, ledger
from steel_inventory.domain.inspection import Kind
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.status import Status
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.services import records


class WithReasons(BaseModel):
    reasons: list[str] = Field(description="Sentences for people.")
    reason_codes: list[str]
    reason_values: list[dict[str, Any]]


class Record(WithReasons):
    record: str
    revision: int = Field(description="How often it has been corrected. Send it back when you settle it.")
    at: str
    kind: Kind
    source: str = Field(description="The rig, person or token that made it.")
    location: str | None
    to: str | None = Field(description="Where a move went, or a passage's direction.")
    status: Status
    item: str | None
    quantity: int | None
    observations: list[dict[str, Any]]
    note: str
    settled_by: str | None


class Saved(Record):
    remarks: list[str] = Field(description="Such as that a signed stock-take does not hold it.")
    remark_codes: list[str]


def saved_row(entry: Entry) -> dict[str, Any]:
    remarks = as_lists(records.remarks(ledger(), entry))
    return record_row(entry) | {"remarks": remarks["reasons"], "remark_codes": remarks["reason_codes"]}


def record_row(entry: Entry) -> dict[str, Any]:
    return {
        "record": entry.id,
        "revision": entry.revision,
        "at": clock().shown(entry.stamp_ns),
        "kind": entry.kind.value,
        "source": entry.rig,
        "location": entry.location or None,
        "to": entry.to_location or entry.direction.value or None,
        "status": entry.status.value,
        "item": None if entry.is_by_a_person and entry.is_empty else entry.item,
        "quantity": entry.count,
        "observations": to_json(entry.observations),
        "note": entry.note,
        "settled_by": entry.settled_by or None,
        **as_lists(entry.reasons),
    }
