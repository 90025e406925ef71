"""From a file of the site's locations to their list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import FARTHEST_M, Location
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing import headers
from steel_inventory.ledger.importing.columns import settled_by_headers
from steel_inventory.ledger.importing.headings import Headings
from steel_inventory.ledger.importing.mapping import KeptMapping, Remarks
from steel_inventory.ledger.importing.measures import Measures
from steel_inventory.ledger.importing.sheets import Row, open_file
from steel_inventory.ledger.importing.totals import is_only_a_total

_UNITS = {"x_m": "m", "y_m": "m", "shelf_height_m": "m"}
_HIGHEST_M = 50  # no rack is higher


@dataclass(frozen=True)
class LocationReading:
    locations: Sequence[Location]
    mapping: KeptMapping
    remarks: Remarks


def read_locations(
    content: bytes, answers: Mapping[str, str], kept: Sequence[KeptMapping] = ()
) -> LocationReading:
    file = open_file(content, headers.LOCATION_LIST, dict(answers), kept)
    locations: dict[str, Location] = {}
    owners: dict[str, str] = {}
    for columns in settled_by_headers(file, headers.LOCATION_LIST):
        measures, headings = Measures(columns, _UNITS), Headings(columns, beside=_UNITS)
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


def _location(row: Row, columns: Mapping[str, int], measures: Measures, headings: Headings) -> Location:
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
