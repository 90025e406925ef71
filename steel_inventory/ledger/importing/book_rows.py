"""The rows of one table of a book: which are stock, and how many pieces each is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.book_sources import ExportLayout, Source
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing import headers, units
from steel_inventory.ledger.importing.book_columns import BookColumns
from steel_inventory.ledger.importing.cells import Unusable
from steel_inventory.ledger.importing.mapping import (
    READ,
    ROW,
    SKIP,
    UNIT_WORD,
    Question,
    Unanswered,
)
from steel_inventory.ledger.importing.numbers import is_number, written
from steel_inventory.ledger.importing.sheets import Row
from steel_inventory.ledger.importing.totals import Totals
from steel_inventory.ledger.importing.units import PIECES, Unit


@dataclass(frozen=True)
class StockRow:
    """One row, before its repeats are added and it is rounded."""

    row: Row
    location: str
    code: str
    amount: Decimal
    unit: Unit
    pieces: Decimal
    source: Source
    stores: tuple[str, ...]
    batch: tuple[str, ...]
    columns: BookColumns


class TableReader:
    def __init__(
        self,
        columns: BookColumns,
        number: int,
        articles: Mapping[str, Article],
        known_locations: Collection[str],
    ) -> None:
        self._columns, self._file, self._table = columns, columns.file, columns.table
        self._chosen, self._articles, self._known_locations = columns.chosen, articles, known_locations
        self._stores = columns.known_as(headers.STORES | headers.SITES)
        self._batches = columns.known_as(headers.BATCHES)
        self._header_unit = columns.header_unit
        # What the ERP needs to find a line again, in the book's own order.
        self._carried = sorted([*self._stores, *self._batches, *self._chosen.values()])
        self._identifying = set(self._carried) - {self._chosen["quantity"], self._chosen.get("unit")}
        self._number = number
        self._headers = tuple(self._table.headers[column] for column in self._carried)
        self._totals = Totals(articles, known_locations)
        self._meaning_of = cache(self._meaning)
        self.numbers = self._file.numbers(
            cell for each in columns.with_amounts for cell in self._table.cells(each)
        )
        self.unit_words: dict[str, str] = {}

    @property
    def layout(self) -> ExportLayout:
        places = [
            *self._stores,
            *(self._chosen[role] for role in ("store", "location") if role in self._chosen),
        ]
        fixed_word = str(self._columns.stated_unit or self._header_unit)
        return ExportLayout(
            self._headers,
            {role: self._carried.index(column) for role, column in self._chosen.items()},
            tuple(map(self._carried.index, places)),
            fixed_word,
            self.unit_words.get(fixed_word, fixed_word),
            self._file.delimiter or ",",
            self.numbers.mark or ("," if self._file.delimiter == ";" else "."),
            self._file.encoding,
        )

    def read(self) -> list[StockRow]:
        texts = (
            cell
            for column in self._carried
            if column != self._chosen["quantity"]
            for cell in self._table.cells(column)
        )
        self._file.check_encoding([*self._headers, *texts])
        self._check_titles()
        self._note_stock_held_back()
        stock = []
        for row in self._table.rows:
            with self._file.reading(row):
                if self._is_stock(row) and (each := self._stock(row)):
                    stock.append(each)
        return stock

    def _check_titles(self) -> None:
        for row in self._table.titles:
            if (
                row[self._chosen["location"]]
                and row[self._chosen["item"]]
                and is_number(row[self._chosen["quantity"]])
            ):
                with self._file.reading(row):
                    self._skip_or_ask(
                        row,
                        str(row[self._chosen["location"]]),
                        "stands above the header, but looks like stock",
                    )

    def _note_stock_held_back(self) -> None:
        for column in self._columns.known_as(headers.HELD_BACK):
            if any(str(cell).strip("0.,") for cell in self._table.cells(column)):
                self._file.remarks.notes.append(
                    f"the stock in the column '{self._table.labels[column]}' is not in the quantity, "
                    "so a count will find it as over"
                )

    def _is_stock(self, row: Row) -> bool:
        cells = [row[self._chosen[role]] for role in headers.BOOK.required]
        if any(isinstance(cell, Unusable) for cell in cells[:2]):
            return True
        location, code = str(cells[0]), str(cells[1])
        amount = self.numbers.read("quantity", cells[2])[0] if is_number(cells[2]) else None
        verdict = self._totals.judge(location, code, amount, row.line)
        if verdict == "total":
            self._skip_total(row, amount)
            return False
        if verdict == "doubtful":
            return self._skip_or_ask(row, f"{location} {code}", "may be a total", READ)
        if not any(cells):
            if any(is_number(cell) or isinstance(cell, Unusable) for cell in row.line):
                return self._skip_or_ask(row, str(row), "has no location, item or quantity")
            self._file.skip(row, "a remark")
            return False
        is_a_location = location in self._known_locations or (
            " " not in location and any(map(str.isalnum, location))
        )
        if not any(cells[1:]) and not is_a_location:
            return self._skip_or_ask(row, location, "has no quantity: a remark, or an empty location?", READ)
        return True

    def _skip_total(self, row: Row, amount: Decimal | None) -> None:
        self._file.skip(row, "a total")
        is_last = row is self._table.rows[-1]
        is_comparable = len(set(self.unit_words.values())) <= 1 and not self._file.remarks.stop_the_import
        if is_last and is_comparable and amount and not self._totals.sums_up_earlier_rows(amount):
            self._file.remarks.notes.append(
                f"{row.where} gives a total of {written(amount)}, but the rows add up to "
                f"{written(self._totals.sum)}"
            )

    def _skip_or_ask(self, row: Row, label: str, doubt: str, *other_choices: str) -> bool:
        answer = self._file.answers.to(ROW + label)
        if answer == SKIP:
            self._file.skip(row, "the mapping leaves it out")
        elif answer not in other_choices:
            raise Unanswered(Question(ROW + label, f"'{label}' {doubt}", (SKIP, *other_choices)))
        return answer != SKIP

    def _stock(self, row: Row) -> StockRow | None:
        chosen = self._chosen
        location, code = (
            name_of("location", row.name("location", chosen["location"])),
            row.name("item", chosen["item"]),
        )
        is_empty = not code and not row[chosen["quantity"]]
        amount, beside = (
            (Decimal(0), "") if is_empty else self.numbers.read("quantity", row[chosen["quantity"]])
        )
        self._totals.add(location, code, amount)
        if "store" in chosen:
            location = name_of(
                "location", f"{name_of('store', row.name('store', chosen['store']))}/{location}"
            )
        article = self._articles.get(name_of("item", code) if amount else code, Article(code, ""))
        try:
            word, unit = self._unit(row.name("unit", chosen.get("unit")), beside)
            if unit is None:
                self._file.skip(row, f"the mapping leaves out the unit '{word}'")
                return None
            pieces_in_one: Decimal | None = unit.pieces_in_one(article)
        except (InputError, Unanswered):
            if amount:
                raise
            word, unit, pieces_in_one = str(row[chosen.get("unit")]), PIECES, None  # none is none in any unit
        cells = tuple(str(row[each]) if each in self._identifying else "" for each in self._carried)
        source = Source(self._number, cells, word, float(pieces_in_one) if pieces_in_one else None)
        stores, batch = (tuple(str(row[column]) for column in each) for each in (self._stores, self._batches))
        pieces = amount * (pieces_in_one or 0)
        return StockRow(row, location, code, amount, unit, pieces, source, stores, batch, self._columns)

    def _unit(self, in_column: str, beside_the_number: str) -> tuple[str, Unit | None]:
        stated = self._columns.stated_unit
        words = [word for word in (in_column, beside_the_number, "" if stated else self._header_unit) if word]
        if not words:
            return (str(stated), stated) if stated else ("", PIECES)
        if len(set(map(self._meaning_of, words))) > 1:
            raise InputError(
                f"the quantity is said to be in {' and in '.join(words)}; map the unit to the right one"
            )
        return words[0], self._meaning_of(words[0])

    def _meaning(self, word: str) -> Unit | None:
        """None for a unit that is left out."""
        answer = self._file.answers.to(UNIT_WORD + word)
        unit = None if answer == SKIP else units.stated_unit(answer) if answer else units.unit_of(word)
        if not (answer or unit):
            column = self._columns.labels.get("unit" if word != self._header_unit else "quantity", "quantity")
            text = f"the unit '{word}' in the column '{column}' is not known"
            raise Unanswered(Question(UNIT_WORD + word, text, (*units.CHOICES, SKIP)))
        self.unit_words[word] = str(unit or SKIP)
        return unit
