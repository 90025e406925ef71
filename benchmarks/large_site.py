"""A made-up site of any size. Its records are made in bulk, from real ones with a few values changed."""

import json
import random
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from biip.checksums import gs1_standard_check_digit
from sqlalchemy import Connection

from steel_inventory.domain.inspection import Direction, Inspection, Kind
from steel_inventory.domain.observation import Basis, Observation, Quantity
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.status import Status
from steel_inventory.ledger.importing.books import BookOptions
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.storage.entries import standing_row
from steel_inventory.ledger.storage.schema import record_tables
from steel_inventory.services import books

CLERK = Actor.at_the_command_line("clerk")
RIGS = [f"agv_{number}" for number in range(10)]
_SIZES_MM, _LENGTHS_M = (8, 10, 12, 16, 20, 25, 32, 40), range(1, 26)
_OUTCOMES = {"agrees": 88, "differs": 3, "review": 4, "estimated": 3, "empty": 1, "not_seen": 1}
_ONE_IN_WITH_A_SERIAL = 10
_ROWS_AT_ONCE = 20_000
Row = dict[str, Any]


@dataclass(frozen=True)
class Place:
    name: str
    code: str
    size_mm: int
    pieces: int
    label: str  # on its load


class Site:
    """One bundle at each location, of 200 codes. Of the sweeps, 88 % agree with the book."""

    def __init__(self, locations: int) -> None:
        self.random = random.Random(0)
        self.places = [self._place(number) for number in range(locations)]
        self._templates: dict[object, Row] = {}

    def import_catalogue(self, ledger: Ledger) -> None:
        rows = [
            f"R{size}-{length},bars,round,{size},{length},5" for size in _SIZES_MM for length in _LENGTHS_M
        ]
        content = "\n".join(["code,item,shape,size_mm,length_m,tolerance_percent", *rows])
        books.import_catalogue(ledger, CLERK, content.encode())

    def book(self) -> bytes:
        rows = [f"{place.name},{place.code},{place.pieces}" for place in self.places]
        return "\n".join(["location,item,quantity", *rows]).encode()

    def import_book(self, ledger: Ledger, book: bytes, as_of_ns: int) -> str:
        return books.import_book(ledger, CLERK, book, "book.csv", as_of_ns, BookOptions()).book.id

    def sweep_of(self, place: Place, stamp_ns: int, outcome: str = "agrees") -> Inspection:
        seen = Quantity.exactly(place.pieces - (outcome == "differs"), Basis.SEEN)
        labels = (place.label,) if place.label else ()
        bars = Observation(
            "bars", seen, None, "round", place.size_mm + 0.2, 0.8, labels, 0, (90, 60, 900, 700)
        )
        sweep = Inspection(
            Kind.SWEEP, place.name, stamp_ns, RIGS[0], Status.COUNTED, (bars,), location_read=place.name
        )
        if outcome == "review":
            doubt = (BarReason.DOUBTFUL_BARS(bars=2),)
            bars = replace(bars, quantity=replace(seen, basis=Basis.SUGGESTED), reasons=doubt)
            return replace(sweep, status=Status.REVIEW, observations=(bars,), reasons=doubt)
        if outcome == "estimated":
            bars = replace(
                bars, quantity=Quantity(seen.count, seen.count - 3, seen.count + 3, Basis.ESTIMATED)
            )
            return replace(sweep, status=Status.ESTIMATED, observations=(bars,))
        if outcome == "empty":
            return replace(sweep, status=Status.EMPTY, observations=())
        return sweep.not_seen(RigReason.NOT_PARKED()) if outcome == "not_seen" else sweep

    def add_sweeps(self, connection: Connection, start_ns: int, span_ns: int) -> None:
        """One of each location."""
        outcomes = self.random.choices(list(_OUTCOMES), list(_OUTCOMES.values()), k=len(self.places))

        def row(place: Place, outcome: str) -> Row:
            blank = replace(place, name="<location>", label="<label>" * bool(place.label))
            if (kind := (outcome, blank.size_mm, blank.pieces, blank.label)) not in self._templates:
                self._templates[kind] = _template(self.sweep_of(blank, 0, outcome))
            return self._filled(self._templates[kind], place, self.random.choice(RIGS), start_ns, span_ns)

        _insert(connection, map(row, self.places, outcomes))

    def add_other_records(self, connection: Connection, start_ns: int, span_ns: int, each: int) -> None:
        """So many each of people's counts, moves to the next location, and passages of a gateway."""

        def rows() -> Iterator[Row]:
            for number in self.random.sample(range(1, len(self.places)), each):
                place, neighbour = self.places[number], self.places[number - 1].name
                said = Inspection(Kind.COUNT, place.name, status=Status.CONFIRMED)
                count = replace(said, observations=stated(place.code, place.pieces - number % 2))
                move = replace(
                    said, kind=Kind.MOVE, observations=stated(place.code, 2), to_location=neighbour
                )
                for entered in (count, move):
                    yield self._filled(_template(entered), place, CLERK.name, start_ns, span_ns)
                passage = replace(self.sweep_of(place, 0), kind=Kind.PASSAGE, direction=Direction.IN)
                yield self._filled(_template(passage), place, "gateway", start_ns, span_ns)

        _insert(connection, rows())

    def _place(self, number: int) -> Place:
        size_mm, length_m = self.random.choice(_SIZES_MM), self.random.choice(_LENGTHS_M)
        name = f"{chr(ord('A') + number // 1000 % 26)}{number // 26_000 or ''}-{number % 1000:03}"
        serial = f"{number:017}"
        label = f"(00){serial}{gs1_standard_check_digit(serial)}" * (number % _ONE_IN_WITH_A_SERIAL == 0)
        return Place(name, f"R{size_mm}-{length_m}", size_mm, self.random.randrange(20, 200, 10), label)

    def _filled(self, template: Row, place: Place, author: str, start_ns: int, span_ns: int) -> Row:
        record_id, stamp_ns = str(uuid.uuid4()), start_ns + self.random.randrange(span_ns)
        content = template["content"].replace("<location>", place.name).replace("<label>", place.label)
        content = content.replace("<id>", record_id).replace("<rig>", author)
        return template | {
            "id": record_id,
            "rig": author,
            "location": template["location"] and place.name,
            "settled_by": author * (template["status"] == Status.CONFIRMED),
            "content": content.replace('"stamp_ns": 0', f'"stamp_ns": {stamp_ns}'),
            **dict.fromkeys(("stamp_ns", "entered_ns", "received_ns"), stamp_ns),
        }


def _template(inspection: Inspection) -> Row:
    row = standing_row(replace(inspection, id="<id>", rig="<rig>"))
    return row | {"revision": 0, "content": json.dumps(row["content"])}


def _insert(connection: Connection, rows: Iterable[Row]) -> None:
    """The records are stored without their views, which only a record's own page reads."""
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        for table in (record_tables.records, record_tables.entries):
            names = table.c.keys()
            values, into = [tuple(map(row.get, names)) for row in some], f"{table.name} ({', '.join(names)})"
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql(
                    f"INSERT INTO {into} VALUES ({', '.join('?' * len(names))})", values
                )
                continue
            with connection.connection.cursor().copy(f"COPY {into} FROM STDIN") as copy:
                for each in values:
                    copy.write_row(each)
