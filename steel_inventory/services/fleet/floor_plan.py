"""The site's locations in rows and columns that follow their positions, and in areas small enough to read.

Distances are not kept, so no two locations overlap and one wrong position does not shrink the rest.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from steel_inventory.domain.locations import Location
from steel_inventory.ledger.reconciliation.places import name_order, zone_of

AREA_COLUMNS, AREA_PLACES = 12, 400
_IN_LINE_WITHIN_M = 0.5

Cell = tuple[int, int]  # row from the top, and column
Stack = list[Location]  # one above the other, the lowest first


@dataclass(frozen=True)
class Area:
    row: int  # among the areas
    column: int
    bays: dict[Cell, list[Stack]]  # a bay has a stack for each way that the AGV faces there

    @property
    def key(self) -> str:
        return f"{self.row}-{self.column}"

    @property
    def rows(self) -> list[int]:
        return sorted({row for row, _ in self.bays})

    @property
    def columns(self) -> list[int]:
        return sorted({column for _, column in self.bays})

    @property
    def locations(self) -> Iterator[Location]:
        return (location for bay in self.bays.values() for stack in bay for location in stack)


@dataclass(frozen=True)
class FloorPlan:
    areas: list[Area]
    levels: dict[str, int]  # 1 for the lowest shelf of its stack
    unplaced: int  # locations without a position. They follow by name, below the others.

    @staticmethod
    def of(locations: Sequence[Location]) -> "FloorPlan":
        placed = [
            (each, each.x_m, each.y_m) for each in locations if each.x_m is not None and each.y_m is not None
        ]
        unplaced = [each for each in locations if each.x_m is None or each.y_m is None]
        columns, rows = _lines(x for _, x, _ in placed), _lines(-y for _, _, y in placed)
        in_cell: dict[Cell, list[Location]] = defaultdict(list)
        for location, x_m, y_m in placed:
            in_cell[rows[-y_m], columns[x_m]].append(location)
        bays = {cell: _stacks(each) for cell, each in in_cell.items()}
        bays |= _by_name(unplaced, first_row=max(rows.values(), default=-1) + 1)
        levels = {name: level for bay in bays.values() for stack in bay for name, level in _levels(stack)}
        return FloorPlan(_areas(bays), levels, len(unplaced))


def _lines(positions_m: Iterable[float]) -> dict[float, int]:
    """Positions that are nearly the same share a row, or a column."""
    lines, number, begins_m = {}, -1, -math.inf
    for position_m in sorted(set(positions_m)):
        if position_m - begins_m > _IN_LINE_WITHIN_M:
            number, begins_m = number + 1, position_m
        lines[position_m] = number
    return lines


def _stacks(locations: list[Location]) -> list[Stack]:
    def side(location: Location) -> int:
        return round((location.heading_deg or 0) / 90) % 4

    in_order = sorted(locations, key=lambda each: (side(each), each.shelf_height_m or 0, each.name))
    return [list(stack) for _, stack in itertools.groupby(in_order, side)]


def _levels(stack: Stack) -> Iterator[tuple[str, int]]:
    by_height = itertools.groupby(stack, lambda each: each.shelf_height_m or 0)
    return ((location.name, level) for level, (_, same) in enumerate(by_height, 1) for location in same)


def _by_name(locations: list[Location], first_row: int) -> dict[Cell, list[Stack]]:
    by_zone = defaultdict(list)
    for location in locations:
        by_zone[location.zone or zone_of(location.name, {})].append(location)
    rows: list[list[Location]] = []
    for zone in sorted(by_zone, key=name_order):
        in_order = sorted(by_zone[zone], key=lambda each: name_order(each.name))
        rows += (in_order[start : start + AREA_COLUMNS] for start in range(0, len(in_order), AREA_COLUMNS))
    return {
        (row, column): [[each]]
        for row, some in enumerate(rows, first_row)
        for column, each in enumerate(some)
    }


def _areas(bays: Mapping[Cell, list[Stack]]) -> list[Area]:
    """Strips of about equal width, cut across wherever one of them would hold too many."""
    sizes = {cell: sum(map(len, bay)) for cell, bay in bays.items()}
    if sum(sizes.values()) <= AREA_PLACES:
        return [Area(0, 0, dict(bays))] if bays else []
    columns = 1 + max(column for _, column in bays)
    strips = math.ceil(columns / AREA_COLUMNS)
    strip_of = [column * strips // columns for column in range(columns)]
    areas: dict[Cell, dict[Cell, list[Stack]]] = defaultdict(dict)
    band, held = 0, defaultdict[int, int](int)
    for _, in_row in itertools.groupby(sorted(bays), lambda cell: cell[0]):
        cells, adds = list(in_row), defaultdict[int, int](int)
        for cell in cells:
            adds[strip_of[cell[1]]] += sizes[cell]
        if held and any(held[strip] + more > AREA_PLACES for strip, more in adds.items()):
            band, held = band + 1, defaultdict(int)
        for cell in cells:
            areas[band, strip_of[cell[1]]][cell] = bays[cell]
            held[strip_of[cell[1]]] += sizes[cell]
    return [Area(*at, its_bays) for at, its_bays in sorted(areas.items())]
