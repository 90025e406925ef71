"""Why a location is visited again, or is left to people."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class VisitReason(Cause):
    # Visited again
    DIFFERENCE_TO_CONFIRM = "the count differs from the book"
    DOUBT_TO_SETTLE = "the last look left a doubt"
    LOOK_FAILED = "the last look failed"
    STOOD_ELSEWHERE = "the last rig stood at another location's label"
    MOVED_DURING_LOOK = "the AGV or the stock moved during the last look"
    WAY_WAS_BLOCKED = "the way was blocked for {rig}: {note}"
    RIG_COULD_NOT = "{rig} could not do it: {note}"
    LEASE_LAPSED = "{rig} took it, and was not heard from"
    RECORD_NEVER_CAME = "{rig} saw it, but its record has not arrived"
    RECORD_DOES_NOT_COUNT = "the record of {rig} is void or outside the period; check the rig's clock"

    # Left to people
    LOOKS_USED_UP = "rigs have looked {looks} times"
    VISITS_FAILED = "{visits} visits came to nothing; at the last, {why}"
    LOOKS_ALIKE_TWICE = "two looks came out the same, so a third would not help"
    LOOK_CANNOT_HELP = "another look would not help"
    NO_PARKING_POSE = "the list of locations gives no x, y and heading for it"
