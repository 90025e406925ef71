"""Why a rig did not see a place, or doubts what its views add up to."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class RigReason(Cause):
    # Not seen
    VIEW_REJECTED = "{camera}: {why}"
    CAMERA_FAULT = "{camera}: {fault}"
    DEVICE_FAULT = "{fault}"
    NO_VIEWS = "no view was taken"
    CANCELLED = "cancelled"
    RIG_STOPPED = "the rig was stopped"
    NOT_PARKED = "the AGV is no longer known to be parked"
    ARM_LEFT_STOP = "the arm left its stop at {position_m:g} m during a capture"
    ENDED_EARLY = "it ended after {done} of {stops} stops"
    INTERRUPTED = "interrupted: the rig's node died"
    PROGRAM_FAILED = "the rig's program failed: {error}"
    CLIENT_GONE = "the goal's client went away"
    NOT_STORED = "the inspection could not be stored: {error}"
    VIEWS_MISSING_FROM_BAG = "the bag lacks {views} of the accepted views"
    UNREADABLE = "{error}"

    # In doubt
    MIXED = "mixed: {items}"
    PARTLY_UNKNOWN = "mixed: {item}, and something unknown in {views} views"
    VIEWS_DISAGREE = "the views disagree"
    WEAK_VOTE = "the views give {item} only {probability:.2f}"
    BARS_NOT_RECOGNISED = "ends were counted, but the classifier does not take them for bars"
    BARS_IN_EMPTY_PLACE = "ends were counted, but the classifier sees an empty place"
    EMPTY_IN_POOR_PICTURE = "it looks empty, but the picture is poor"
    NOT_SURELY_EMPTY = "it looks empty, but a part of the location could not be measured"
    NO_SECOND_PICTURE = "no further picture could be taken to confirm the count"
    LOOKS_DIFFER = "the looks do not seem to show one bundle; they gave {counts}"
    OLD_PICTURES = (
        "the pictures are older than the inspection: a bag is playing, or a camera's clock is wrong"
    )

    # At a gateway
    BELT_NOT_WATCHED = "the belt is not being watched, so items may pass unseen: {fault}"
    MAY_HAVE_PASSED_UNSEEN = "items may have passed unseen"
    SIGHT_LOST = "the belt was lost from sight: {fault}"
    MAY_BE_RECORDED = "it may already be recorded, from before the belt was lost from sight"
    BELT_NOT_EMPTY_AT_START = "the belt was not empty when the gateway started"
    TOUCHED_ANOTHER = "it touched another item"
    NEIGHBOUR_IN_VIEW = "another item was in the counting camera's view"
    NOT_SEEN_TO_PASS = "it was not seen to pass from one end to the other"
    PASSED_BUT_EMPTY = "something passed, but the pictures look empty"
