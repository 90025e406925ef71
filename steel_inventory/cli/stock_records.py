"""`stock` commands for manual entries, reviews and single records."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, actor, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.reconciliation.cases import Case
from steel_inventory.ledger.reconciliation.further_bundles import EarlierCount
from steel_inventory.ledger.reconciliation.manual_entries import Correction, stated
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.services import evidence, records, stock
from steel_inventory.services.confirmed_photos import coco_files
from steel_inventory.services.reports import contents
from steel_inventory.services.reviews import open_cases
from steel_inventory.services.site_time import clock_of
from steel_inventory.services.tables import print_rows

IsNew = Annotated[
    bool, Parameter(name="--new", help="The item or location is meant, though no book knows it.")
]
RecordId = Annotated[str, Parameter(help="Its id, or at least six characters of it.")]
_CASE_COLUMNS = ("record", "at", "kind", "location", "found", "booked", "reasons")
_ENTRY_COLUMNS = ("record", "at", "kind", "source", "location", "to", "status", "found", "settled_by")


@Parameter(name="*")
@dataclass(frozen=True)
class _Details:
    at: Annotated[str | None, Parameter(help="When it was so. Default: now.")] = None
    note: str = ""
    is_new: IsNew = False
    by: Author = ""
    ledger: LedgerPlace = None
    as_json: AsJson = False


_USUAL = _Details()


def count(location: str, item: str, pieces: int, /, *, details: _Details = _USUAL) -> None:
    """Enter what a person counted. '' and 0 say that the location is empty."""
    _enter(Kind.COUNT, location, item, pieces, details)


def receipt(location: str, item: str, pieces: int, /, *, details: _Details = _USUAL) -> None:
    """Enter goods that came to a location."""
    _enter(Kind.RECEIPT, location, item, pieces, details)


def issue(location: str, item: str, pieces: int, /, *, details: _Details = _USUAL) -> None:
    """Enter goods that left a location."""
    _enter(Kind.ISSUE, location, item, pieces, details)


def move(location: str, to_location: str, item: str, pieces: int, /, *, details: _Details = _USUAL) -> None:
    """Enter goods that went from one location to another."""
    _enter(Kind.MOVE, location, item, pieces, details, to_location)


def reviews(*, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the cases that wait for a person."""
    clock = clock_of(opened := Ledger(ledger, create=False))
    print_rows([_case_row(case, clock) for case in open_cases(opened)], as_json, _CASE_COLUMNS)


def history(place: str, /, *, limit: int = 50, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List a location's or a rig's records, newest first."""
    clock = clock_of(opened := Ledger(ledger, create=False))
    print_rows(
        [record_row(entry, clock) for entry in stock.history(opened, place, limit)], as_json, _ENTRY_COLUMNS
    )


def show(
    record: RecordId, /, *, out: Path | None = None, ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """Show a record with its corrections.

    Args:
        out: Save its pictures here. A sweep with poses is saved as a sweep folder.
    """
    clock = clock_of(opened := Ledger(ledger, create=False))
    file = records.open_record(opened, record)
    if out:
        evidence.save(opened, record, out)
    corrections = [
        record_row(each.inspection, clock)
        | {"revision": each.number, "made_ns": each.made_ns, "author": each.author}
        for each in file.revisions
    ]
    row = record_row(file.entry, clock) | {"as_recorded": record_row(file.as_recorded, clock)}
    row |= {"corrections": corrections, "pictures": file.pictures}
    details = {"details": to_json(file.as_recorded)}
    print(json.dumps(row | details) if as_json else json.dumps(row, indent=2, ensure_ascii=False))


def settle(
    record: RecordId,
    /,
    *,
    item: list[str] | None = None,
    quantity: list[int] | None = None,
    location: str = "",
    to: str = "",
    direction: Literal["in", "out"] | None = None,
    void: bool = False,
    at: str | None = None,
    is_new: IsNew = False,
    again: bool = False,
    add: bool = False,
    replace: bool = False,
    note: str = "",
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Confirm or correct a record, or give a passage its location.

    Args:
        item: Once for each item that lies there. Default: as suggested.
        quantity: In pieces, once for each item. Default: as suggested.
        to: Where a move went.
        void: It says nothing about the stock.
        at: A time, or 'now', for a count made on the spot and not from the pictures.
        again: Correct what a person has already settled.
        add: This photo is one more bundle of the count that was just made there.
        replace: This photo replaces the count that was just made there.
    """
    opened = Ledger(ledger, create=False)
    file = records.open_record(opened, record)
    only_places_it = location and not (file.entry.location or item or quantity or void)
    if file.entry.revision and not (again or only_places_it):
        settled_by = file.entry.settled_by
        raise InputError(f"{settled_by} has settled this; see `stock show`, and add --again to correct it")
    correction = Correction(
        observations=() if void else records.as_told(file, item or [], quantity or []),
        location=location,
        to_location=to,
        direction=Direction(direction or ""),
        void=void,
        note=note,
        stamp_ns=clock_of(opened).past_moment(None if at == "now" else at) if at else None,
        is_new=is_new,
        earlier_count=EarlierCount.ADD if add else EarlierCount.REPLACE if replace else EarlierCount.ASK,
    )
    entry = records.settle(opened, actor(by), file.entry.id, file.entry.revision, correction)
    _print_saved(opened, entry, as_json)


def photos(out: Path, /, *, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Write the photos whose markers people confirmed, as COCO."""
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty")
    out.mkdir(parents=True, exist_ok=True)
    written = [
        (out / name).write_bytes(content) for name, content in coco_files(Ledger(ledger, create=False))
    ]
    tell(f"{out}: {len(written) - 1} photos and annotations.json")


def _enter(
    kind: Kind, location: str, item: str, pieces: int, details: _Details, to_location: str = ""
) -> None:
    opened = Ledger(details.ledger, create=False)
    said = Inspection(
        kind,
        location,
        clock_of(opened).past_moment(details.at),
        observations=stated(item, pieces),
        to_location=to_location,
        note=details.note,
    )
    _print_saved(opened, records.enter(opened, actor(details.by), said, details.is_new), details.as_json)


def _print_saved(ledger: Ledger, entry: Entry, as_json: bool) -> None:
    remarks = records.remarks(ledger, entry)
    print_rows([record_row(entry, clock_of(ledger)) | as_lists(remarks)], as_json, _ENTRY_COLUMNS)
    for remark in remarks:
        tell(f"note: {remark.sentence}")


def record_row(record: Inspection, clock: SiteClock) -> dict[str, Any]:
    is_nothing = record.is_by_a_person and record.is_empty
    return {
        "record": record.id,
        "at": clock.shown(record.stamp_ns),
        "kind": record.kind.value,
        "source": record.rig,
        "location": record.location or None,
        "to": record.to_location or record.direction.value or None,
        "status": record.status.value,
        "item": None if is_nothing else record.item,
        "quantity": record.count,
        "found": contents(record),
        "observations": to_json(record.observations),
        "note": record.note,
        "settled_by": (record.settled_by or None) if isinstance(record, Entry) else None,
    }


def _case_row(case: Case, clock: SiteClock) -> dict[str, Any]:
    row = record_row(case.entry, clock) | {"booked": case.booked} | as_lists(case.reasons)
    if (stock := case.suggested_stock) is not None and len(stock) <= 1:
        row |= {"item": next(iter(stock), row["item"]), "quantity": sum(stock.values())}
    elif len(case.suggestions) == 1:
        row |= {"item": case.suggestions[0].code or row["item"], "quantity": case.suggestions[0].pieces}
    return row
