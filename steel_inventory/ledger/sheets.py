"""Tables as warehouse systems and spreadsheets save them, read into named cells."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from charset_normalizer import from_bytes

from steel_inventory.errors import InputError
from steel_inventory.ledger.values import name_of, tidy

MAX_BYTES = 20_000_000
_MAX_UNPACKED_BYTES = 200_000_000
_MAX_ROWS, _MAX_COLUMNS, _HEADER_WITHIN = 250_000, 300, 50
_FAULTS_SHOWN = 10
_MANGLED_CODE = re.compile(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)")

Cell = str | Decimal | ValueError  # a spreadsheet's number is a Decimal; a cell of no use says why


@dataclass(frozen=True)
class Layout:
    """Each column's accepted headers. The first is its own name, which wins over the others."""

    headers: Mapping[str, Sequence[str]]
    required: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    number: int
    cells: Mapping[str, Cell]
    fault: str = ""

    def text(self, column: str) -> str:
        cell = self.cells.get(column, "")
        if isinstance(cell, ValueError) or _MANGLED_CODE.fullmatch(text := str(cell)):
            raise InputError(f"the {column} is '{cell}', which a spreadsheet has mangled; format it as text")
        return text and name_of(column, text)


def read_rows(content: bytes, layout: Layout, encoding: str | None = None) -> list[Row]:
    if len(content) > MAX_BYTES:
        raise InputError(f"larger than {MAX_BYTES // 10**6} MB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old .xls or a protected workbook; save it as .xlsx or CSV")
    is_workbook = content.startswith(b"PK\x03\x04")
    try:
        readings = _sheets(content) if is_workbook else _by_each_delimiter(content, encoding)
        tables = {
            name: rows for name, lines in readings if (rows := _below_header(lines, layout)) is not None
        }
    except csv.Error as error:
        raise InputError(f"not CSV: {error}") from error
    if not tables:
        raise InputError(f"no header row with the columns {', '.join(layout.required)}")
    filled = {name: rows for name, rows in tables.items() if rows}
    if not filled:
        raise InputError("no rows below the header")
    if is_workbook and len(filled) > 1:
        raise InputError(f"the sheets {' and '.join(filled)} both hold such a table; keep one")
    return next(iter(filled.values()))


def refuse(faults: Sequence[tuple[int, str]]) -> None:
    if faults:
        lines = [f"row {number}: {fault}" for number, fault in faults[:_FAULTS_SHOWN]]
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] * (len(faults) > _FAULTS_SHOWN)
        raise InputError("\n  ".join(["nothing was imported", *lines, *more]))


def _by_each_delimiter(
    content: bytes, encoding: str | None
) -> Iterator[tuple[str, Iterable[Sequence[Cell]]]]:
    text = from_bytes(
        content, cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"], threshold=9
    ).best()
    if text is None:
        raise InputError(f"not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; save it as CSV UTF-8")
    for delimiter in ",;\t|":
        lines = csv.reader(io.StringIO(str(text), newline=""), delimiter=delimiter, skipinitialspace=True)
        yield delimiter, ([_from_csv(cell) for cell in line] for line in lines)


def _from_csv(cell: str) -> Cell:
    if cell.count("\n") > 1 and re.search(r"[,;\t|].*\n", cell):
        return ValueError("several rows, run together by a quotation mark that is never closed")
    return re.sub(r'^="(.*)"$', r"\1", tidy(cell))


def _sheets(content: bytes) -> Iterator[tuple[str, Iterable[Sequence[Cell]]]]:
    from openpyxl import load_workbook

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > _MAX_UNPACKED_BYTES
        ):
            raise InputError(f"larger than {_MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # type: ignore[attr-defined]  # exporters often state them wrongly
                lines = islice(sheet.iter_rows(), _MAX_ROWS + _HEADER_WITHIN + 1)
                yield sheet.title, [[_from_xlsx(cell) for cell in line[:_MAX_COLUMNS]] for line in lines]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"not an .xlsx workbook, or cut off ({error})") from error


def _from_xlsx(cell: Any) -> Cell:
    value = cell.value
    if value is None or isinstance(value, str):
        return tidy(value or "")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return ValueError(value)
    if value == int(value) and re.fullmatch("00+", cell.number_format):
        return f"{int(value):0{len(cell.number_format)}}"
    if abs(value) >= 1e15:
        return ValueError(value)
    return Decimal(int(value) if value == int(value) else f"{value:.12g}")


def _below_header(lines: Iterable[Sequence[Cell]], layout: Layout) -> list[Row] | None:
    numbered = enumerate(lines, 1)
    for number, header in islice(numbered, _HEADER_WITHIN):
        if (columns := _columns(header, layout, number)) is not None:
            break
    else:
        return None
    rows = []
    for number, line in numbered:
        if len(rows) == _MAX_ROWS:
            raise InputError(f"more than {_MAX_ROWS} rows")
        cells = {name: line[index] if index < len(line) else "" for name, index in columns.items()}
        if line != header and any(cell != "" for cell in cells.values()):
            spilled = any(cell != "" and isinstance(cell, str) for cell in line[len(header) :])
            runs_on = next((str(c) for c in line if isinstance(c, ValueError) and "quotation" in str(c)), "")
            rows.append(Row(number, cells, runs_on or "it has more cells than the header" * spilled))
    return rows


def _columns(header: Sequence[Cell], layout: Layout, number: int) -> dict[str, int] | None:
    names = [_plain(str(cell)) for cell in header]
    found = {}
    for column, (own, *others) in layout.headers.items():
        for wanted in ([own], others):
            if indices := [index for index, name in enumerate(names) if name in map(_plain, wanted)]:
                found[column] = indices
                break
    if not set(layout.required) <= set(found):
        return None
    for column, indices in found.items():
        if len(indices) > 1:
            both = " and ".join(f"'{header[index]}'" for index in indices)
            raise InputError(f"row {number}: {both} could each be the {column}; name one '{column}'")
    return {column: indices[0] for column, indices in found.items()}


def _plain(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())
