"""Numbers in a table whose decimal mark is not stated."""

import re
from collections.abc import Iterable
from decimal import Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.cells import Cell, Number, Unusable

_OTHER_MARK = {".": ",", ",": "."}


class Numbers:
    """1,250 is read as the table's other numbers show. Where none does, it is refused."""

    def __init__(self, cells: Iterable[Cell], decimal_mark: str | None = None) -> None:
        readings = (_readings(cell) for cell in cells if isinstance(cell, str))
        shown = {mark for each in readings if len(each) == 1 for mark in each}
        self._marks = {decimal_mark} if decimal_mark else shown if len(shown) == 1 else set(_OTHER_MARK)

    def read(self, what: str, cell: Cell) -> Decimal:
        if cell == "":
            raise InputError(f"the {what} is missing")
        if str(cell).startswith(("-", "\N{MINUS SIGN}", "(")) or str(cell).endswith("-"):
            raise InputError(f"the {what} {cell} is negative")
        if isinstance(cell, Number):
            return cell.value
        if isinstance(cell, Unusable):
            raise InputError(f"the {what} is {cell}")
        values = {value for mark, value in _readings(cell).items() if mark in self._marks}
        if not values:
            raise InputError(f"the {what} '{cell}' is not a number")
        if len(values) > 1:
            small, large = (f"{value.normalize():f}" for value in sorted(values))
            raise InputError(
                f"the {what} {cell} could be {small} or {large}; choose the decimal mark (--decimal)"
            )
        return values.pop()


def _readings(text: str) -> dict[str, Decimal]:
    """The value by each decimal mark with which the text is a number."""
    readings = {}
    for mark, other in _OTHER_MARK.items():
        grouped = rf"[1-9][0-9]{{0,2}}(?:[{other} '\N{{RIGHT SINGLE QUOTATION MARK}}][0-9]{{3}}){{1,4}}"
        if match := re.fullmatch(rf"\+?([0-9]{{1,15}}|{grouped})(?:[{mark}]([0-9]{{1,20}}))?", text):
            readings[mark] = Decimal(f"{re.sub('[^0-9]', '', match[1])}.{match[2] or 0}")
    return readings
