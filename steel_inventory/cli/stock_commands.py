"""What each `stock` action does."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from steel_inventory.domain import values
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import new_file
from steel_inventory.ledger.importing.books import BookOptions, import_book, withdraw_book
from steel_inventory.ledger.importing.catalogue import Catalogue, import_catalogue
from steel_inventory.ledger.importing.cells import MAX_BYTES
from steel_inventory.ledger.reconciliation import exports, manual_entries, stock, stock_takes
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.reconciliation.reviews import case_of, open_cases
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import COLUMNS, Entry
from steel_inventory.services.confirmed_photos import coco_files
from steel_inventory.services.tables import print_rows

_DIFFERENCE_COLUMNS = (
    "location",
    "item",
    "expected",
    "quantity",
    "difference",
    "finding",
    "final",
    "assumed",
    "note",
    "record",
)


def import_(args: Namespace) -> None:
    if args.as_of and len(args.as_of) == len("2027-01-31"):
        raise InputError(f"--as-of needs the time of day too, such as '{args.as_of} 17:00'")
    as_of_ns = values.past_moment(args.as_of)
    options = BookOptions(args.partial, args.add_repeats, args.decimal, args.encoding)
    ledger = Ledger(args.ledger)
    with _content_of(args.file) as content:
        lines = import_book(ledger, content, args.file.name, args.by, as_of_ns, options)
    if args.json:
        print_rows(
            [{"location": a.location, "item": a.code or None, "quantity": a.quantity} for a in lines], True
        )
    scope = "those locations' books" if args.partial else "the whole book"
    places = len({line.location for line in lines})
    _tell(f"{len(lines)} lines at {places} locations are {scope} as of {values.shown(as_of_ns)}")
    with ledger.reading() as connection:
        for caution in stock.cautions(connection, as_of_ns, args.partial):
            _tell(f"Note: {caution}")


def books(args: Namespace) -> None:
    with Ledger(args.ledger, create=False).reading() as connection:
        rows = [
            {
                "record": book.id,
                "as_of": values.shown(book.as_of_ns),
                "file": book.file,
                "partial": book.is_partial,
                "by": book.author,
            }
            for book in Expected(connection).books
        ]
    print_rows(rows, args.json)


def withdraw(args: Namespace) -> None:
    withdraw_book(Ledger(args.ledger, create=False), args.book, args.by)


def catalogue(args: Namespace) -> None:
    ledger = Ledger(args.ledger)
    with _content_of(args.file) as content:
        codes = import_catalogue(ledger, content, args.by, args.decimal, args.encoding)
    _tell(f"The catalogue has {codes} codes")
    if args.json:
        with ledger.reading() as connection:
            print_rows([asdict(article) for article in Catalogue.of(connection).articles.values()], True)


def list_(args: Namespace) -> None:
    with Ledger(args.ledger, create=False).reading() as connection:
        rows = stock.holdings(connection, values.past_moment(args.at))
    columns = ("location", "item", "quantity", "book")[args.totals :]
    print_rows(
        [asdict(row) for row in (stock.site_totals(rows) if args.totals else rows)], args.json, columns
    )


def enter(args: Namespace) -> None:
    where = args.location, getattr(args, "to_location", "")
    entry = Entry(
        args.action,
        args.by,
        "confirmed",
        values.past_moment(args.at),
        *where,
        code=args.item,
        quantity=args.quantity,
    )
    print_rows(
        [_row(manual_entries.enter(Ledger(args.ledger, create=False), entry, args.note, args.new))], args.json
    )


def reviews(args: Namespace) -> None:
    with Ledger(args.ledger, create=False).reading() as connection:
        rows = [
            _row(case.entry)
            | {
                "item": case.code or case.entry.item,
                "quantity": case.quantity,
                "booked": case.booked,
                "reasons": case.reasons,
            }
            for case in open_cases(connection)
        ]
    print_rows(rows, args.json, ("record", "at", "kind", "location", "item", "quantity", "booked", "reasons"))


def history(args: Namespace) -> None:
    there = (
        (COLUMNS.location == args.place)
        | (COLUMNS.to_location == args.place)
        | (COLUMNS.source == args.place)
    )
    with Ledger(args.ledger, create=False).reading() as connection:
        print_rows(
            [_row(entry) for entry in entries.newest(connection, there, limit=max(0, args.limit))], args.json
        )


def show(args: Namespace) -> None:
    with Ledger(args.ledger, create=False).reading() as connection:
        entry = entries.one(connection, args.record)
        first, details = entries.as_recorded(connection, entry.id)
        names = entries.picture_names(connection, entry.id)
        for name in map(Path, names if args.out else ()):
            new_file(args.out, name.stem, name.suffix).write_bytes(
                entries.picture(connection, entry.id, str(name)) or b""
            )
        row = _row(entry) | {
            "as_recorded": _row(first),
            "corrections": entries.corrections_of(connection, entry.id),
            "pictures": names,
        }
    print(
        json.dumps(row | {"details": details}) if args.json else json.dumps(row, indent=2, ensure_ascii=False)
    )


def settle(args: Namespace) -> None:
    ledger = Ledger(args.ledger, create=False)
    with ledger.reading() as connection:
        case = case_of(entries.one(connection, args.record), Expected(connection), Catalogue.of(connection))
    only_places_it = args.location and not (case.entry.location or args.item or args.quantity or args.void)
    if case.entry.revision and not (args.again or only_places_it):
        raise InputError(
            f"{case.entry.settled_by} has settled this; see `stock show`, and add --again to correct it"
        )
    code = case.code if args.item is None else args.item
    quantity = case.quantity if args.quantity is None else args.quantity
    at_ns = values.past_moment(None if args.at == "now" else args.at) if args.at else None
    correction = manual_entries.Correction(
        code, quantity, args.location, args.direction, args.void, args.note, at_ns, args.new
    )
    print_rows(
        [_row(manual_entries.correct(ledger, case.entry.id, case.entry.revision, args.by, correction))],
        args.json,
    )


def photos(args: Namespace) -> None:
    if args.out.exists() and any(args.out.iterdir()):
        raise InputError(f"{args.out} is not empty")
    args.out.mkdir(parents=True, exist_ok=True)
    with Ledger(args.ledger, create=False).reading() as connection:
        sizes = [(args.out / name).write_bytes(content) for name, content in coco_files(connection)]
    _tell(f"{args.out}: {len(sizes) - 1} photos and annotations.json")


def start(args: Namespace) -> None:
    starts_ns = values.moment(args.starts) if args.starts else values.past_moment(None)
    ends_ns = values.moment(args.until, end_of_day=True) if args.until else None
    _tell(
        stock_takes.start(
            Ledger(args.ledger, create=False), args.name, args.by, starts_ns, ends_ns, args.locations
        ).title
    )


def takes(args: Namespace) -> None:
    with Ledger(args.ledger, create=False).reading() as connection:
        rows = [
            {"name": take.name, "from": values.shown(take.starts_ns), "until": values.shown(take.ends_ns)}
            | asdict(stock_takes.Coverage.of(stock_takes.lines_of(connection, take)))
            | {"signed_by": take.signed_by}
            for take in stock_takes.every_take(connection)
        ]
    print_rows(rows, args.json)


def differences(args: Namespace) -> None:
    with Ledger(args.ledger, create=False).reading() as connection:
        take = stock_takes.find_take(connection, args.take)
        lines, late = (
            stock_takes.lines_of(connection, take),
            stock_takes.arrived_after_signing(connection, take),
        )
    wanted = [line for line in lines if args.all or line.finding != "agrees" or not line.final]
    print_rows([exports.as_row(line) for line in wanted], args.json, _DIFFERENCE_COLUMNS)
    coverage = stock_takes.Coverage.of(lines)
    _tell(f"{take.title}. {coverage.locations} locations: {coverage.seen} seen, {coverage.final} final.")
    if take.signed_by:
        _tell(
            f"Signed by {take.signed_by}."
            + f" {late} records came or changed later, and are not in it." * bool(late)
        )


def export(args: Namespace) -> None:
    if (ending := args.file.suffix.lower()[1:]) not in ("csv", "xlsx"):
        raise InputError(f"{args.file}: the name must end in .csv or .xlsx")
    with Ledger(args.ledger, create=False).reading() as connection:
        take = stock_takes.find_take(connection, args.take)
        content = stock_takes.export(connection, take, ending)
    with args.file.open("xb") as file:
        file.write(content)
    _tell(f"{args.file}: {take.title}, {f'signed by {take.signed_by}' if take.signed_by else 'not signed'}")


def sign(args: Namespace) -> None:
    lines = stock_takes.sign(Ledger(args.ledger, create=False), args.name, args.by)
    unresolved = [exports.as_row(line) for line in lines if not line.final]
    print_rows(unresolved, args.json, _DIFFERENCE_COLUMNS)
    _tell(f"{args.name} is signed by {args.by}, with {len(unresolved)} of {len(lines)} lines unresolved")


@contextmanager
def _content_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        yield content
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _row(entry: Entry) -> dict[str, Any]:
    return {
        "record": entry.id,
        "at": values.shown(entry.at_ns),
        "kind": entry.kind,
        "source": entry.source,
        "location": entry.location or None,
        "to": entry.to_location or entry.direction or None,
        "status": entry.status,
        "item": entry.code if entry.is_by_a_person else entry.item,
        "quantity": entry.quantity,
        "settled_by": entry.settled_by or None,
    }


def _tell(message: str) -> None:
    print(message, file=sys.stderr)
