"""The work list and cycle counts as JSON's values, for the command line and the API alike."""

from typing import Any

from steel_inventory.domain.reasons.codes import as_lists
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.work.cycle_choice import Pick
from steel_inventory.ledger.work.cycle_schedule import Schedule
from steel_inventory.services.work import Place, Progress


def progress_row(progress: Progress) -> dict[str, Any]:
    return {
        "take": progress.take,
        "locations": progress.locations,
        "done": progress.done,
        **{state.value: count for state, count in progress.by_state.items()},
        "without_pose": progress.without_pose,
        "rigs": {rig: location or None for rig, location in progress.rigs.items()},
    }


def place_row(place: Place) -> dict[str, Any]:
    row = {
        "location": place.location,
        "state": place.state.value,
        "looks": place.looks,
        "rig": place.rig or None,
    }
    return row | as_lists([place.why] if place.why else [])


def schedule_row(schedule: Schedule, clock: SiteClock) -> dict[str, Any]:
    return {
        "locations": schedule.locations,
        "every_days": schedule.every_days,
        "next": clock.shown(schedule.next_ns),
        "set_by": schedule.author,
    }


def pick_row(pick: Pick, clock: SiteClock) -> dict[str, Any]:
    last_seen = None if pick.seen_ns is None else clock.shown(pick.seen_ns)
    return {"location": pick.location, "why": pick.ground.value, "last_seen": last_seen}
