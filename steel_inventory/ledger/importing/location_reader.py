"""From a file of the site's locations to their list."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import FARTHEST_M, Location
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing import headers
from steel_inventory.ledger.importing.cells import Cell
from steel_inventory.ledger.importing.columns import Columns, settled_by_headers
from steel_inventory.ledger.importing.headers import mentions
from steel_inventory.ledger.importing.mapping import KeptMapping, Remarks, Unanswered
from steel_inventory.ledger.importing.measures import Measures
from steel_inventory.ledger.importing.sheets import Row, open_file
from steel_inventory.ledger.importing.totals import is_only_a_total
from steel_inventory.ledger.importing.words import vocabulary

_UNITS = {"x_m": "m", "y_m": "m", "shelf_height_m": "m"}
_RADIANS, _DEGREES = vocabulary("rad, radians"), vocabulary("deg, degrees, Grad, graus")
_HIGHEST_M = 50  # no rack is higher
_FULL_TURN_DEG = 360.5  # 6.29 rad is a full turn, rounded up


@dataclass(frozen=True)
class LocationReading:
    locations: Sequence[Location]
    mapping: KeptMapping
    remarks: Remarks


class _Headings:
    """In degrees, unless the column's header or the cell says radians."""

    def __init__(self, columns: Columns) -> None:
        self._column = column = columns.chosen.get("heading_deg")
        cells = [] if column is None else columns.table.cells(column)
        self._numbers = columns.file.numbers(_without_degree_sign(cell) for cell in cells)
        self._may_be_all_radians = not any(map(self._is_beyond_a_turn_in_radians, cells))
        self._header = "" if column is None else columns.table.headers[column]
        self._unit = "" if column is None else f"{self._header} {columns.unit_in_header(column)}"

    def read(self, row: Row) -> float | None:
        if self._column is None or (cell := row[self._column]) in ("", "-"):
            return None
        number, beside = self._numbers.read("heading", _without_degree_sign(cell))
        heading, unit = float(number), f"{self._unit} {beside}"
        if mentions(unit, _RADIANS):
            heading = math.degrees(heading)
        elif not (mentions(unit, _DEGREES) or "°" in f"{unit}{cell}") and self._looks_like_radians(heading):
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
            number, _ = self._numbers.read("heading", _without_degree_sign(cell))
        except (InputError, Unanswered):
            return False  # its own row says why
        return math.degrees(abs(number)) > _FULL_TURN_DEG


def _without_degree_sign(cell: Cell) -> Cell:
    return cell.removesuffix("°").strip() if isinstance(cell, str) else cell


def read_locations(
    content: bytes, answers: Mapping[str, str], kept: Sequence[KeptMapping] = ()
) -> LocationReading:
    file = open_file(content, headers.LOCATION_LIST, dict(answers), kept)
    locations: dict[str, Location] = {}
    owners: dict[str, str] = {}
    for columns in settled_by_headers(file, headers.LOCATION_LIST):
        measures, headings = Measures(columns, _UNITS), _Headings(columns)
        columns.note_those_not_read()
        file.check_encoding(
            cell for column in columns.chosen.values() for cell in columns.table.cells(column)
        )
        for row in columns.table.rows:
            if is_only_a_total(str(row[columns.chosen["location"]])):
                file.skip(row, "a total")
                continue
            with file.reading(row):
                location = _location(row, columns.chosen, measures, headings)
                if locations.setdefault(location.name, location) != location:
                    raise InputError(f"{location.name} is listed twice, differently")
                if location.label and owners.setdefault(location.label, location.name) != location.name:
                    raise InputError(f"{location.name} has the label of {owners[location.label]}")
    return LocationReading(list(locations.values()), file.mapping, file.remarks)


def _location(row: Row, columns: Mapping[str, int], measures: Measures, headings: _Headings) -> Location:
    name = name_of("location", row.name("location", columns["location"]))
    zone, label = (row.name(role, columns.get(role)) for role in ("zone", "label"))
    x_m, y_m, height_m = (_number(measures.read(row, role)) for role in _UNITS)
    if (x_m is None) != (y_m is None):
        raise InputError(f"{name} needs both x and y, or neither")
    for what, metres, most in (
        ("x", x_m, FARTHEST_M),
        ("y", y_m, FARTHEST_M),
        ("shelf height", height_m, _HIGHEST_M),
    ):
        if metres and abs(metres) > most:
            raise InputError(
                f"the {what} of {name} cannot be {metres:g} m; name its unit, as in '{what} (mm)'"
            )
    return Location(name, zone, x_m, y_m, label, headings.read(row), height_m)


def _number(value: Decimal | None) -> float | None:
    return None if value is None else float(value)
