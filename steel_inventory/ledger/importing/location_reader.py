"""From a file of the site's locations to their list."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing import headers
from steel_inventory.ledger.importing.cells import Cell
from steel_inventory.ledger.importing.columns import Columns, settled_by_headers
from steel_inventory.ledger.importing.headers import mentions
from steel_inventory.ledger.importing.mapping import KeptMapping, Remarks
from steel_inventory.ledger.importing.measures import Measures
from steel_inventory.ledger.importing.sheets import Row, open_file
from steel_inventory.ledger.importing.totals import is_only_a_total
from steel_inventory.ledger.importing.words import vocabulary

_UNITS = {"x_m": "m", "y_m": "m", "shelf_height_m": "m"}
_RADIANS, _DEGREES = vocabulary("rad, radians"), vocabulary("deg, degrees, Grad, graus")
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
        self._header = "" if column is None else columns.table.headers[column]
        self._unit = "" if column is None else f"{self._header} {columns.unit_in_header(column)}"

    def read(self, row: Row) -> float | None:
        if self._column is None or (cell := row[self._column]) in ("", "-"):
            return None
        number, beside = self._numbers.read("heading", _without_degree_sign(cell))
        heading, unit = float(number), f"{self._unit} {beside}"
        if mentions(unit, _RADIANS):
            heading = math.degrees(heading)
        elif not (mentions(unit, _DEGREES) or "°" in f"{unit}{cell}") and _looks_like_radians(heading):
            raise InputError(
                f"the heading {heading:g} may be in radians; "
                f"name the column '{self._header} (rad)' or '{self._header} (deg)'"
            )
        if abs(heading) > _FULL_TURN_DEG:
            raise InputError(f"the heading must be from -360 to 360 degrees, not {heading:g}")
        return heading


def _without_degree_sign(cell: Cell) -> Cell:
    return cell.removesuffix("°").strip() if isinstance(cell, str) else cell


def _looks_like_radians(heading: float) -> bool:
    """One, two or three right angles, as ROS and VDA 5050 write them."""
    return any(abs(abs(heading) - right_angles * math.pi / 2) < 0.02 for right_angles in (1, 2, 3))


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
    return Location(name, zone, x_m, y_m, label, headings.read(row), height_m)


def _number(value: Decimal | None) -> float | None:
    return None if value is None else float(value)
