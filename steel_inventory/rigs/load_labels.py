"""Which of the tags that a rig sees are on the load, and on which part of it."""

from collections.abc import Sequence
from dataclasses import replace

from steel_inventory.domain.classification import EMPTY
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.perception.labels.bundle_tags import with_tags
from steel_inventory.rigs.conclusion import concluded
from steel_inventory.rigs.label_sightings import Sighting

_ABOVE_THE_SHELF_M = 0.02  # what is lower is stuck to the rack
_OVERHANG_M = 0.1  # towards the aisle, where a tag hangs in front of its load


def concluded_with_tags(
    inspection: Inspection,
    sightings_by_view: Sequence[Sequence[Sighting]],
    labels: LocationLabels,
    failures: Sequence[Reason] = (),
    doubts: Sequence[Reason] = (),
) -> Inspection:
    """As `concluded`, with each observation's tags."""
    tags_by_view = [
        [each for each in sightings if labels.location_of(each.label.text) is None]
        for sightings in sightings_by_view
    ]
    inspection = concluded(_with_bundle_tags(inspection, tags_by_view), failures, doubts)
    return with_load_labels(inspection, [tag for tags in tags_by_view for tag in tags])


def _with_bundle_tags(inspection: Inspection, tags_by_view: Sequence[Sequence[Sighting]]) -> Inspection:
    views = (
        replace(view, bars=with_tags(view.bars, [each.label for each in tags])) if view.bars else view
        for view, tags in zip(inspection.views, tags_by_view, strict=True)
    )
    return replace(inspection, views=tuple(views))


def with_load_labels(inspection: Inspection, tags: Sequence[Sighting]) -> Inspection:
    """Where one thing lies, every tag on the load is its own. Several bundles keep only their own tags."""
    if len(inspection.observations) != 1 or inspection.observations[0].item == EMPTY:
        return inspection
    (load,) = inspection.observations
    texts = {*load.labels, *(each.label.text for each in tags if _is_on_the_load(each, inspection))}
    return replace(inspection, observations=(replace(load, labels=tuple(sorted(texts))),))


def _is_on_the_load(tag: Sighting, inspection: Inspection) -> bool:
    """A tag that cannot be placed may be a neighbour's, except at a gateway, which sees one load."""
    if tag.at_m is None or not inspection.location_size_m:
        return inspection.kind is Kind.PASSAGE
    (x_m, y_m, z_m), (length_m, width_m, height_m) = tag.at_m, inspection.location_size_m
    is_over_the_shelf = -length_m / 2 - _OVERHANG_M <= x_m <= length_m / 2 and abs(y_m) <= width_m / 2
    return is_over_the_shelf and _ABOVE_THE_SHELF_M <= z_m <= height_m
