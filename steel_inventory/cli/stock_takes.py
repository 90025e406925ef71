"""`stock` commands for stock-takes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, actor, tell
from steel_inventory.domain import values
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.reconciliation import exports
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import stock_takes
from steel_inventory.services.tables import print_rows

commands = App()
Take = Annotated[str | None, Parameter(help="Default: the one that is running, or else the last 24 hours.")]
_COLUMNS = (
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


@commands.command
def start(
    name: str,
    /,
    *locations: str,
    starts: Annotated[str | None, Parameter(name="--from")] = None,
    until: str | None = None,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Start a stock-take.

    Args:
        locations: Default: the whole site.
        starts: Default: now.
        until: Default: in a week.
    """
    tell(stock_takes.start(Ledger(ledger, create=False), actor(by), name, starts, until, locations).title)


@commands.command
def takes(*, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the stock-takes with their coverage."""
    opened = Ledger(ledger, create=False)
    rows = [
        {"name": each.name, "from": values.shown(each.starts_ns), "until": values.shown(each.ends_ns)}
        | to_json(stock_takes.report(opened, each.name).coverage)
        | {"signed_by": each.signed_by}
        for each in stock_takes.every(opened)
    ]
    print_rows(rows, as_json)


@commands.command
def differences(
    *,
    everything: Annotated[bool, Parameter(name="--all", help="Also the lines that agree.")] = False,
    take: Take = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Compare the counts with the books."""
    report = stock_takes.report(Ledger(ledger, create=False), take)
    _print_lines((line for line in report.lines if everything or line.needs_attention), as_json)
    stock_take, coverage = report.stock_take, report.coverage
    tell(f"{stock_take.title}. {coverage.locations} locations: {coverage.seen} seen, {coverage.final} final.")
    if stock_take.signed_by:
        late = f" {report.late} records came or changed later, and are not in it." if report.late else ""
        tell(f"Signed by {stock_take.signed_by}.{late}")


@commands.command
def export(file: Path, /, *, take: Take = None, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Write a stock-take as CSV or xlsx."""
    if (ending := file.suffix.lower()[1:]) not in ("csv", "xlsx"):
        raise InputError(f"{file}: the name must end in .csv or .xlsx")
    stock_take, content = stock_takes.export(Ledger(ledger, create=False), take, ending)
    with file.open("xb") as written:
        written.write(content)
    state = f"signed by {stock_take.signed_by}" if stock_take.signed_by else "not signed"
    tell(f"{file}: {stock_take.title}, {state}")


@commands.command
def sign(name: str, /, *, by: Author = "", ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Freeze a stock-take, and list what is unresolved."""
    signer = actor(by)
    lines = stock_takes.sign(Ledger(ledger, create=False), signer, name)
    unresolved = [line for line in lines if not line.final]
    _print_lines(unresolved, as_json)
    tell(f"{name} is signed by {signer.name}, with {len(unresolved)} of {len(lines)} lines unresolved")


def _print_lines(lines: Iterable[Line], as_json: bool) -> None:
    print_rows([exports.as_row(line) | as_lists(line.reasons) for line in lines], as_json, _COLUMNS)
