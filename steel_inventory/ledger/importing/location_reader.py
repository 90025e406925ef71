"""From a file of the site's locations to their list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.locations import Location
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.importing import headers
from steel_inventory.ledger.importing.columns import settled_by_headers
from steel_inventory.ledger.importing.mapping import KeptMapping, Remarks
from steel_inventory.ledger.importing.measures import Measures
from steel_inventory.ledger.importing.sheets import Row, open_file
from steel_inventory.ledger.importing.totals import is_only_a_total

_UNITS = {"x_m": "m", "y_m": "m"}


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
        measures = Measures(columns, _UNITS)
        columns.note_those_not_read()
        file.check_encoding(
            cell for column in columns.chosen.values() for cell in columns.table.cells(column)
        )
        for row in columns.table.rows:
            if is_only_a_total(str(row[columns.chosen["location"]])):
                file.skip(row, "a total")
                continue
            with file.reading(row):
                location = _location(row, columns.chosen, measures)
                if locations.setdefault(location.name, location) != location:
                    raise InputError(f"{location.name} is listed twice, differently")
                if location.label and owners.setdefault(location.label, location.name) != location.name:
                    raise InputError(f"{location.name} has the label of {owners[location.label]}")
    return LocationReading(list(locations.values()), file.mapping, file.remarks)


def _location(row: Row, columns: Mapping[str, int], measures: Measures) -> Location:
    name = name_of("location", row.name("location", columns["location"]))
    zone, label = (row.name(role, columns.get(role)) for role in ("zone", "label"))
    x_m, y_m = (measures.read(row, role) for role in _UNITS)
    if x_m is None and y_m is None:
        return Location(name, zone, label=label)
    if x_m is None or y_m is None:
        raise InputError(f"{name} needs both x and y, or neither")
    return Location(name, zone, float(x_m), float(y_m), label)
