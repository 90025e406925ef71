"""`stock` commands for the books, the catalogue and the expected stock."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, actor, tell
from steel_inventory.domain import values
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.importing.cells import MAX_BYTES
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import books, stock
from steel_inventory.services.tables import print_rows

commands = App()
DecimalMark = Annotated[Literal[".", ","] | None, Parameter(help="Needed where the file does not show it.")]
Encoding = Annotated[str | None, Parameter(help="Of a CSV file that is not UTF-8, UTF-16 or Windows-1252.")]


@commands.command(name="import")
def import_book(
    file: Path,
    /,
    *,
    as_of: str | None = None,
    partial: bool = False,
    add_repeats: bool = False,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Read the book stock from CSV or xlsx.

    Args:
        as_of: When the book was true, such as '2027-01-31 17:00'. Default: now.
        partial: Leave locations that the file does not name as they are.
        add_repeats: Add up rows for the same item and location.
    """
    if as_of and len(as_of) == len("2027-01-31"):
        raise InputError(f"--as-of needs the time of day too, such as '{as_of} 17:00'")
    as_of_ns, options = values.past_moment(as_of), BookOptions(partial, add_repeats, decimal, encoding)
    opened = Ledger(ledger)
    with _content_of(file) as content:
        imported = books.import_book(opened, actor(by), content, file.name, as_of_ns, options)
    if as_json:
        rows = [
            {"location": a.location, "item": a.code or None, "quantity": a.quantity} for a in imported.lines
        ]
        print_rows(rows, as_json)
    scope = "those locations' books" if partial else "the whole book"
    size = f"{len(imported.lines)} lines at {imported.locations} locations"
    tell(f"{size} are {scope} as of {values.shown(as_of_ns)}")
    for caution in imported.cautions:
        tell(f"Note: {caution}")


@commands.command
def catalogue(
    file: Path,
    /,
    *,
    decimal: DecimalMark = None,
    encoding: Encoding = None,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Read the site's item codes from CSV or xlsx."""
    opened = Ledger(ledger)
    with _content_of(file) as content:
        articles = books.import_catalogue(opened, actor(by), content, decimal, encoding)
    tell(f"The catalogue has {len(articles)} codes")
    if as_json:
        print_rows(to_json(articles), as_json)


@commands.command(name="books")
def list_books(*, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the books that are in use."""
    rows = [
        {
            "record": book.id,
            "as_of": values.shown(book.as_of_ns),
            "file": book.file,
            "partial": book.is_partial,
            "by": book.author,
        }
        for book in books.in_use(Ledger(ledger, create=False))
    ]
    print_rows(rows, as_json)


@commands.command
def withdraw(book: str, /, *, by: Author = "", ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Stop using a book that was wrong. Give its id."""
    books.withdraw(Ledger(ledger, create=False), actor(by), book)


@commands.command(name="list")
def list_stock(
    *, at: str | None = None, totals: bool = False, ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """Show the book stock with every movement since.

    Args:
        at: The moment. Default: now.
        totals: For the whole site, by item.
    """
    found = stock.stock_at(Ledger(ledger, create=False), values.past_moment(at), totals)
    columns = ("item", "quantity", "book") if totals else ("location", "item", "quantity", "book")
    print_rows(to_json(found.holdings), as_json, columns)


@contextmanager
def _content_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    try:
        yield content
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
