"""`stock` commands for stock-takes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from steel_inventory.cli.options import AsJson, Author, LedgerPlace, actor, tell
from steel_inventory.cli.stock_records import record_row
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_new
from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.record_json import to_json
from steel_inventory.ledger.reconciliation import exports
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.queue import Filter, Need, Task
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.services import reviews, site_time, stock_takes
from steel_inventory.services.site_time import clock_of
from steel_inventory.services.tables import print_rows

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
_TASK_COLUMNS = ("location", "reason", "at_stake", "items", "record", "counter", "reasons")
_LEFT_OUT_COLUMNS = ("record", "at", "location", "found", "settled_by", "reasons")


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
    opened = Ledger(ledger, create=False)
    tell(stock_takes.start(opened, actor(by), name, starts, until, locations).title(clock_of(opened)))


def change(
    name: str,
    /,
    *locations: str,
    starts: Annotated[str | None, Parameter(name="--from")] = None,
    until: str | None = None,
    whole_site: bool = False,
    by: Author = "",
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Change the period or the locations of a stock-take that is not signed.

    Args:
        locations: All that it is to cover. Default: as before.
        whole_site: Cover every location.
    """
    if whole_site and locations:
        raise InputError("give either locations or --whole-site")
    opened, scope = Ledger(ledger, create=False), () if whole_site else locations or None
    changed = stock_takes.change(opened, actor(by), name, starts, until, scope)
    covered = f"{len(changed.locations)} locations" if changed.locations else "the whole site"
    tell(f"{changed.title(clock_of(opened))}, {covered}")
    _tell_of_left_out(stock_takes.report(opened, name))


def cancel(name: str, /, *, by: Author = "", ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Cancel a stock-take that is not signed. Its counts stay in the history."""
    cancelled = stock_takes.cancel(Ledger(ledger, create=False), actor(by), name)
    tell(f"{cancelled.name} is cancelled; its counts stay in the history")


def time_zone(
    name: str = "", /, *, by: Author = "", ledger: LedgerPlace = None, as_json: AsJson = False
) -> None:
    """Show or set the time zone in which times are shown and typed, such as Europe/Lisbon."""
    opened = Ledger(ledger, create=False)
    clock = site_time.set_time_zone(opened, actor(by), name) if name else clock_of(opened)
    print_rows([{"time_zone": clock.name, "now": clock.shown(clock.past_moment(None))}], as_json)


def takes(*, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List the stock-takes with their coverage."""
    clock, rows = clock_of(opened := Ledger(ledger, create=False)), []
    for each in stock_takes.every(opened):
        report = stock_takes.report(opened, each.name)
        rows.append(
            {"name": each.name, "from": clock.shown(each.starts_ns), "until": clock.shown(each.ends_ns)}
            | to_json(report.coverage)
            | {"lines": len(report.lines), "closed_by_rigs": report.closed_by_rigs}
            | {"by_rigs_percent": report.by_rigs_percent}
            | {"signed_by": each.signed_by, "cancelled_by": each.cancelled_by}
        )
    print_rows(rows, as_json)


def differences(
    *,
    everything: Annotated[bool, Parameter(name="--all", help="Also the lines that agree.")] = False,
    take: Take = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Compare the counts with the books."""
    report = stock_takes.report(opened := Ledger(ledger, create=False), take)
    _print_lines(opened, (line for line in report.lines if everything or line.needs_attention), as_json)
    stock_take, coverage = report.stock_take, report.coverage
    title = stock_take.title(clock_of(opened))
    tell(f"{title}. {coverage.locations} locations: {coverage.seen} seen, {coverage.final} final.")
    if stock_take.cancelled_by:
        tell(f"Cancelled by {stock_take.cancelled_by}.")
    if stock_take.signed_by:
        late = f" {report.late} records came or changed later, and are not in it." if report.late else ""
        tell(f"Signed by {stock_take.signed_by}.{late}")
    _tell_of_left_out(report)


def queue(
    *,
    zone: str | None = None,
    reason: Need | None = None,
    at_least: int = 0,
    take: Take = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """List everything that keeps a line from being final, the largest first.

    Args:
        at_least: Pieces at stake.
    """
    found = reviews.queue_of(Ledger(ledger, create=False), take)
    shown = filter(Filter(zone, reason, at_least).shows, found.tasks)
    print_rows([_task_row(task) for task in shown], as_json, _TASK_COLUMNS)
    if found.left_to_rigs:
        tell(f"Locations that rigs are still at work on: {found.left_to_rigs}; see `stock work`.")


def left_out(*, take: Take = None, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """List what people saved and a stock-take does not hold, with the reasons."""
    clock = clock_of(opened := Ledger(ledger, create=False))
    listed = stock_takes.report(opened, take).left_out
    rows = [record_row(each.entry, clock) | as_lists([each.reason]) for each in listed]
    print_rows(rows, as_json, _LEFT_OUT_COLUMNS)


def export(file: Path, /, *, take: Take = None, ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Write a stock-take as CSV or xlsx."""
    if (ending := file.suffix.lower()[1:]) not in ("csv", "xlsx"):
        raise InputError(f"{file}: the name must end in .csv or .xlsx")
    stock_take, content = stock_takes.export(opened := Ledger(ledger, create=False), take, ending)
    write_new(file, content)
    state = f"signed by {stock_take.signed_by}" if stock_take.signed_by else "not signed"
    tell(f"{file}: {stock_take.title(clock_of(opened))}, {state}")


def sign(name: str, /, *, by: Author = "", ledger: LedgerPlace = None, as_json: AsJson = False) -> None:
    """Freeze a stock-take, and list what is unresolved."""
    signer = actor(by)
    lines = stock_takes.sign(opened := Ledger(ledger, create=False), signer, name)
    unresolved = [line for line in lines if not line.final]
    _print_lines(opened, unresolved, as_json)
    tell(f"{name} is signed by {signer.name}, with {len(unresolved)} of {len(lines)} lines unresolved")
    _tell_of_left_out(stock_takes.report(opened, name))


def _print_lines(ledger: Ledger, lines: Iterable[Line], as_json: bool) -> None:
    clock = clock_of(ledger)
    print_rows([exports.as_row(line, clock) | as_lists(line.reasons) for line in lines], as_json, _COLUMNS)


def _tell_of_left_out(report: stock_takes.Report) -> None:
    if report.left_out:
        tell(f"Saved by people, and not in it: {len(report.left_out)}; see `stock left-out`.")


def _task_row(task: Task) -> dict[str, Any]:
    return as_lists(task.reasons) | {
        "location": task.location or None,
        "zone": task.zone or None,
        "reason": task.need.value,
        "at_stake": task.at_stake,
        "items": [line.item for line in task.lines if line.item],
        "record": task.case.entry.id if task.case else None,
        "counter": task.count_list.counter if task.count_list else None,
        "is_outside": task.is_outside,
    }
