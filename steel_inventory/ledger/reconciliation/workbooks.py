"""Large tables as an xlsx workbook, in which all text is stored as text.

openpyxl makes the workbook with its headers and styles. It needs 30 times as long for a row as working out
the line does, so the rows themselves are put into its sheets as XML.
"""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

Row = Sequence[str | int | None]  # texts hold only printable characters
_END_OF_ROWS = b"</sheetData>"
_STARTS_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_TEXT = 32767
_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Sheet:
    title: str
    widths: Mapping[str, int]  # by header
    rows: Sequence[Row]


def as_cell_text(text: str) -> str:
    """A spreadsheet would read _x000D_ as the character of that number."""
    return _STARTS_AN_ESCAPE.sub("_x005F_", text)[:_LONGEST_TEXT]


def as_workbook(sheets: Sequence[Sheet], about: Sequence[str]) -> bytes:
    """`about` are the lines of a last sheet."""
    outline, text_style = _outline(sheets, about)
    by_part = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(sheets, 1)}
    file = io.BytesIO()
    with ZipFile(outline) as parts, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as workbook:
        for name in parts.namelist():
            start, end_of_rows, rest = parts.read(name).partition(_END_OF_ROWS)
            with workbook.open(name, "w") as part:
                part.write(start)
                for xml in _rows_as_xml(by_part[name], text_style) if name in by_part else ():
                    part.write(xml.encode())
                part.write(end_of_rows + rest)
    return file.getvalue()


def _outline(sheets: Sequence[Sheet], about: Sequence[str]) -> tuple[io.BytesIO, int]:
    """The workbook without its rows, and the number of its style for text."""
    from openpyxl import Workbook
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    *tables, last = (workbook.create_sheet(title) for title in (*(each.title for each in sheets), "About"))

    def text_cell(text: str, is_bold: bool = False) -> Cell:
        cell = WriteOnlyCell(last, as_cell_text(text))
        cell.data_type, cell.number_format = "s", "@"
        if is_bold:
            cell.font = Font(bold=True)
        return cell

    for table, sheet in zip(tables, sheets, strict=True):
        table.freeze_panes = "A2"
        for column, width in enumerate(sheet.widths.values(), 1):
            table.column_dimensions[get_column_letter(column)].width = width
        table.append([text_cell(header, is_bold=True) for header in sheet.widths])
    for text in about:
        last.append([text_cell(text)])
    text_style, file = text_cell("").style_id, io.BytesIO()
    workbook.save(file)
    return file, text_style


def _rows_as_xml(sheet: Sheet, text_style: int) -> Iterator[str]:
    from openpyxl.utils import get_column_letter

    starts = [f'<c r="{get_column_letter(column)}' for column in range(1, len(sheet.widths) + 1)]

    @lru_cache(maxsize=4096)
    def after_its_address(value: str | int) -> str:
        if not isinstance(value, str):
            return f'"><v>{value}</v></c>'
        spaces, text = ' xml:space="preserve"' * (value != value.strip()), escape(as_cell_text(value))
        return f'" s="{text_style}" t="inlineStr"><is><t{spaces}>{text}</t></is></c>'

    def row_as_xml(number: str, row: Row) -> str:
        cells = [
            f"{start}{number}{after_its_address(value)}"
            for start, value in zip(starts, row, strict=True)
            if value is not None
        ]
        return f'<row r="{number}">{"".join(cells)}</row>'

    for first in range(0, len(sheet.rows), _ROWS_AT_ONCE):
        numbered = enumerate(sheet.rows[first : first + _ROWS_AT_ONCE], first + 2)
        yield "".join(row_as_xml(str(number), row) for number, row in numbered)
