"""The cells of a CSV file or a workbook."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, repeat
from typing import Any

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import tidy

MAX_BYTES, MAX_ROWS = 20_000_000, 250_000
DELIMITERS = ",;\t|"
_MAX_UNPACKED_BYTES, _MAX_COLUMNS, _MAX_LINES = 200_000_000, 300, 2**20
_PADDING = " \0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_AWAITS_CALCULATION = re.compile(rb'fullCalcOnLoad="(1|true)"')
_TEXT_IN_A_FORMAT = re.compile(r'"([^"]*)"|\\(.)')


@dataclass(frozen=True)
class Number:
    """A spreadsheet's number, which may show as something else."""

    value: Decimal
    shows_plainly: bool
    unit: str = ""  # what its format shows beside it

    def __str__(self) -> str:
        return f"{self.value:f} {self.unit}".strip()


@dataclass(frozen=True)
class Unusable:
    why: str
    spoils_the_row: bool = False

    def __str__(self) -> str:
        return self.why


Cell = str | Number | Unusable
Line = Sequence[Cell]


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a text file
    lines: Sequence[Line]
    is_hidden: bool = False


def is_workbook(content: bytes) -> bool:
    if len(content) > MAX_BYTES:
        raise InputError(f"larger than {MAX_BYTES // 10**6} MB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old .xls or a protected workbook; save it as .xlsx or CSV")
    return content.startswith(b"PK\x03\x04")


def text_sheet(text: str, delimiter: str, first_lines: int | None = None) -> Sheet:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    lines = ([_from_csv(cell, delimiter, len(line)) for cell in line] for line in islice(reader, first_lines))
    try:
        return Sheet("", _within_limits(lines))
    except csv.Error as error:
        raise InputError(f"not CSV, or a quotation mark is never closed: {error}") from error


def workbook_sheets(content: bytes) -> list[Sheet]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            return list(_sheets(content))
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"not an .xlsx workbook, or damaged ({error})") from error


def _within_limits(lines: Iterator[Line]) -> list[Line]:
    kept: list[Line] = []
    filled = 0
    for line in lines:
        kept.append(line)
        filled += any(line)
        if filled > MAX_ROWS + 1 or len(kept) > _MAX_LINES:
            raise InputError(f"more than {MAX_ROWS} rows")
    return kept


def _from_csv(cell: str, delimiter: str, columns: int) -> Cell:
    if any(part.count(delimiter) >= max(2, columns - 1) for part in cell.splitlines()[1:]):
        return Unusable("a stray quotation mark joins it to the next row", spoils_the_row=True)
    text = tidy(cell).strip(_PADDING)
    keeps_leading_zeros = text.startswith('="') and text.endswith('"')
    return text[2:-1] if keeps_leading_zeros else text


def _sheets(content: bytes) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise InputError(f"larger than {_MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
    parts = [name for name in archive.namelist() if "worksheets/" in name]
    has_formulas = any(_FORMULA.search(archive.read(name)) for name in parts)
    # Libraries that write formulas store 0 as their result, and ask the spreadsheet to calculate on opening.
    zero_is_a_stand_in = bool(_AWAITS_CALCULATION.search(archive.read("xl/workbook.xml")))

    def cell_of(stored: Any, written: Any) -> Cell:
        if written is not None and written.data_type == "f":
            has_no_result = stored.value is None and stored.data_type != "str"
            if has_no_result or (zero_is_a_stand_in and stored.value == 0):
                return Unusable("a formula that was never calculated; open and save it in a spreadsheet")
        return _from_xlsx(stored)

    values = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    formulas = load_workbook(io.BytesIO(content), read_only=True) if has_formulas else None
    for sheet in values.worksheets:
        written_rows = _rows(formulas[sheet.title]) if formulas else repeat(repeat(None))
        lines = (
            list(map(cell_of, stored[:_MAX_COLUMNS], written))
            for stored, written in zip(_rows(sheet), written_rows, strict=False)
        )
        yield Sheet(tidy(sheet.title), _within_limits(lines), sheet.sheet_state != "visible")


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # exporters often state them wrongly
    return sheet.iter_rows()


def _from_xlsx(cell: Any) -> Cell:
    value = cell.value
    if value is None or isinstance(value, str):
        return tidy(value or "").strip(_PADDING)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e15:
        return Unusable(f"{value}, which a spreadsheet has mangled; format it as text")
    is_whole, shown_as = value == int(value), cell.number_format
    if is_whole and value >= 0 and re.fullmatch("00+", shown_as):
        return f"{int(value):0{len(shown_as)}}"
    number = Decimal(int(value) if is_whole else f"{value:.12g}")
    for_positives = shown_as.split(";")[0]
    if "%" in _TEXT_IN_A_FORMAT.sub("", for_positives):
        return Number((number * 100).normalize(), False, "%")
    beside = "".join(quoted + escaped for quoted, escaped in _TEXT_IN_A_FORMAT.findall(for_positives)).strip()
    return Number(number, shown_as in ("General", "0", "@"), beside if re.search("[^\\W\\d]", beside) else "")
