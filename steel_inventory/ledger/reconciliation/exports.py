"""A stock-take as CSV and as a workbook. No text of a user's can become a formula."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.reconciliation.lines import Line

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


def as_row(line: Line, clock: SiteClock) -> dict[str, Any]:
    when = line.counted_ns and clock.shown(line.counted_ns)
    row = {name: when if name == "counted_at" else getattr(line, name) for name in _WIDTHS}
    return row | {"finding": line.finding.value}


def as_csv(lines: Sequence[Line], clock: SiteClock) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(_WIDTHS)
    for cells in (_cells(line, clock) for line in lines):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell for cell in cells
        )
    return file.getvalue().encode("utf-8-sig")


def as_xlsx(lines: Sequence[Line], about: Sequence[str], clock: SiteClock) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)

    def append(sheet: Any, values: Sequence[Any], bold: bool = False) -> None:
        cells = [WriteOnlyCell(sheet, value) for value in values]
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"
            if bold:
                cell.font = Font(bold=True)
        sheet.append(cells)

    unresolved = [line for line in lines if not line.final]
    for title, chosen in (("Stock-take", lines), ("Unresolved", unresolved)):
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        for column, width in enumerate(_WIDTHS.values(), 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
        append(sheet, list(_WIDTHS), bold=True)
        for line in chosen:
            append(sheet, _cells(line, clock))
    sheet = workbook.create_sheet("About")
    for text in (*about, f"{len(unresolved)} of {len(lines)} lines are unresolved"):
        append(sheet, [text])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _cells(line: Line, clock: SiteClock) -> list[Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "".join(filter(str.isprintable, value)) or None if isinstance(value, str) else value

    return [plain(value) for value in as_row(line, clock).values()]
