"""How a book's file wrote its lines. It is kept so that differences can be posted in the same terms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExportLayout:
    """The columns of one table by which the ERP finds a line again, and how the file was written."""

    headers: tuple[str, ...]
    columns: dict[str, int]  # by role
    place_columns: tuple[int, ...]  # those that say where: the bin, and its store and plant
    unit_word: str = ""  # of all its rows, where the header or a person gave one
    unit_meaning: str = ""
    delimiter: str = ","
    decimal_mark: str = "."
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Source:
    layout: int  # among its book's
    cells: tuple[str, ...]  # those of the quantity and the unit are empty
    unit: str
    pieces_in_one: float | None  # unknown for a line of 0 in a unit that cannot be converted
    exact_pieces: float = 0.0  # before rounding
