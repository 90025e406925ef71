"""One trip of one rig to one location of a stock-take."""

import math
from dataclasses import dataclass

from steel_inventory.domain.locations import Location
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.status import Word


@dataclass(frozen=True)
class ParkingPose:
    """Where an AGV stands for a location, on the site's map."""

    x_m: float
    y_m: float
    heading_deg: float  # anticlockwise from the map's x axis
    shelf_height_m: float = 0.0

    @property
    def yaw_rad(self) -> float:
        return math.remainder(math.radians(self.heading_deg), math.tau)

    @staticmethod
    def of(location: Location) -> "ParkingPose | None":
        """A heading is never guessed: the arm would go out to the wrong side."""
        if location.x_m is None or location.y_m is None or location.heading_deg is None:
            return None
        return ParkingPose(location.x_m, location.y_m, location.heading_deg, location.shelf_height_m or 0.0)


class VisitOutcome(Word):
    SEEN = "seen"  # a sweep ended in a record, whatever that says
    BLOCKED = "blocked"  # the way there was not free
    FAILED = "failed"  # this rig could not do it, such as for a shelf beyond its lift
    GIVEN_BACK = "given_back"  # it was not tried, so it counts against no limit
    ASKED_AGAIN = "asked_again"  # no rig's: a controller has started the location's limits anew


@dataclass(frozen=True)
class Visit:
    id: str
    take: str
    location: str
    rig: str
    lease_s: float  # from taking or renewing it. It is no moment, so the rig's clock does not matter.
    pose: ParkingPose | None = None  # none only for a rig that finds locations by their names
    attempt: int = 1  # 1 for the location's first look in this stock-take
    reasons: tuple[Reason, ...] = ()  # why the location is visited again
    stops_variant: int = 0  # for the Sweep goal, as is the next. 0 is as the rig file says.
    light_variant: int = 0


@dataclass(frozen=True)
class Offer:
    """The answer to a rig that asks for work: a visit, nothing for now, or nothing more."""

    visit: Visit | None = None
    ask_again_s: float | None = None  # if there is no visit now, but more may come

    @property
    def is_all_done(self) -> bool:
        return self.visit is None and self.ask_again_s is None


class PlaceState(Word):
    WAITING = "waiting"  # for its first visit
    HELD = "held"  # by a rig, under a lease
    RECORD_AWAITED = "record_awaited"  # seen, but the record is still in the rig's outbox
    LOOK_AGAIN = "look_again"
    AGREES = "agrees"  # every line is final, as with the next
    DIFFERS = "differs"
    FOR_PEOPLE = "for_people"  # rigs can do no more
