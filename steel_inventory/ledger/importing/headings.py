"""The location list's headings. One that is misread would send the arm out to the wrong side."""

import math
from collections.abc import Iterable

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.cells import Cell
from steel_inventory.ledger.importing.columns import Columns
from steel_inventory.ledger.importing.headers import mentions
from steel_inventory.ledger.importing.mapping import Unanswered
from steel_inventory.ledger.importing.sheets import Row
from steel_inventory.ledger.importing.words import vocabulary

_ROLE = "heading_deg"
_RADIANS, _DEGREES = vocabulary("rad, radians"), vocabulary("deg, degree, degrees, Grad, graus, °")
_FULL_TURN_DEG = 360.5  # 6.29 rad is a full turn, rounded up


class Headings:
    """In degrees, unless the cell or else the column's header says radians."""

    def __init__(self, columns: Columns, beside: Iterable[str]) -> None:
        """`beside` are the roles of the other numbers, which may show the decimal mark."""
        self._column = column = columns.chosen.get(_ROLE)
        if column is None:
            return
        cells, others = columns.table.cells(column), (columns.chosen.get(role) for role in beside)
        other_cells = (cell for other in others if other is not None for cell in columns.table.cells(other))
        self._numbers = columns.file.numbers([*map(_with_a_word_for_degrees, cells), *other_cells])
        self._may_be_all_radians = not any(map(self._is_beyond_a_turn_in_radians, cells))
        self._header = columns.table.headers[column]
        names_its_unit = mentions(self._header, _RADIANS | _DEGREES)
        self._unit = self._header if names_its_unit else columns.unit_in_header(column)

    def read(self, row: Row) -> float | None:
        if self._column is None or (cell := row[self._column]) in ("", "-"):
            return None
        number, unit_in_cell = self._numbers.read("heading", _with_a_word_for_degrees(cell))
        heading, unit = float(number), unit_in_cell or self._unit
        if mentions(unit, _RADIANS):
            heading = math.degrees(heading)
        elif unit and not mentions(unit, _DEGREES):
            raise InputError(f"the heading is in '{unit}'; give it in degrees or radians")
        elif not unit and self._looks_like_radians(heading):
            raise InputError(
                f"the heading {heading:g} may be in radians; "
                f"name the column '{self._header} (rad)' or '{self._header} (deg)'"
            )
        if abs(heading) > _FULL_TURN_DEG:
            raise InputError(f"the heading must be from -360 to 360 degrees, not {heading:g}")
        return heading

    def _looks_like_radians(self, heading: float) -> bool:
        """Right angles as ROS and VDA 5050 write them, or any fraction in a column of small numbers."""
        is_a_right_angle = any(abs(abs(heading) - quarters * math.pi / 2) < 0.02 for quarters in (1, 2, 3))
        return is_a_right_angle or (self._may_be_all_radians and not heading.is_integer())

    def _is_beyond_a_turn_in_radians(self, cell: Cell) -> bool:
        try:
            number, _ = self._numbers.read("heading", _with_a_word_for_degrees(cell))
        except (InputError, Unanswered):
            return False  # its own row says why
        return math.degrees(abs(number)) > _FULL_TURN_DEG


def _with_a_word_for_degrees(cell: Cell) -> Cell:
    return f"{cell[:-1].strip()} deg" if isinstance(cell, str) and cell.endswith("°") else cell
