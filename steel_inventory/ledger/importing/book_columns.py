"""Proposing a book's columns from their headers and their contents, and asking where those leave a doubt."""

import re
from collections.abc import Collection

from steel_inventory.ledger.importing import headers, units
from steel_inventory.ledger.importing.columns import Columns
from steel_inventory.ledger.importing.headers import is_among, mentions
from steel_inventory.ledger.importing.mapping import NONE
from steel_inventory.ledger.importing.numbers import is_number
from steel_inventory.ledger.importing.sheets import OpenedFile, Table
from steel_inventory.ledger.importing.words import plain, vocabulary

_LIKE_A_BIN = re.compile(r"[^\W\d_]{1,3}([-./ ]?\d{1,3}){1,4}|\d\d([-.]\d\d){2}")
_UNIT_IN_A_TITLE = re.compile(
    r"(?:\b(?:in|em|en) |\(|\[|(?:unit|uom|unidade?|einheit)s?\b[:| ]+)(\w+)", re.IGNORECASE
)
_NOT_UNITS = vocabulary(
    "total, on hand, actual, atual, current, book, system, sistema, available, ist, soll, gesamt"
)
_SURE_RANK = 0


class BookColumns(Columns):
    def __init__(self, file: OpenedFile, table: Table, known_codes: Collection[str]) -> None:
        super().__init__(file, table, headers.BOOK)
        unit_answer = self.answer("unit") or ""
        is_a_unit = table.column_named(unit_answer) is None and units.is_a_unit_word(
            unit_answer.lstrip("0123456789. ")
        )
        self.stated_unit = units.stated_unit(unit_answer) if is_a_unit else None
        self.follow_answers([role for role in headers.BOOK.ranks if role != "unit" or not is_a_unit])
        if self.is_open("item"):
            self._choose_item(known_codes)
        if self.is_open("quantity"):
            self._choose_quantity()
        if self.is_open("location"):
            self._choose_location()
        if self.is_open("unit") and not self.stated_unit and "quantity" in self.chosen:
            self._choose_unit()

    def known_as(self, known: frozenset[str]) -> list[int]:
        return [column for column in self.free if is_among(self.table.headers[column], known)]

    @property
    def with_amounts(self) -> list[int]:
        """The quantity's column, and those whose numbers must have the same decimal mark."""
        others = [
            column
            for column in self.free
            if self.rank("quantity", column) is not None
            or mentions(self.table.headers[column], headers.WEIGHTS)
        ]
        return [self.chosen["quantity"], *others]

    @property
    def header_unit(self) -> str:
        word = self.unit_in_header(self.chosen["quantity"])
        return "" if plain(word) in _NOT_UNITS else word

    @property
    def unit_without_a_column(self) -> str:
        in_header = self.header_unit if "quantity" in self.chosen else ""
        return f"No column: {self.stated_unit or in_header or units.PIECES}"

    def _choose_item(self, known_codes: Collection[str]) -> None:
        named = [column for column in self.free if self.rank("item", column) is not None]
        with_codes = [
            each for each in named if any(str(cell) in known_codes for cell in self.table.cells(each))
        ]
        best = self.best("item", with_codes or named)
        self.choose("item", named if not with_codes and any(map(self._numbers_the_rows, best)) else best)

    def _numbers_the_rows(self, column: int) -> bool:
        """As `Item` does in many Portuguese and Spanish lists."""
        first = str(self.table.rows[0][column])
        return first.isdecimal() and first.lstrip("0") in ("1", "10")

    def _choose_quantity(self) -> None:
        def holds_words_only(column: int) -> bool:
            cells = self.table.cells(column)
            return bool(cells) and all(units.is_a_unit_word(str(cell)) for cell in cells)

        candidates = self.best("quantity", [column for column in self.free if not holds_words_only(column)])
        names = {plain(headers.split_unit(self.table.headers[column])[0]) for column in candidates}
        in_pieces = [each for each in candidates if units.unit_of(self.unit_in_header(each)) == units.PIECES]
        is_one_quantity_in_several_units = len(names) == 1
        self.choose("quantity", in_pieces if in_pieces and is_one_quantity_in_several_units else candidates)

    def _choose_location(self) -> None:
        candidates = self.best("location")
        if len(candidates) == 1 and self._may_be_a_store(candidates[0]):
            # Its bins may be in a column whose header is not known.
            candidates += [column for column in self._unknown() if self._may_hold_bins(column)]
        self.choose("location", candidates)

    def _may_be_a_store(self, column: int) -> bool:
        names = list(map(str, self.table.cells(column)))
        is_one_for_all = len(names) > 1 and len(set(names)) == 1 and not _LIKE_A_BIN.fullmatch(names[0])
        return self.rank("location", column) != _SURE_RANK or is_one_for_all

    def _may_hold_bins(self, column: int) -> bool:
        cells = self.table.cells(column)
        look_like_bins = 2 * sum(bool(_LIKE_A_BIN.fullmatch(str(cell))) for cell in cells) > len(cells)
        return look_like_bins or (bool(cells) and mentions(self.table.headers[column], headers.BIN_HINTS))

    def _unknown(self) -> list[int]:
        known = headers.DESCRIPTIONS | headers.REMARKS | headers.BATCHES | headers.SITES
        return [
            column
            for column in self.free
            if not is_among(self.table.headers[column], known)
            and not headers.BOOK.roles_among([self.table.headers[column]])
        ]

    def _choose_unit(self) -> None:
        named = self.best("unit", [column for column in self.free if self._holds_words(column)])
        beside = self.chosen["quantity"] + 1
        if (
            len(named) > 1
            and beside in named
            and all(self._may_be_anothers(each) for each in named if each != beside)
        ):
            named = [beside]
        unnamed = [column for column in self.free if column not in named and self._may_hold_units(column)]
        if len(named) == 1 and self.rank("unit", named[0]) == _SURE_RANK:
            self.chosen["unit"] = named[0]
            return
        if self.header_unit:  # which is the quantity's own, whatever stands beside a weight
            named, unnamed = [column for column in named if not self._may_be_anothers(column)], []
        if len(named) == 1 and not self._may_be_anothers(named[0]):
            self.chosen["unit"] = named[0]
        elif not named and len(unnamed) == 1 and self._surely_holds_units(unnamed[0]):
            self.chosen["unit"] = unnamed[0]
        elif named or unnamed:
            text = f"{self.quoted([*named, *unnamed])} may or may not be the quantity's unit"
            self.ask("unit", text, (*units.CHOICES, NONE))
        elif not self.header_unit and (title := self._title_with_a_unit()):
            self.ask("unit", f"'{title}' may give the quantity's unit", (*units.CHOICES, NONE))

    def _holds_words(self, column: int) -> bool:
        cells = self.table.cells(column)
        is_also_a_quantity = self.rank("quantity", column) is not None
        return not (is_also_a_quantity and cells and all(map(is_number, cells)))

    def _may_be_anothers(self, column: int) -> bool:
        """As `Unit` in `Quantity, Net weight, Unit`. The unit of a weight or a length is never pieces."""
        found = [units.unit_of(word) for word in set(map(str, self.table.cells(column)))]
        if any(unit and unit.is_counted for unit in found):
            return False
        return any(
            other == column - 1 or self._is_a_weight_without_a_unit(other, column)
            for other in self._other_numbers()
        )

    def _other_numbers(self) -> list[int]:
        """Columns of numbers that are not the quantity again, and no codes."""
        known = headers.SITES | headers.BATCHES
        return [
            column
            for column in self.free
            if any(map(is_number, self.table.cells(column)))
            and self.table.cells(column) != self.table.cells(self.chosen["quantity"])
            and not headers.BOOK.roles_among([self.table.headers[column]])
            and not is_among(self.table.headers[column], known)
        ]

    def _is_a_weight_without_a_unit(self, column: int, candidate: int) -> bool:
        after = column + 1
        has_a_column = after != candidate and after in self.free and self._share_of_unit_words(after) > 0.5
        return mentions(self.table.headers[column], headers.WEIGHTS) and not (
            has_a_column or self.unit_in_header(column)
        )

    def _may_hold_units(self, column: int) -> bool:
        header, words = self.table.headers[column], set(map(str, self.table.cells(column)))
        if not words or any(map(is_number, words)) or is_among(header, headers.DESCRIPTIONS):
            return False
        if mentions(
            header, headers.OTHER_MEASURES
        ):  # `Order unit` may be the quantity's if no other number is there
            is_alone = not mentions(header, headers.WEIGHTS) and not self._other_numbers()
            return is_alone and self._share_of_unit_words(column) > 0.5
        if self._share_of_unit_words(column) > 0.5:
            return True
        if column not in self._unknown():
            return False
        is_beside = column == self.chosen["quantity"] + 1
        are_abbreviations = all(word.rstrip(".").isalpha() and len(word.rstrip(".")) <= 4 for word in words)
        return (
            mentions(header, headers.UNIT_HINTS)
            or self._share_of_unit_words(column) > 0.2
            or (is_beside and are_abbreviations)
        )

    def _share_of_unit_words(self, column: int) -> float:
        # "No" is more often the opposite of yes than a number of pieces.
        words = {plain(str(cell)) for cell in self.table.cells(column)}
        return sum(units.is_a_unit_word(word) and word != "no" for word in words) / max(1, len(words))

    def _surely_holds_units(self, column: int) -> bool:
        are_single_letters = all(len(str(cell)) == 1 for cell in self.table.cells(column))
        is_next_to_it = abs(column - self.chosen["quantity"]) == 1
        found = [units.unit_of(word) for word in set(map(str, self.table.cells(column)))]
        # Away from the quantity, a column of kg alone may belong to a weight whose header is not known.
        is_placed_well = is_next_to_it or units.PIECES in found
        return (
            self._share_of_unit_words(column) > 0.5
            and is_placed_well
            and not are_single_letters
            and not mentions(self.table.headers[column], headers.OTHER_MEASURES)
            and not self._may_be_anothers(column)
        )

    def _title_with_a_unit(self) -> str | None:
        for title in self.table.titles:
            for word in (*_UNIT_IN_A_TITLE.findall(str(title)), str(title[self.chosen["quantity"]])):
                if units.is_a_unit_word(word) and units.unit_of(word) != units.PIECES:
                    return str(title)
        return None
