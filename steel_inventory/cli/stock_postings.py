"""`stock` commands for what a signed stock-take gives back."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from steel_inventory.cli.options import AsJson, LedgerPlace, tell
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_new
from steel_inventory.ledger.importing.mapping import some
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import postings
from steel_inventory.services.tables import print_rows

Take = Annotated[str | None, Parameter(help="Default: the one that was signed last.")]


def write_postings(
    file: Path | None = None, /, *, take: Take = None, ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """List a signed stock-take's final differences in the book's own terms, and write them as CSV or xlsx."""
    if file and file.suffix.lower()[1:] not in postings.FILE_WRITERS:
        raise InputError(f"{file}: the name must end in .csv or .xlsx")
    found = postings.postings(Ledger(ledger, create=False), take)
    if file:
        write_new(file, postings.FILE_WRITERS[file.suffix.lower()[1:]](found))
    print_rows(found.rows, as_json, ("location", "item", "quantity", "unit", "pieces"))
    tell(
        f"Postings of {found.stock_take.name}: {len(found.postings)}{f', written to {file}' if file else ''}"
    )
    if left_out := [
        f"{line.item or 'whatever lies'} at {line.location or 'a gateway'}" for line in found.not_posted
    ]:
        tell(f"Not posted: {some(left_out)}; `stock differences --take NAME` gives the reasons")
    for caution in found.cautions:
        tell(f"Note: {caution}")


def report(file: Path, /, *, take: Take = None, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Write a signed stock-take's report for the auditor, as one HTML file to print."""
    from steel_inventory.web.audit_report import as_html

    if file.suffix.lower() != ".html":
        raise InputError(f"{file}: the name must end in .html; print it from a browser for a PDF")
    audit = postings.audit(Ledger(ledger, create=False), take)
    write_new(file, as_html(audit).encode())
    tell(f"{file}: the report on {audit.postings.stock_take.name}")
