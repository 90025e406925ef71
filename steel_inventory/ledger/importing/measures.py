"""Sizes, weights and positions in the catalogue and the location list, in the unit that their role names."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.columns import Columns
from steel_inventory.ledger.importing.sheets import Row
from steel_inventory.ledger.importing.units import unit_of
from steel_inventory.ledger.importing.words import plain, words_of


class Measures:
    def __init__(self, columns: Columns, units: Mapping[str, str]) -> None:
        """`units` gives the unit of each role that holds numbers."""
        self._columns, self._units = columns, units
        self.roles = [role for role in units if role in columns.chosen]
        cells = (cell for role in self.roles for cell in columns.table.cells(columns.chosen[role]))
        self._numbers = columns.file.numbers(cells)

    def read(self, row: Row, role: str) -> Decimal | None:
        column = self._columns.chosen.get(role)
        if column is None or row[column] in ("", "-"):
            return None
        value, beside = self._numbers.read(role, row[column])
        wanted = self._units[role]
        is_a_ratio = (
            "_per_" in role and self._columns.rank(role, column) == 0
        )  # kg/piece, whose "piece" is no unit
        word = beside or ("" if is_a_ratio else self._columns.unit_in_header(column))
        if not word or plain(word) == plain(wanted):
            return value
        unit, wanted_unit = unit_of(word), unit_of(wanted)
        if not unit or not wanted_unit or unit.measure != wanted_unit.measure:
            raise InputError(f"the {role} is in '{word}', which cannot be converted to {wanted}")
        return value * unit.factor / wanted_unit.factor

    def leave_out_those_without_a_unit(self, roles: Sequence[str]) -> None:
        """A bare `Length` may hold metres or millimetres. It is read only if a person maps it."""
        for role in roles:
            column = self._columns.chosen.get(role)
            if column is None or self._columns.answer(role):
                continue
            names_its_unit = self._units[role] in words_of(self._columns.table.headers[column])
            if not (names_its_unit or self._columns.unit_in_header(column)):
                del self._columns.chosen[role]
