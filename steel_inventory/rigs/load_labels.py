"""Which of the labels that a rig sees are on the load, and on which part of it."""

from collections.abc import Sequence
from dataclasses import replace

from steel_inventory.domain.classification import EMPTY
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.view import View
from steel_inventory.perception.labels.bundle_tags import with_tags
from steel_inventory.rigs.label_sightings import Sighting

_ABOVE_THE_SHELF_M = 0.02  # what is lower is stuck to the rack
_OVERHANG_M = 0.1  # towards the aisle, where a tag hangs in front of its load


def on_the_load(
    inspection: Inspection, sightings: Sequence[Sighting], labels: LocationLabels
) -> list[Sighting]:
    """Without the rack's labels and the neighbours'."""
    tags = [each for each in sightings if labels.location_of(each.label.text) is None]
    if inspection.kind is Kind.PASSAGE or not inspection.location_size_m:
        return tags
    length_m, width_m, height_m = inspection.location_size_m

    def is_inside(x_m: float, y_m: float, z_m: float) -> bool:
        is_on_the_shelf = -length_m / 2 - _OVERHANG_M <= x_m <= length_m / 2 and abs(y_m) <= width_m / 2
        return is_on_the_shelf and _ABOVE_THE_SHELF_M <= z_m <= height_m

    return [each for each in tags if each.at_m and is_inside(*each.at_m)]


def with_bundle_tags(view: View, tags: Sequence[Sighting]) -> View:
    return replace(view, bars=view.bars and with_tags(view.bars, [each.label for each in tags]))


def with_load_labels(inspection: Inspection, tags: Sequence[Sighting]) -> Inspection:
    """Where one thing lies, all the tags are its own. Several bundles keep only those that hang on them."""
    if len(inspection.observations) != 1 or inspection.observations[0].item == EMPTY:
        return inspection
    (load,) = inspection.observations
    texts = sorted({*load.labels, *(each.label.text for each in tags)})
    return replace(inspection, observations=(replace(load, labels=tuple(texts)),))
