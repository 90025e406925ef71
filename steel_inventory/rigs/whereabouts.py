"""Where a rig stands, going by the location labels that it sees."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from steel_inventory.domain.inspection import RIG_LOOKS, Inspection
from steel_inventory.domain.location_labels import LocationLabels, is_same_place
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.rigs.label_sightings import Sighting
from steel_inventory.rigs.setup.label_place import LabelPlace


@dataclass(frozen=True)
class Whereabouts:
    location_read: str = ""
    elsewhere: Reason | None = None  # why it has not seen the location that it was sent to


def whereabouts(
    inspection: Inspection, sightings: Iterable[Sighting], labels: LocationLabels, place: LabelPlace
) -> Whereabouts:
    """Only a label that hangs where this place's label belongs is this place's."""
    asked, size_m = inspection.location, inspection.location_size_m
    if inspection.kind not in RIG_LOOKS or not (asked and size_m):
        return Whereabouts()
    named = [(labels.location_of(each.label.text), each.at_m) for each in sightings]
    placed = [(name, at_m) for name, at_m in named if name and at_m]
    expected_m = place.expected_m(size_m)
    off_m, nearest = min(
        ((math.dist(at_m, expected_m), name) for name, at_m in placed), default=(math.inf, "")
    )
    if off_m <= place.within_m and is_same_place(nearest, asked):
        return Whereabouts(asked)
    if off_m <= place.within_m:
        return Whereabouts(nearest, LabelReason.WRONG_PLACE(asked=asked, read=nearest))
    # The place in front has no label, but that of the one that was asked for may show next door.
    aside_m = [abs(at_m[1] - expected_m[1]) for name, at_m in placed if is_same_place(name, asked)]
    if aside_m and min(aside_m) > max(size_m[1] / 2, place.within_m):
        return Whereabouts("", LabelReason.LABEL_TO_ONE_SIDE(asked=asked, off_m=round(min(aside_m), 2)))
    return Whereabouts()
