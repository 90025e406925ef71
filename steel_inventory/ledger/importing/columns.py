"""Which column has which role: by a person's answer, or else by its header."""

from collections.abc import Iterator, Sequence

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.headers import Layout, split_unit
from steel_inventory.ledger.importing.mapping import NONE, SHEET, SKIP, Question
from steel_inventory.ledger.importing.sheets import OpenedFile, Table
from steel_inventory.ledger.importing.words import plain


class Columns:
    def __init__(self, file: OpenedFile, table: Table, layout: Layout) -> None:
        self.file, self.table, self._layout = file, table, layout
        self.chosen: dict[str, int] = {}
        self.is_settled = True
        self._answered: set[str] = set()

    def answer(self, role: str) -> str | None:
        return self.file.answers.to(f"{self.table.sheet}!{role}", role)

    def follow_answers(self, roles: Sequence[str]) -> None:
        for role in roles:
            answer = self.answer(role)
            if answer is None:
                continue
            column = self.table.column_named(answer)
            if column in self.chosen.values():
                raise InputError(f"the column '{answer}' cannot be the {role} and something else")
            if column is not None:
                self.chosen[role] = column
            elif answer != NONE or role in self._layout.required:
                is_for_another_sheet = any(each.column_named(answer) is not None for each in self.file.tables)
                if is_for_another_sheet:
                    continue
                raise InputError(
                    f"there is no column '{answer}' for the {role}; the columns are "
                    f"{', '.join(self.table.labels)}"
                )
            self._answered.add(role)

    def is_open(self, role: str) -> bool:
        return role not in self._answered and role not in self.chosen

    @property
    def free(self) -> list[int]:
        return [column for column in range(len(self.table.headers)) if column not in self.chosen.values()]

    def rank(self, role: str, column: int) -> int | None:
        return self._layout.rank(role, self.table.headers[column])

    def best(self, role: str, among: Sequence[int] | None = None) -> list[int]:
        """The free columns whose headers are of the best rank that any has."""
        ranks = {column: self.rank(role, column) for column in (self.free if among is None else among)}
        best = min((rank for rank in ranks.values() if rank is not None), default=None)
        return [column for column, rank in ranks.items() if rank is not None and rank == best]

    def choose(self, role: str, candidates: Sequence[int]) -> None:
        if len(candidates) == 1:
            self.chosen[role] = candidates[0]
        elif candidates:
            self.ask(role, f"{self.quoted(candidates)} could each be the {role}")
        elif role in self._layout.required:
            self.ask(role, f"no header is known as the {role}")

    def note_those_not_read(self) -> None:
        if unread := [column for column in self.free if self.table.cells(column)]:
            self.file.remarks.notes.append(f"not read: {self.quoted(unread)}")

    def ask(self, role: str, text: str, other_choices: Sequence[str] = ()) -> None:
        self.is_settled = False
        sheet = self.table.sheet
        if len(self.file.tables) > 1 and not self._layout.roles_among(self.table.headers):
            leave_out = Question(
                SHEET + sheet, f"the sheet {sheet} has other headers; map them, or leave it out", (SKIP,)
            )
            self.file.remarks.ask(leave_out)
        none = () if role in self._layout.required or other_choices else (NONE,)
        choices = (*(self.table.labels[column] for column in self.free), *other_choices, *none)
        self.file.remarks.ask(
            Question(self.file.key(self.table, role), text, choices), sheet and f"sheet {sheet}"
        )

    def quoted(self, columns: Sequence[int]) -> str:
        return " and ".join(f"'{self.table.labels[column]}'" for column in columns)

    def unit_in_header(self, column: int) -> str:
        """In the header itself, or in a row of units below it."""
        below = str(self.table.units[column]).strip("()[]") if self.table.units else ""
        return below if plain(below) else split_unit(self.table.headers[column])[1]

    @property
    def labels(self) -> dict[str, str]:
        roles = [role for role in self._layout.ranks if role in self.chosen]
        return {role: self.table.labels[self.chosen[role]] for role in roles}


def settled_by_headers(file: OpenedFile, layout: Layout) -> Iterator[Columns]:
    """The columns of each table about which no question is left."""
    for table in file.tables:
        columns = Columns(file, table, layout)
        columns.follow_answers(list(layout.ranks))
        for role in filter(columns.is_open, layout.ranks):
            columns.choose(role, columns.best(role))
        if columns.is_settled:
            yield columns
