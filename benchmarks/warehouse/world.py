"""The warehouse during one stock-take. Several processes share it, so what has happened is kept in files."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.warehouse.goods import range_of_goods
from benchmarks.warehouse.places import places_of
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger.reconciliation.manual_entries import stated
from steel_inventory.services import records

_DRIVER = Actor("forklift", Role.COUNTER)


@dataclass(frozen=True)
class Run:
    folder: Path
    central: str
    seed: int
    locations: int


class World:
    def __init__(self, run, stock_take):
        self.run, self.name = run, f"stock-take {stock_take}"
        self.goods = range_of_goods(run.seed)
        self.places = places_of(run.seed, stock_take, run.locations, self.goods)
        self.folder = run.folder / f"stock_take_{stock_take}"
        (self.folder / "events").mkdir(parents=True, exist_ok=True)

    @cached_property
    def _by_position(self):
        return {(round(place.x_m, 2), round(place.y_m, 2)): place for place in self.places.values()}

    def place_at(self, x_m, y_m):
        return self._by_position[round(x_m, 2), round(y_m, 2)]

    def note(self, place, event):
        """Returns how often it has happened there, this time included."""
        with self._file(place, event).open("a") as file:
            print(time.time_ns(), file=file)
        return len(self.moments(place, event))

    def moments(self, place, event):
        file = self._file(place, event)
        return [int(line) for line in file.read_text().split()] if file.exists() else []

    def load_at(self, place, moment_ns=None):
        has_moved = any(
            moved_ns <= (moment_ns or time.time_ns()) for moved_ns in self.moments(place, "moved")
        )
        return place.load_after_movement if has_moved else place.load

    def move_stock(self, place, ledger):
        """A forklift brings or takes pieces, and its driver books them."""
        if not self.moments(place, "moved"):
            self.note(place, "moved")
            kind = Kind.RECEIPT if place.moved > 0 else Kind.ISSUE
            pieces = stated(place.load.goods.code, abs(place.moved))
            moment_ns = self.moments(place, "moved")[0]
            records.enter(ledger, _DRIVER, Inspection(kind, place.name, moment_ns, observations=pieces))

    def _file(self, place, event):
        return self.folder / "events" / f"{place.name}.{event}"
