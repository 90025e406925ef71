"""The aisles that the locations' positions form, and the order of the locations along each.

The list has no racks or walls, and the nearest location as the crow flies may lie behind one. A rig that
finishes its aisle before it enters the next makes no such detour.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.spatial import cKDTree

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.locations import Location
from steel_inventory.ledger.reconciliation.places import in_name_order, name_order, zone_of

# The first holds the parking places for both sides of one aisle. The others suit a yard without aisles.
_AISLE_WIDTHS_M = (1.5, 4.0, 10.0, 25.0)
_WIDER_MUST_SAVE = 0.25  # of the way, since a wider strip may cut through racks


def aisles_of(names: Collection[str], listed: Mapping[str, Location]) -> list[list[str]]:
    """All listed locations shape the aisles. Those without a position follow, by zone and name."""
    placed, unplaced = defaultdict(list), defaultdict(list)
    for location in filter(_has_position, listed.values()):
        placed[location.zone].append(location)
    for name in in_name_order(each for each in names if not _has_position(listed.get(each, Location(each)))):
        unplaced[zone_of(name, listed)].append(name)
    wanted = set(names)
    aisles = [
        [name for name in aisle if name in wanted]
        for zone in in_name_order(placed)
        for aisle in _aisles_in_zone(placed[zone])
    ]
    return [*filter(None, aisles), *unplaced.values()]


def _has_position(location: Location) -> bool:
    return location.x_m is not None and location.y_m is not None


def _aisles_in_zone(locations: Sequence[Location]) -> list[list[str]]:
    """Of the ways to cut the zone into parallel strips, the one that is shortest to drive up and down."""
    locations = sorted(locations, key=lambda each: (each.heading_deg or 0, each.shelf_height_m or 0))
    points = np.array([(each.x_m, each.y_m) for each in locations])
    angle = _grid_angle(points)
    best: list[Array] = []
    best_m = math.inf
    for width_m in _AISLE_WIDTHS_M:
        candidates = [_strips(points, direction, width_m) for direction in (angle, angle + math.pi / 2)]
        shortest = min(candidates, key=lambda strips: _way_m(points, strips))
        if (way_m := _way_m(points, shortest)) < best_m * (1 - _WIDER_MUST_SAVE):
            best, best_m = shortest, way_m
    aisles = [[locations[index].name for index in strip] for strip in best]
    from_the_lower_name = [min(aisle, aisle[::-1], key=lambda way: name_order(way[0])) for aisle in aisles]
    return sorted(from_the_lower_name, key=lambda aisle: name_order(aisle[0]))


def _grid_angle(points: Array) -> float:
    """How the racks are turned against the map, up to a right angle, going by neighbouring locations."""
    stands = np.unique(points, axis=0)
    if len(stands) < 2:
        return 0.0
    _, nearest = cKDTree(stands).query(stands, k=2)
    steps = (stands[nearest[:, 1]] - stands) @ (1, 1j)
    rough = float(np.angle(np.exp(4j * np.angle(steps)).sum())) / 4
    # A degree is a metre at the end of a long aisle, so take the angle at which most stands line up.
    near = rough + np.radians(sorted(np.linspace(-5, 5, 101), key=abs))
    return float(max(near, key=lambda angle: _lined_up(stands, angle)))


def _lined_up(stands: Array, angle: float) -> int:
    """About how many pairs of stands share a row or a column."""
    half_metres = (np.round(2 * offsets).astype(int) for offsets in _turned(stands, angle))
    return sum(int((np.unique(each, return_counts=True)[1] ** 2).sum()) for each in half_metres)


def _turned(points: Array, angle: float) -> tuple[Array, Array]:
    """Along that direction, and across it."""
    turned = points @ (1, 1j) * np.exp(-1j * angle)
    return turned.real, turned.imag


def _strips(points: Array, direction: float, width_m: float) -> list[Array]:
    along, across = _turned(points, direction)
    order = np.argsort(across, kind="stable")
    sorted_across = across[order]
    strips, start = [], 0
    while start < len(order):
        end = int(np.searchsorted(sorted_across, sorted_across[start] + width_m, side="right"))
        members = order[start:end]
        strips.append(members[np.lexsort((members, along[members].round(2)))])
        start = end
    return strips


def _way_m(points: Array, strips: Sequence[Array]) -> float:
    up_and_down = np.concatenate([strip[:: -1 if index % 2 else 1] for index, strip in enumerate(strips)])
    return float(np.linalg.norm(np.diff(points[up_and_down], axis=0), axis=1).sum())
