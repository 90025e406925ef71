"""What the error code of an aborted `NavigateToPose` goal means.

Jazzy gives the lowest code of FollowPath (from 100) and ComputePathToPose (from 200).
Humble gives none. A goal that succeeded can still carry the code of a failure that it recovered from.
"""

from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.missions import MissionReason

NO_VALID_PATH, GOAL_OUTSIDE_MAP = 208, 204
_OF_THE_WAY = {
    0: "Nav2 gave up",
    104: "Nav2's controller lost patience",
    105: "it made no progress",
    106: "Nav2's controller found no safe move",
    GOAL_OUTSIDE_MAP: "the place is outside the map",
    206: "something stands where it would park",
    207: "Nav2's planner ran out of time",
    NO_VALID_PATH: "there is no free path",
    703: "there is no room to turn",
    714: "there is no room to back up",
}
_OF_THE_VEHICLE = {
    101: "no such controller",
    102: "a transform is missing",
    103: "the path is invalid",
    107: "the controller timed out",
    201: "no such planner",
    202: "a transform is missing",
    203: "the AGV is outside the map",
    205: "the AGV stands in an obstacle",
}


def why_aborted(error_code: int) -> Reason:
    """A fault of the vehicle would be the same at any location, so it is not held against this one."""
    if error_code in _OF_THE_WAY:
        return MissionReason.WAY_BLOCKED(why=_OF_THE_WAY[error_code], error_code=error_code)
    fault = f"{_OF_THE_VEHICLE.get(error_code, 'an error')} (Nav2's code {error_code})"
    return MissionReason.NAVIGATION_FAULT(fault=fault, error_code=error_code)
