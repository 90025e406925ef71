"""The site's list of locations."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from steel_inventory.domain.locations import Location, as_listed
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.values import name_of, tidy
from steel_inventory.domain.visits import ParkingPose
from steel_inventory.ledger import locations
from steel_inventory.ledger.importing import kept_mappings
from steel_inventory.ledger.importing.location_reader import LocationReading, read_locations
from steel_inventory.ledger.importing.mapping import some
from steel_inventory.ledger.reconciliation.expected import Expected
from steel_inventory.ledger.storage.database import Ledger

_CHANGE = "change the list of locations"


def every_location(ledger: Ledger) -> list[Location]:
    with ledger.reading() as connection:
        return list(locations.listed(connection).values())


def goal_location(ledger: Ledger, location: str) -> str:
    """The list's spelling of a rig's goal, or UnlistedLocation. It reads only the rig's own ledger."""
    with ledger.reading() as connection:
        listed = locations.listed(connection)
    return as_listed(tidy(location), listed) if listed else location


def preview_list(
    ledger: Ledger, actor: Actor, content: bytes, answers: Mapping[str, str] | None = None
) -> LocationReading:
    actor.require(Role.CONTROLLER, _CHANGE)
    with ledger.reading() as connection:
        reading = read_locations(content, answers or {}, kept_mappings.kept(connection, "locations"))
        booked = Expected(connection).locations(time.time_ns())
    unlisted = sorted(booked - {location.name for location in reading.locations})
    if unlisted and not reading.remarks.stop_the_import:
        reading.remarks.notes.append(
            f"in the book but not in this list, so they cannot be counted: {some(unlisted)}"
        )
    reading.remarks.notes.extend(_notes_on_driving(reading.locations))
    return reading


def _notes_on_driving(listed: Sequence[Location]) -> Iterator[str]:
    """A list without any heading is not meant for driving."""
    poses = {location.name: ParkingPose.of(location) for location in listed}
    without_pose = [name for name, pose in poses.items() if pose is None]
    if without_pose and any(location.heading_deg is not None for location in listed):
        yield f"without x, y and heading, so no mission drives to them: {some(without_pose)}"
    times = Counter(poses.values())
    if alike := [name for name, pose in poses.items() if pose and times[pose] > 1]:
        yield f"with another's x, y, heading and shelf height, so a rig would sweep one place: {some(alike)}"


def import_list(
    ledger: Ledger,
    actor: Actor,
    content: bytes,
    answers: Mapping[str, str] | None = None,
    keeps_answers: bool = True,
) -> LocationReading:
    """It replaces the whole list."""
    reading = preview_list(ledger, actor, content, answers)
    reading.remarks.refuse_if_stopped()
    with ledger.entering() as connection:
        locations.replace_list(connection, reading.locations)
        if answers and keeps_answers:
            kept_mappings.keep(connection, "locations", reading.mapping, name_of("author", actor.name))
    return reading


def remove_list(ledger: Ledger, actor: Actor) -> None:
    actor.require(Role.CONTROLLER, _CHANGE)
    with ledger.entering() as connection:
        locations.replace_list(connection, [])
