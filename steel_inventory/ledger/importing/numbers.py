"""Numbers in a table whose decimal mark is not stated."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from steel_inventory.domain.errors import InputError
from steel_inventory.ledger.importing.cells import Cell, Number, Unusable
from steel_inventory.ledger.importing.mapping import DECIMAL, Question, Unanswered

_OTHER_MARK = {".": ",", ",": "."}
_SEPARATORS = " '\N{RIGHT SINGLE QUOTATION MARK}"
_WITH_A_UNIT = re.compile(r"(.*[0-9)-]) ?(%|[^\W\d_]{1,12}[23]?\.?)")
# SAP writes the minus last, and accountants write brackets.
_NEGATIVE = re.compile(r"- ?(.+)|(.+?) ?-|\((.+)\)")


def _spelling(mark: str) -> re.Pattern[str]:
    between = f"[{_OTHER_MARK[mark]}{_SEPARATORS}]"
    in_thousands = f"[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}}){{1,4}}"
    in_lakhs = f"[1-9][0-9]?(?:{between}[0-9]{{2}}){{1,3}}{between}[0-9]{{3}}"
    whole = f"[0-9]{{1,15}}|{in_thousands}{f'|{in_lakhs}' if mark == '.' else ''}|(?=[{mark}])"
    fraction = f"(?:[{mark}](?P<fraction>[0-9]{{1,20}}))?"
    return re.compile(f"[+]?(?P<whole>{whole}){fraction}(?:[eE](?P<exponent>[+-]?0*1?[0-9]))?")


_SPELLINGS = {mark: _spelling(mark) for mark in _OTHER_MARK}


class Numbers:
    """1,250 is read as the table's other numbers show. Where none does, it is asked about."""

    def __init__(self, cells: Iterable[Cell], stated_mark: str | None, kept_mark: str | None = None) -> None:
        readings = (_readings(cell)[0] for cell in cells if isinstance(cell, str))
        shown = {mark for each in readings if len(each) == 1 for mark in each}
        mark = stated_mark or (shown.pop() if len(shown) == 1 else None if shown else kept_mark)
        self._marks = {mark} if mark else set(_OTHER_MARK)
        self.mark = mark

    def read(self, what: str, cell: Cell) -> tuple[Decimal, str]:
        """The number, and the unit that is written beside it, if any."""
        if cell == "":
            raise InputError(f"the {what} is missing")
        if isinstance(cell, Number):
            return cell.value, cell.unit
        if isinstance(cell, Unusable):
            raise InputError(f"the {what} is {cell}")
        readings, unit = _readings(cell)
        values = {value for mark, value in readings.items() if mark in self._marks}
        if not values:
            despite = f" with the decimal mark '{self.mark}'" if readings else ""
            raise InputError(f"the {what} '{cell}' is not a number{despite}")
        if len(values) > 1:
            small, large = map(written, sorted(values, key=abs))
            text = f"the {what} {cell} could be {small} or {large}; choose the decimal mark"
            raise Unanswered(Question(DECIMAL, text, tuple(_OTHER_MARK)))
        return values.pop(), unit


def is_number(cell: Cell) -> bool:
    return isinstance(cell, Number) or (isinstance(cell, str) and bool(_readings(cell)[0]))


def written(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"


@lru_cache(maxsize=4096)
def _readings(cell: str) -> tuple[dict[str, Decimal], str]:
    """The value by each decimal mark with which the text is a number, and the unit after it."""
    if len(cell) > 60 or re.search("[0-9][²³¹]", cell):
        return {}, ""
    text, unit, sign = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-"), "", ""
    if match := _WITH_A_UNIT.fullmatch(text):
        text, unit = match.groups()
    if match := _NEGATIVE.fullmatch(text):
        text, sign = match[1] or match[2] or match[3], "-"
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if match := spelling.fullmatch(text):
            digits = re.sub("[^0-9]", "", match["whole"])
            readings[mark] = Decimal(f"{sign}{digits}.{match['fraction'] or 0}e{match['exponent'] or 0}")
    return readings, unit
