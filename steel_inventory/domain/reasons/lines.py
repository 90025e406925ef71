"""Why a line of a stock-take is not final, and what else to know about it."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class LineReason(Cause):
    # Naming what was seen
    NO_CODE = "the catalogue has no code for {item}"
    NO_CODE_FITS = "no code in the catalogue fits {seen}"
    SEVERAL_CODES_FIT = "it could be one of {codes}"
    SOMETHING_UNKNOWN = "something unknown lies here"
    BOOKED_CODE_UNKNOWN = "{code} is not in the catalogue"
    TWO_KINDS_ONE_CODE = "bundles of different sizes or shapes lie here, and only {code} fits them"

    # Comparing it with the book
    NOT_COUNTED = "identified, but not counted"
    NEEDS_SECOND_LOOK = "needs a recount or a person's confirmation"
    RECOUNT_AGREES = "a recount found the same"
    ESTIMATE_AGREES = "estimated at {low} to {high}, which holds the book within the tolerance"
    ESTIMATE_TOO_WIDE = "estimated at {low} to {high}, which is wider than the tolerance of {tolerance:g} %"
    ESTIMATE_DIFFERS = "estimated at {low} to {high}; only a count can post a difference"
    BOOKED_HERE = "{codes} is booked here"
    FOUND_INSTEAD = "{found} was found instead; enter a count of {code}, even 0"
    NEGATIVE_STOCK = "the expected stock is negative, which is a fault of the book"
    BOOKED_AS = "booked as {amount}"
    NOT_FOUND_AGAIN = "a later look at this location did not find {code}"
    RIG_DISAGREES = "{rig} has since found {found}; {author}'s count of {pieces} stands for now"
    PERSON_FOUND = "{author} has counted {pieces} {code} here, which is not what the book says"
    COULD_NOT_BE_SEEN = "could not be seen: {why}"
    AWAITS_REVIEW = "awaits review: {why}"
    LATER_LOOK_AWAITS_REVIEW = "a later look awaits review: {why}"

    # Passages
    DIRECTION_UNKNOWN = "its direction is not known"
    PASSAGE_WAITS = "a passage at {rig} awaits review"
    UNPLACED_PASSAGES = "{pieces} came {direction} through gateways and have no location"
