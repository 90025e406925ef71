"""The cells of a CSV file or a workbook."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any

from charset_normalizer import from_bytes

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import tidy

MAX_BYTES, MAX_ROWS = 20_000_000, 250_000
_MAX_UNPACKED_BYTES, _MAX_COLUMNS = 200_000_000, 300


@dataclass(frozen=True)
class Number:
    """A spreadsheet's number, which may show as something else."""

    value: Decimal
    shows_plainly: bool

    def __str__(self) -> str:
        return f"{self.value:f}"


@dataclass(frozen=True)
class Unusable:
    why: str
    spoils_the_row: bool = False

    def __str__(self) -> str:
        return self.why


Cell = str | Number | Unusable
Lines = Iterable[Sequence[Cell]]


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def readings(content: bytes, encoding: str | None) -> Iterator[tuple[str, Lines]]:
    """Each sheet of a workbook, or a text file split by each delimiter in use."""
    if len(content) > MAX_BYTES:
        raise InputError(f"larger than {MAX_BYTES // 10**6} MB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old .xls or a protected workbook; save it as .xlsx or CSV")
    if is_workbook(content):
        return _sheets(content)
    text = from_bytes(
        content, cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"], threshold=9
    ).best()
    if text is None:
        raise InputError(f"not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; save it as CSV UTF-8")
    return ((delimiter, _lines(str(text), delimiter)) for delimiter in ",;\t|")


def _lines(text: str, delimiter: str) -> Lines:
    try:
        for line in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True):
            yield [_from_csv(cell, delimiter, len(line)) for cell in line]
    except csv.Error as error:
        raise InputError(f"not CSV, or a quotation mark is never closed: {error}") from error


def _from_csv(cell: str, delimiter: str, columns: int) -> Cell:
    if any(part.count(delimiter) >= max(2, columns - 1) for part in cell.splitlines()[1:]):
        return Unusable("a stray quotation mark joins it to the next row", spoils_the_row=True)
    return re.sub(r'^="(.*)"$', r"\1", tidy(cell))


def _sheets(content: bytes) -> Iterator[tuple[str, Lines]]:
    from openpyxl import load_workbook

    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(part.file_size for part in parts) > _MAX_UNPACKED_BYTES:
            raise InputError(f"larger than {_MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            workbook = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # exporters often state them wrongly
                filled = 0
                lines: list[list[Cell]] = []
                for line in islice(sheet.iter_rows(), 2**20):
                    lines.append([_from_xlsx(cell) for cell in line[:_MAX_COLUMNS]])
                    if (filled := filled + any(lines[-1])) > MAX_ROWS:
                        raise InputError(f"more than {MAX_ROWS} rows")
                yield sheet.title, lines
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"not an .xlsx workbook, or damaged ({error})") from error


def _from_xlsx(cell: Any) -> Cell:
    value = cell.value
    if value is None or isinstance(value, str):
        return tidy(value or "")
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) >= 1e15:
        return Unusable(f"{value}, which a spreadsheet has mangled; format it as text")
    is_whole, shown_as = value == int(value), cell.number_format
    if is_whole and re.fullmatch("00+", shown_as):
        return f"{int(value):0{len(shown_as)}}"
    if re.search(r'%|"[^"]*[A-Za-z]|\\[A-Za-z]', shown_as):
        return Unusable(f"{value} in the format {shown_as}; give the unit a column of its own")
    return Number(Decimal(int(value) if is_whole else f"{value:.12g}"), shown_as in ("General", "0", "@"))
