"""Finding the table in what a warehouse system or a spreadsheet has saved."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing.cells import (
    MAX_ROWS,
    Cell,
    Lines,
    Number,
    Unusable,
    is_workbook,
    readings,
)

_HEADER_WITHIN, _FAULTS_SHOWN = 50, 10
_MANGLED_CODE = re.compile(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)")


@dataclass(frozen=True)
class Layout:
    headers: Mapping[str, str]  # for each column, the headers that it may have, between commas
    required: tuple[str, ...]
    # A column that must not be overlooked, whatever its header, is known by the words in it.
    words: Mapping[str, Collection[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    number: int
    cells: Mapping[str, Cell]
    fault: str = ""

    def text(self, column: str) -> str:
        cell = self.cells.get(column, "")
        if isinstance(cell, Unusable):
            raise InputError(f"the {column} is {cell}")
        if _MANGLED_CODE.fullmatch(str(cell)) or (isinstance(cell, Number) and not cell.shows_plainly):
            raise InputError(f"the {column} is {cell}, which a spreadsheet has mangled; format it as text")
        return str(cell) and name_of(column, str(cell))


def read_rows(content: bytes, layout: Layout, encoding: str | None = None) -> list[Row]:
    found = {name: _table(lines, layout, is_workbook(content)) for name, lines in readings(content, encoding)}
    if all(rows is None for rows in found.values()):
        raise InputError(f"no header row with the columns {', '.join(layout.required)}")
    filled = {name: rows for name, rows in found.items() if rows}
    if not filled:
        raise InputError("no rows below the header")
    if is_workbook(content) and len(filled) > 1:
        raise InputError(f"the sheets {' and '.join(filled)} both hold such a table; keep one")
    return next(iter(filled.values()))


def refuse(faults: Sequence[tuple[int, str]]) -> None:
    if faults:
        lines = [f"row {number}: {fault}" for number, fault in faults[:_FAULTS_SHOWN]]
        more = [f"and {len(faults) - _FAULTS_SHOWN} more"] * (len(faults) > _FAULTS_SHOWN)
        raise InputError("\n  ".join(["nothing was imported", *lines, *more]))


def _table(lines: Lines, layout: Layout, cells_cannot_spill: bool) -> list[Row] | None:
    numbered = enumerate(lines, 1)
    for number, header in islice(numbered, _HEADER_WITHIN):
        if (columns := _columns(header, layout, number)) is not None:
            break
    else:
        return None
    body = list(islice(((n, line) for n, line in numbered if any(line) and line != header), MAX_ROWS + 1))
    if len(body) > MAX_ROWS:
        raise InputError(f"more than {MAX_ROWS} rows")
    for column in layout.words.keys() - columns.keys():
        for index in sorted(
            set(range(max((len(line) for _, line in body), default=0))) - set(columns.values())
        ):
            filled = [_plain(str(line[index])) for _, line in body if index < len(line) and line[index]]
            name = str(header[index]) if index < len(header) else ""
            if 2 * sum(word in layout.words[column] for word in filled) > len(filled):
                if column in columns or re.search("weight|gewicht|poids|price|volume", name, re.IGNORECASE):
                    raise InputError(
                        f"row {number}: '{name}' may not be the quantity's {column}; "
                        f"name the right one '{column}', or remove it"
                    )
                columns[column] = index

    rows = []
    for number, line in body:
        cells = {name: line[index] if index < len(line) else "" for name, index in columns.items()}
        faults = [cell.why for cell in line if isinstance(cell, Unusable) and cell.spoils_the_row]
        if any(line[len(header) :]) and not cells_cannot_spill:
            faults.append("it has more cells than the header")
        if faults or any(cells.values()):
            rows.append(Row(number, cells, "".join(faults[:1])))
    return rows


def _columns(header: Sequence[Cell], layout: Layout, number: int) -> dict[str, int] | None:
    found: dict[str, list[int]] = {}
    for column, accepted in layout.headers.items():
        wanted = {_plain(name) for name in accepted.split(",")}
        if indices := [index for index, cell in enumerate(header) if _plain(str(cell)) in wanted]:
            found[column] = indices
    if not set(layout.required) <= set(found):
        return None
    for column, indices in found.items():
        if len(indices) > 1:
            both = " and ".join(f"'{header[index]}'" for index in indices)
            raise InputError(f"row {number}: {both} could each be the {column}; rename the one that is not")
    return {column: indices[0] for column, indices in found.items()}


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
