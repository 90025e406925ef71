"""Where the simulated locations are. Aisles run along x, and a parked AGV faces the rack, towards y."""

import math
import re
from collections.abc import Iterable

from steel_inventory.domain.visits import ParkingPose

_BAY_M, _AISLE_M, _LEVEL_M = 1.4, 3.0, 1.2
_HEADING_DEG = 90.0
_LEVELS, _GENERATED_BAYS = 2, 25
_ONE_LEVEL, _TWO_LEVELS = "ABC", "DE"
_FIRST_GENERATED_AISLE = len(_ONE_LEVEL + _TWO_LEVELS)
_NAME = re.compile(r"([A-G])(\d?)-(\d+)")


def pose_of(location: str) -> ParkingPose:
    """`A-02` is bay 2 of aisle A, and `D2-05` the upper shelf of bay 5. `G-1`, `G-2`… fill further aisles."""
    found = _NAME.fullmatch(location)
    assert found, location
    aisle, level, bay = ord(found[1]) - ord("A"), int(found[2] or 1) - 1, int(found[3]) - 1
    if found[1] == "G":
        bays, level = divmod(bay, _LEVELS)
        aisle, bay = divmod(bays, _GENERATED_BAYS)
        aisle += _FIRST_GENERATED_AISLE
    return ParkingPose(round(bay * _BAY_M, 3), aisle * _AISLE_M, _HEADING_DEG, level * _LEVEL_M)


def shelves_at(x_m: float, y_m: float, yaw_rad: float) -> list[str]:
    """The names, from the floor up, of the bay that an AGV faces. There may be no such location."""
    aisle, bay = round(y_m / _AISLE_M), round(x_m / _BAY_M)
    if min(aisle, bay) < 0 or math.cos(yaw_rad - math.radians(_HEADING_DEG)) < 0.99:
        return []
    if aisle >= _FIRST_GENERATED_AISLE:
        first = ((aisle - _FIRST_GENERATED_AISLE) * _GENERATED_BAYS + bay) * _LEVELS + 1
        return [f"G-{first + level}" for level in range(_LEVELS)] if bay < _GENERATED_BAYS else []
    letter = (_ONE_LEVEL + _TWO_LEVELS)[aisle]
    levels = [""] if letter in _ONE_LEVEL else range(1, _LEVELS + 1)
    return [f"{letter}{level}-{bay + 1:02}" for level in levels]


def level_at(height_m: float) -> int:
    return max(0, round(height_m / _LEVEL_M))


def one_bay_off(x_m: float) -> float:
    """The bay before it or, for the first, the one after."""
    return x_m - _BAY_M if x_m > _BAY_M / 2 else x_m + _BAY_M


def list_of(locations: Iterable[str]) -> bytes:
    """As a site would import it."""
    rows = [
        f"{name},{pose.x_m:g},{pose.y_m:g},{pose.heading_deg:g},{pose.shelf_height_m:g}"
        for name, pose in ((name, pose_of(name)) for name in locations)
    ]
    return "\n".join(["location,x_m,y_m,heading_deg,shelf_height_m", *rows]).encode()
