"""What the page draws of a stock-take's map: one area with its names, or every area in small."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from steel_inventory.ledger.reconciliation.places import name_order
from steel_inventory.services.fleet.floor_plan import Area
from steel_inventory.services.fleet.stock_take_map import MapState, StockTakeMap

_PITCH, _SIDE, _BETWEEN_ROWS = 5, 4, 3  # of a location's square in a small drawing


@dataclass(frozen=True)
class Tile:
    key: str
    first: str
    last: str
    counts: dict[MapState, int]
    rigs: list[str]
    size: tuple[int, int]
    paths: dict[MapState, str]  # as SVG takes them


@dataclass(frozen=True)
class MapView:
    map: StockTakeMap
    level: int | None
    only: MapState | None
    find: str

    @cached_property
    def shown(self) -> dict[str, MapState]:
        """The locations that the filters leave."""
        levels, text = self.map.plan.levels, self.find.casefold()
        return {
            name: state
            for name, state in self.map.states.items()
            if self.level in (None, levels[name]) and self.only in (None, state) and text in name.casefold()
        }

    @property
    def top_level(self) -> int:
        return max(self.map.plan.levels.values(), default=1)

    def area(self, key: str | None) -> Area | None:
        """The one asked for, or the only one that has anything to show."""
        areas = self.map.plan.areas
        wanted = [each for each in areas if each.key == key]
        if not wanted and self.find:
            wanted = [each for each in areas if any(place.name in self.shown for place in each.locations)]
        return wanted[0] if len(wanted) == 1 else areas[0] if len(areas) == 1 else None

    def neighbours(self, area: Area) -> dict[str, Area]:
        steps = {"←": (0, -1), "↑": (-1, 0), "↓": (1, 0), "→": (0, 1)}
        at = {(each.row - area.row, each.column - area.column): each for each in self.map.plan.areas}
        return {arrow: at[step] for arrow, step in steps.items() if step in at}

    @cached_property
    def tiles(self) -> list[list[Tile | None]]:
        """By rows. Where the site is one narrow strip, its tiles are in one row, which wraps."""
        at = {(each.row, each.column): self._tile(each) for each in self.map.plan.areas}
        rows, columns = (sorted({cell[axis] for cell in at}) for axis in (0, 1))
        if len(columns) == 1:
            return [list(at.values())]
        return [[at.get((row, column)) for column in columns] for row in rows]

    @property
    def is_a_strip(self) -> bool:
        return len({each.column for each in self.map.plan.areas}) == 1

    def _tile(self, area: Area) -> Tile:
        columns, shown = {column: index * _PITCH for index, column in enumerate(area.columns)}, self.shown
        by_row = defaultdict(list)
        for (row, column), bay in area.bays.items():
            by_row[row].append((columns[column], [each.name for stack in bay for each in stack]))
        squares, bottom = defaultdict(list), 0
        for row in sorted(by_row):
            bottom += _PITCH * max(len(names) for _, names in by_row[row]) + _BETWEEN_ROWS
            for left, names in by_row[row]:
                for index, name in enumerate(names, 1):
                    if name in shown:
                        squares[shown[name]].append(
                            f"M{left} {bottom - index * _PITCH}h{_SIDE}v{_SIDE}h-{_SIDE}z"
                        )
        corners = [
            [each.name for stack in area.bays[cell] for each in stack]
            for cell in (min(area.bays), max(area.bays))
        ]
        ends = sorted((name for corner in corners for name in corner), key=name_order)
        counts = {state: len(squares[state]) for state in MapState if squares[state]}
        paths = {state: "".join(squares[state]) for state in counts}
        rigs = [self.map.holders[each.name] for each in area.locations if each.name in self.map.holders]
        return Tile(area.key, ends[0], ends[-1], counts, rigs, (len(columns) * _PITCH, bottom), paths)
