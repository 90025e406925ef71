"""Finding the tables in what a warehouse system or a spreadsheet has saved."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing import encodings
from steel_inventory.ledger.importing.cells import (
    DELIMITERS,
    Cell,
    Line,
    Number,
    Sheet,
    Unusable,
    is_workbook,
    text_sheet,
    workbook_sheets,
)
from steel_inventory.ledger.importing.headers import Layout
from steel_inventory.ledger.importing.mapping import (
    DECIMAL,
    ENCODING,
    READ,
    SHEET,
    SKIP,
    Answers,
    KeptMapping,
    Question,
    Remarks,
    Skipped,
    Unanswered,
)
from steel_inventory.ledger.importing.numbers import Numbers, is_number
from steel_inventory.ledger.importing.units import is_a_unit_word
from steel_inventory.ledger.importing.words import plain

_HEADER_WITHIN = 50
_MANGLED_CODE = re.compile(r"\d([.,]\d+)?E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)|#{3,}")
_RULE = re.compile(r"[-=_+|: ]*|`{3}\w*")
_PAGE_FOOT = re.compile(
    r"(page|pagina|pag|seite)\d+((of|de|von)\d+)?|endofreport|fimdorelatorio|findelinforme"
)


@dataclass(frozen=True)
class Row:
    sheet: str
    number: int
    line: Line

    @property
    def where(self) -> str:
        return f"sheet {self.sheet}, row {self.number}" if self.sheet else f"row {self.number}"

    def __getitem__(self, column: int | None) -> Cell:
        return self.line[column] if column is not None and column < len(self.line) else ""

    def __str__(self) -> str:
        return " | ".join(str(cell) for cell in self.line if cell)[:120]

    def name(self, what: str, column: int | None) -> str:
        """A code or a location, which must be as it was typed. It may be empty."""
        cell = self[column]
        if isinstance(cell, Unusable):
            raise InputError(f"the {what} is {cell}")
        if _MANGLED_CODE.fullmatch(str(cell)) or (isinstance(cell, Number) and not cell.shows_plainly):
            raise InputError(f"the {what} is {cell}, which a spreadsheet has mangled; format it as text")
        if "\N{REPLACEMENT CHARACTER}" in str(cell):
            raise InputError(f"the {what} '{cell}' is garbled; the file's encoding is wrong")
        return str(cell) and name_of(what, str(cell))


@dataclass(frozen=True)
class Table:
    sheet: str
    headers: tuple[str, ...]  # as written; empty where a column has none
    titles: Sequence[Row]
    rows: Sequence[Row]
    units: Row | None  # a row of units below the header

    @property
    def labels(self) -> list[str]:
        """A name for each column that no other has."""
        uses = Counter(map(plain, self.headers))
        return [
            header if plain(header) and uses[plain(header)] == 1 else f"{header} (column {number})".strip()
            for number, header in enumerate(self.headers, 1)
        ]

    def column_named(self, name: str) -> int | None:
        for index, label in enumerate(self.labels):
            if plain(name) in (plain(label), f"column{index + 1}"):
                return index
        return None

    def cells(self, column: int) -> list[Cell]:
        """The filled ones."""
        return [cell for row in self.rows if (cell := row[column])]


@dataclass
class OpenedFile:
    answers: Answers
    tables: list[Table] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)
    delimiter: str = ""  # none for a workbook
    encoding: str = "utf-8-sig"
    encoding_is_assumed: bool = False

    @property
    def mapping(self) -> KeptMapping:
        return KeptMapping(self.tables[0].headers, self.answers.merged)

    def key(self, table: Table, role: str) -> str:
        return f"{table.sheet}!{role}" if len(self.tables) > 1 else role

    def numbers(self, cells: Iterable[Cell]) -> Numbers:
        return Numbers(cells, self.answers.given.get(DECIMAL), self.answers.kept.get(DECIMAL))

    def skip(self, row: Row, why: str) -> None:
        self.remarks.skipped.append(Skipped(row.where, str(row), why))

    @contextmanager
    def reading(self, row: Row) -> Iterator[None]:
        """Notes what is wrong with a row, so that the rest is still looked at."""
        try:
            yield
        except Unanswered as unanswered:
            self.remarks.ask(unanswered.question, row.where)
        except InputError as error:
            self.remarks.faults.append(f"{row.where}: {error}")

    def check_encoding(self, texts_to_store: Iterable[Cell]) -> None:
        if self.encoding_is_assumed and (doubt := encodings.doubt_about(map(str, texts_to_store))):
            text = f"the file is not UTF-8, and {doubt}; choose the encoding"
            self.remarks.ask(Question(ENCODING, text, encodings.CHOICES))


def open_file(
    content: bytes, layout: Layout, given: dict[str, str], kept: Sequence[KeptMapping] = ()
) -> OpenedFile:
    """`kept` has the mappings of earlier imports, the newest first."""
    Answers(given).check(layout.ranks)
    if is_workbook(content):
        sheets = workbook_sheets(content)
        fitting = next((each.answers for each in kept if _has_headers(sheets, each.headers)), {})
        file = OpenedFile(Answers(given, fitting))
    else:
        file, sheet = _open_text(content, layout, given, kept)
        sheets = [sheet]
    for sheet in sheets:
        _add_table(file, sheet, layout)
    if not file.tables:
        raise InputError(f"no header row with the columns {', '.join(layout.required)}")
    if not any(table.rows for table in file.tables):
        raise InputError("no rows below the header")
    file.tables = [table for table in file.tables if table.rows]
    return file


def _open_text(
    content: bytes, layout: Layout, given: dict[str, str], kept: Sequence[KeptMapping]
) -> tuple[OpenedFile, Sheet]:
    unicode = encodings.unicode_form(content)

    @cache
    def text_in(encoding: str | None) -> str:
        return encodings.decoded(content, unicode or encoding or encodings.WESTERN)

    @cache
    def first_lines(encoding: str | None) -> dict[str, Sheet]:
        splits = {}
        for delimiter in DELIMITERS:
            with suppress(InputError):  # with another delimiter, its quotation marks may pair up
                splits[delimiter] = text_sheet(text_in(encoding), delimiter, _HEADER_WITHIN)
        return splits

    def fits(mapping: KeptMapping) -> bool:
        encoding = Answers(given, mapping.answers).to(ENCODING)
        return _has_headers(first_lines(encoding).values(), mapping.headers)

    if stated := Answers(given).to(ENCODING):
        encodings.decoded(b"?", stated)  # a misspelt name is refused even where it is not needed
    answers = Answers(given, next((each.answers for each in kept if fits(each)), {}))
    encoding = answers.to(ENCODING)
    splits = first_lines(encoding)
    delimiter = max(splits, key=lambda each: _find_header(splits[each], layout, answers)[0], default=",")
    known = unicode or encoding
    file = OpenedFile(
        answers, delimiter=delimiter, encoding=known or encodings.WESTERN, encoding_is_assumed=not known
    )
    return file, text_sheet(text_in(encoding), delimiter)


def _has_headers(sheets: Iterable[Sheet], headers: Sequence[str]) -> bool:
    def names(line: Line) -> list[str]:
        """Their order matters only where a column is known by its number alone."""
        filled = [plain(str(cell)) for cell in line if cell]
        return filled if len(set(filled)) < len(filled) or not all(headers) else sorted(filled)

    wanted = names(headers)
    return any(names(line) == wanted for sheet in sheets for line in sheet.lines[:_HEADER_WITHIN])


def _find_header(sheet: Sheet, layout: Layout, answers: Answers) -> tuple[tuple[int, int], int | None]:
    """How much the likeliest line looks like a header, and its index. Its names need not be known."""
    named = {plain(value): key.rpartition("!")[2] for key, value in answers.merged.items()}
    best: tuple[tuple[int, int], int | None] = (0, 0), None
    for index, line in enumerate(sheet.lines[:_HEADER_WITHIN]):
        names = [cell for cell in line if isinstance(cell, str) and plain(cell) and not is_number(cell)]
        roles = layout.roles_among(names) | {named.get(plain(name)) for name in names}
        required = len(roles.intersection(layout.required))
        could_be_one = len(names) >= max(2, len(layout.required)) and len(names) == sum(map(bool, line))
        # One known word proves little: "Stock" is a title, and a material may be called "Material".
        likeness = required if required >= min(2, len(layout.required)) else 0, len(names)
        if (likeness[0] or could_be_one) and likeness > best[0]:
            best = likeness, index
            if required == len(layout.required) > 1:
                break
    return best


def _add_table(file: OpenedFile, sheet: Sheet, layout: Layout) -> None:
    rows = [Row(sheet.name, number, line) for number, line in enumerate(sheet.lines, 1) if any(line)]
    if not rows:
        return
    answer = file.answers.to(SHEET + sheet.name) if sheet.name else READ
    (known_roles, _), index = _find_header(sheet, layout, file.answers)
    holds_figures = known_roles or _holds_figures(rows)
    if answer == SKIP or (answer is None and (sheet.is_hidden or not holds_figures)):
        why = (
            "the mapping leaves it out"
            if answer
            else "it is hidden"
            if sheet.is_hidden
            else "it holds no table"
        )
        file.remarks.skipped.append(Skipped(f"sheet {sheet.name}", str(rows[0]), why))
    elif index is not None:
        file.tables.append(_table(file, sheet.name, rows, index + 1, layout))
    elif sheet.name:
        text = f"the sheet {sheet.name} has no header row; give it one, or leave it out"
        file.remarks.ask(Question(SHEET + sheet.name, text, (SKIP,)))


def _holds_figures(rows: Collection[Row]) -> bool:
    """Notes have a line or two such as `Rows | 24`, and no more."""
    with_numbers = [
        row for row in rows if any(is_number(cell) or isinstance(cell, Unusable) for cell in row.line)
    ]
    widths = [sum(map(bool, row.line)) for row in with_numbers]
    is_unsplit_text = any(re.search(r";.*;.*\d", str(row)) for row in rows)
    return is_unsplit_text or max(widths, default=0) > 2 or widths.count(2) > 2


def _table(file: OpenedFile, sheet: str, rows: Sequence[Row], header_number: int, layout: Layout) -> Table:
    titles = [row for row in rows if row.number < header_number]
    header, *below = rows[len(titles) :]
    repeated = {str(row) for row in (header, *titles)}
    body: list[Row] = []
    units = None
    for row in below:
        filled = [cell for cell in row.line if cell]
        if all(isinstance(cell, str) and _RULE.fullmatch(cell) for cell in filled):
            continue
        if str(row) in repeated or (len(filled) == 1 and _PAGE_FOOT.fullmatch(plain(str(row)))):
            file.skip(row, "a page's heading or foot")
        elif not body and not units and _is_a_row_of_units(row, header, layout):
            units = row
        elif spoilt := [cell.why for cell in filled if isinstance(cell, Unusable) and cell.spoils_the_row]:
            file.remarks.faults.append(f"{row.where}: {spoilt[0]}")
        elif file.delimiter and any(row.line[len(header.line) :]):
            file.remarks.faults.append(f"{row.where}: it has more cells than the header")
        else:
            body.append(row)
    if not body:
        file.remarks.refuse_if_stopped()
    width = max(index + 1 for row in (header, *body) for index, cell in enumerate(row.line) if cell)
    return Table(sheet, tuple(str(header[index]) for index in range(width)), titles, body, units)


def _is_a_row_of_units(row: Row, header: Row, layout: Layout) -> bool:
    """It has none under a location or a code, which may well be called BAR or T."""
    texts = [str(row[column]) for column in range(len(header.line))]
    names = [
        text
        for text, above in zip(texts, header.line, strict=True)
        if layout.rank(layout.required[0], str(above)) is not None
    ]
    are_units = all(not plain(text) or is_a_unit_word(text) or text.startswith(("(", "[")) for text in texts)
    return are_units and not any(map(plain, names or texts[:1]))
