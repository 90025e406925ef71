"""A stock-take as CSV and as a workbook. No text of a user's can become a formula."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.domain.values import printable
from steel_inventory.ledger.reconciliation.lines import Line
from steel_inventory.ledger.reconciliation.workbooks import Row, Sheet, as_workbook

_WIDTHS = {
    "location": 16,
    "item": 22,
    "expected": 10,
    "quantity": 10,
    "difference": 11,
    "finding": 13,
    "final": 7,
}
_WIDTHS |= {"assumed": 9, "note": 60, "counted_at": 26, "counted_by": 16, "record": 38, "low": 8, "high": 8}
_STARTS_A_FORMULA = tuple("=+-@")


def as_row(line: Line, clock: SiteClock) -> dict[str, Any]:
    when = line.counted_ns and clock.shown(line.counted_ns)
    row = {name: when if name == "counted_at" else getattr(line, name) for name in _WIDTHS}
    return row | {"finding": line.finding.value}


class Export:
    """The lines as the cells that both kinds of file have."""

    def __init__(self, lines: Sequence[Line], clock: SiteClock) -> None:
        self._rows = [_cells(line, clock) for line in lines]
        self._unresolved = [row for row, line in zip(self._rows, lines, strict=True) if not line.final]

    def as_csv(self) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow(_WIDTHS)
        writer.writerows(
            [f"'{cell}" if type(cell) is str and cell.startswith(_STARTS_A_FORMULA) else cell for cell in row]
            for row in self._rows
        )
        return file.getvalue().encode("utf-8-sig")

    def as_xlsx(self, about: Sequence[str]) -> bytes:
        sheets = [Sheet("Stock-take", _WIDTHS, self._rows), Sheet("Unresolved", _WIDTHS, self._unresolved)]
        return as_workbook(
            sheets, [*about, f"{len(self._unresolved)} of {len(self._rows)} lines are unresolved"]
        )


def _cells(line: Line, clock: SiteClock) -> Row:
    """In the order of `_WIDTHS`."""
    return (
        _text_cell(line.location),
        _text_cell(line.item or ""),
        line.expected,
        line.quantity,
        line.difference,
        line.finding.value,
        "yes" if line.final else "no",
        "yes" if line.assumed else "no",
        _text_cell(line.note) if line.reasons else None,
        line.counted_ns and clock.shown(line.counted_ns),
        _text_cell(line.counted_by),
        _text_cell(line.record),
        line.low,
        line.high,
    )


def _text_cell(text: str) -> str | None:
    return printable(text) or None
