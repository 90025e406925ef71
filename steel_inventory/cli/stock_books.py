"""`stock` commands for the books, the catalogue and the locations."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, actor, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.importing.cells import MAX_BYTES
from steel_inventory.ledger.importing.mapping import DECIMAL, ENCODING, Remarks, answers_from
from steel_inventory.ledger.importing.preview import BookPreview
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import books, location_list
from steel_inventory.services.site_time import clock_of
from steel_inventory.services.tables import print_rows

_SHOWN = 10


@Parameter(name="*")
@dataclass(frozen=True)
class _Reading:
    dry_run: Annotated[bool, Parameter(help="Show what would be imported, and store nothing.")] = False
    map: Annotated[
        list[str] | None,
        Parameter(help="Such as quantity=Menge or unit:KAR=boxes. It is kept for this layout's next export."),
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None, Parameter(help="Needed where the file does not show it.")
    ] = None
    encoding: Annotated[str | None, Parameter(help="Of a CSV file that is not Unicode, such as cp1250.")] = (
        None
    )
    by: Author = ""
    ledger: LedgerPlace = None
    as_json: AsJson = False

    @property
    def answers(self) -> dict[str, str]:
        stated = {DECIMAL: self.decimal, ENCODING: self.encoding}
        return answers_from(self.map or ()) | {key: value for key, value in stated.items() if value}


_AS_IT_SHOWS = _Reading()


def import_book(
    file: Path,
    /,
    *,
    as_of: str | None = None,
    partial: bool = False,
    add_repeats: bool = False,
    new: bool = False,
    replaces: str = "",
    how: _Reading = _AS_IT_SHOWS,
) -> None:
    """Read the book stock from CSV or xlsx.

    Args:
        as_of: When the book was true, such as '2027-01-31 17:00'. Default: now.
        partial: Leave locations that the file does not name as they are.
        add_repeats: Add up rows for the same item and location.
        new: Add the locations that the site's list lacks.
        replaces: The id of a wrong book. It is withdrawn, and this one takes its moment.
    """
    if as_of and replaces:
        raise InputError("a book takes the moment of the one that it replaces; leave out --as-of")
    ledger, options = Ledger(how.ledger), BookOptions(partial, add_repeats, how.answers, new, replaces)
    clock = clock_of(ledger)
    as_of_ns = books.as_of(clock, as_of)
    with _content_of(file) as content:
        if how.dry_run:
            seen = books.preview_book(ledger, actor(how.by), content, as_of_ns, options)
        else:
            seen = books.import_book(ledger, actor(how.by), content, file.name, as_of_ns, options).preview
        _tell_mapping(seen)
        _tell_remarks(seen.remarks)
    rows = [
        {"location": line.location, "item": line.code or None, "quantity": line.quantity}
        for line in seen.lines
    ]
    if how.as_json:
        print_rows(rows, as_json=True)
    elif how.dry_run:
        print_rows(
            [
                row | {"from": line.converted_from}
                for row, line in zip(rows[:_SHOWN], seen.lines, strict=False)
            ],
            False,
        )
    if how.dry_run:
        _tell_totals_and_changes(seen)
    scope = "those locations' books" if seen.is_partial else "the whole book"
    size = f"{len(seen.lines)} lines at {seen.locations} locations"
    tell(f"{size} {'would be' if how.dry_run else 'are'} {scope} as of {clock.shown(seen.as_of_ns)}")


def catalogue(file: Path, /, *, how: _Reading = _AS_IT_SHOWS) -> None:
    """Read the site's item codes from CSV or xlsx."""
    read = books.preview_catalogue if how.dry_run else books.import_catalogue
    ledger = Ledger(how.ledger)
    with _content_of(file) as content:
        reading = read(ledger, actor(how.by), content, how.answers)
        _tell_remarks(reading.remarks)
    tell(f"The catalogue {'would have' if how.dry_run else 'has'} {len(reading.articles)} codes")
    if how.as_json or how.dry_run:
        print_rows(to_json(reading.articles), how.as_json)


def locations(file: Path | None = None, /, *, clear: bool = False, how: _Reading = _AS_IT_SHOWS) -> None:
    """Read the site's list of locations from CSV or xlsx or, without a file, show it.

    Args:
        clear: Remove the list, so that any location is accepted again.
    """
    if clear and (file or how.dry_run):
        raise InputError("--clear takes neither a file nor --dry-run")
    ledger = Ledger(how.ledger, create=bool(file))
    if clear:
        location_list.remove_list(ledger, actor(how.by))
    if file is None:
        print_rows(to_json(location_list.every_location(ledger)), how.as_json)
        return
    read = location_list.preview_list if how.dry_run else location_list.import_list
    with _content_of(file) as content:
        reading = read(ledger, actor(how.by), content, how.answers)
        _tell_remarks(reading.remarks)
    tell(f"The list {'would have' if how.dry_run else 'has'} {len(reading.locations)} locations")
    if how.as_json or how.dry_run:
        print_rows(to_json(reading.locations), how.as_json)


def list_books(*, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the books that are in use, the oldest first."""
    opened = Ledger(ledger, create=False)
    found, clock = books.every_book(opened), clock_of(opened)
    print_rows([each.row(clock) for each in reversed(found) if not each.withdrawal], as_json)


def withdraw(book: str, /, *, by: Author = "", ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Stop using a book that was wrong. Give its id."""
    books.withdraw(Ledger(ledger, create=False), actor(by), book)


def _tell_mapping(seen: BookPreview) -> None:
    for table in seen.reading.tables:
        columns = ", ".join(f"{role}={label}" for role, label in table.columns.items())
        tell(f"Columns{f' of {table.sheet}' if table.sheet else ''}: {columns}")
    if words := seen.reading.unit_words:
        tell(f"Units: {', '.join(f'{word}={meaning}' for word, meaning in words.items())}")
    if kept := seen.reading.answers.kept:
        tell(f"Kept from an earlier import: {', '.join(f'{key}={value}' for key, value in kept.items())}")


def _tell_remarks(remarks: Remarks) -> None:
    for skipped in remarks.skipped[:_SHOWN]:
        tell(f"Skipped {skipped.where} ({skipped.why}): {skipped.text}")
    if more := len(remarks.skipped[_SHOWN:]):
        tell(f"Skipped {more} more")
    for note in remarks.notes:
        tell(f"Note: {note}")
    remarks.refuse_if_stopped()


def _tell_totals_and_changes(seen: BookPreview) -> None:
    tell(f"In all, {seen.pieces} pieces of {len(seen.totals)} codes")
    if seen.last_book:
        tell(f"{len(seen.changes)} lines differ from {seen.last_book.file}")
    for change in seen.changes[:_SHOWN]:
        tell(f"  {change.code} at {change.location}: {change.before} to {change.after}")


@contextmanager
def _content_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        yield content
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
