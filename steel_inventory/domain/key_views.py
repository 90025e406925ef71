"""The few views that show what a record says."""

import math

from steel_inventory.domain.classification import EMPTY
from steel_inventory.domain.inspection import RIG_LOOKS, Inspection
from steel_inventory.domain.view import View

_POSE_VALUES = 16


def most_telling_view(inspection: Inspection) -> View | None:
    """The one to show a person first: what was rejected, else what was counted, else the clearest."""
    counted_in = {id(view) for view in _counted_in(inspection)}

    def tells(view: View) -> tuple[bool, bool, float]:
        probabilities = view.classification.probabilities if view.classification else {}
        evidence = probabilities.get(inspection.item or "", 1 - probabilities.get(EMPTY, 1))
        return not view.is_accepted, id(view) in counted_in, evidence

    return max(inspection.every_view, key=tells, default=None)


def spare_pictures(inspection: Inspection) -> set[str]:
    """The files without which a person can still check a rig's count: depth, and the other views."""
    if inspection.kind not in RIG_LOOKS:
        return set()
    key_views = [most_telling_view(inspection), inspection.top_view, *_counted_in(inspection)]
    if all(view is inspection.top_view for view in key_views):  # which is made up from many, and no photo
        key_views.append(min(inspection.views, key=_from_the_middle_m, default=None))
    every_file = {name for view in inspection.every_view for name in (view.picture, view.depth_picture)}
    return every_file - {view.picture for view in key_views if view}


def _from_the_middle_m(view: View) -> float:
    return math.hypot(view.pose[3], view.pose[7]) if len(view.pose) == _POSE_VALUES else math.inf


def _counted_in(inspection: Inspection) -> list[View]:
    numbers = {each.view for each in inspection.observations}
    return [view for number, view in enumerate(inspection.every_view) if number in numbers]
