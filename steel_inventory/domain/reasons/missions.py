"""Why a mission did not reach a location, or does not go on."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class MissionReason(Cause):
    # Of the location
    WAY_BLOCKED = "the AGV could not get there: {why}"
    NO_POSITION = "the list of locations does not say where {location} is"
    SHELF_OUT_OF_REACH = "the lift cannot reach a shelf at {height_m:g} m"

    # Of the rig
    NAVIGATION_FAULT = "navigation failed: {fault}"
    LIFT_FAULT = "the lift failed: {fault}"
    SWEEP_LOST = "the sweep gave no result: {fault}"
    NOT_STOWED = "the arm is not known to be stowed: {why}"
    ARM_LOCKED = "the arm is locked; look at it, then call sweep/reset"
    NEVER_PARKED = "the AGV has arrived, but does not say that it is parked"
    NOT_OFFERED = "the action {action} is not offered"
    NO_WORK_LIST = "the work list cannot be reached: {error}"
    VISIT_WITHDRAWN = "the visit is no longer this rig's"

    # Of the mission
    MISSION_PAUSED = "it was asked to pause"
    MISSION_CANCELLED = "the mission was cancelled"
    MISSION_REFUSED = "{error}"
    DRIVE_CANCELLED = "someone else cancelled the drive"
    RESTARTED = "the rig was restarted"
    FAULTS_IN_A_ROW = "{visits} visits in a row failed, the last because {last}"
